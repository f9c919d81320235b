import { LandLayer, TrafficLayer, VesselLayer } from "./layers.js";
import { api, coalesced, colour, element, seconds } from "./page.js";

const GAP_S = 900;
const LEGEND = { cargo: "cargo", tanker: "tanker", passenger: "passenger", working: "tug, pilot", small: "fishing, pleasure", other: "other" };
const toneOf = (score) => (score >= 1 ? "critical" : score >= 0.5 ? "warning" : "accent");

function legend() {
  const entries = Object.entries(LEGEND).map(([tone, text]) => {
    const entry = element("span", {}, `▲ ${text}`);
    entry.style.color = `var(--${tone})`;
    return entry;
  });
  return Object.assign(L.control({ position: "bottomleft" }), { onAdd: () => element("div", { class: "legend" }, entries) });
}

export class SeaMap {
  #placed = false;
  #selection = [null, null];

  constructor(tileUrl) {
    const map = L.map("map", { worldCopyJump: true, minZoom: 2, maxZoom: 17, fadeAnimation: false }).setView([30, 0], 2);
    this.map = map;
    map.attributionControl.setPrefix("Leaflet").addAttribution("Shorelines: GSHHG. Not for navigation.");
    this.land = new LandLayer().addTo(map);
    if (tileUrl) L.tileLayer(tileUrl).addTo(map);
    this.zones = L.geoJSON(null, { style: () => ({ color: colour("zone"), weight: 1.5, fillOpacity: 0.07 }) }).addTo(map);
    this.zones.bindTooltip((layer) => element("span", {}, layer.feature.properties.name), { sticky: true });
    this.traffic = new TrafficLayer();
    this.track = L.featureGroup().addTo(map);
    this.vessels = new VesselLayer().addTo(map);
    L.control.layers({}, { Zones: this.zones, "Normal traffic": this.traffic }, { collapsed: false }).addTo(map);
    legend().addTo(map);
    L.control.scale({ imperial: false }).addTo(map);
    this.tooltip = L.tooltip({ direction: "top", offset: [0, -8] });
    map.on("moveend", () => this.refresh());
    map.on("dragstart", () => (this.#placed = true));
    map.on("mousemove", (event) => this.#hover(event));
    map.on("click", (event) => this.#select(event));
    new ResizeObserver(() => map.invalidateSize()).observe(map.getContainer());
  }

  #hover({ containerPoint, latlng }) {
    const index = this.vessels.nearest(containerPoint);
    const { name, mmsi, sog } = this.vessels.vessels;
    this.map.getContainer().style.cursor = index === null ? "" : "pointer";
    if (index === null) return this.tooltip.remove();
    this.tooltip.setContent(element("span", {}, `${name[index] || mmsi[index]}, ${sog[index] ?? "?"} kn`)).setLatLng(latlng).addTo(this.map);
  }

  #select({ containerPoint }) {
    const index = this.vessels.nearest(containerPoint);
    if (index === null) return;
    const mmsi = this.vessels.vessels.mmsi[index];
    const alert = this.vessels.alerted.get(mmsi);
    location.hash = alert ? `alert/${alert.episode}` : `vessel/${mmsi}`;
  }

  refresh = coalesced(async () => {
    const extent = !this.#placed && (await api("session")).extent;
    if (extent && !this.#placed) {
      this.#placed = true;
      this.map.fitBounds(extent, { maxZoom: 11, padding: [40, 40], animate: false });
    }
    const view = this.map.getBounds().pad(0.05);
    const box = new URLSearchParams({ west: view.getWest(), south: view.getSouth(), east: view.getEast(), north: view.getNorth() });
    const [vessels, alerts] = await Promise.all([api(`vessels?${box}`), api("alerts?state=active&severity=warning&limit=500")]);
    const wanted = alerts.filter((alert) => !alert.silenced && alert.verdict !== "false").reverse();
    Object.assign(this.vessels, { vessels, alerted: new Map(wanted.map((alert) => [alert.mmsi, alert])) }).redraw();
  });

  async loadLayers() {
    const { zones, traffic } = await api("layers");
    this.zones.clearLayers().addData(zones);
    Object.assign(this.traffic, { scales: traffic }).redraw();
  }

  showTrack(found, alert, moveThere) {
    this.#selection = [found, alert];
    this.track.clearLayers();
    const points = found?.points ?? [];
    const middle = alert?.position.lon ?? points.at(-1)?.[2];
    const place = ([, lat, lon]) => [lat, lon + 360 * Math.round((middle - lon) / 360)];
    const line = (stretch, tone, style) => L.polyline(stretch.map(place), { color: colour(tone), interactive: false, ...style }).addTo(this.track);
    for (const [from, to] of found?.anomalous_segments ?? []) {
      line(points.filter(([time]) => time >= seconds(from) && time <= seconds(to)), "zone", { weight: 11, opacity: 0.3 });
    }
    points.slice(1).forEach((point, before) => {
      const unseen = point[0] - points[before][0] > GAP_S || L.latLng(place(point)).distanceTo(place(points[before])) > 40 * (point[0] - points[before][0]);
      line([points[before], point], toneOf(point[4]), unseen ? { weight: 1.5, dashArray: "3 6" } : { weight: 3 });
    });
    const spot = alert && alert.position.lat !== null && [alert.position.lat, alert.position.lon];
    if (spot) {
      const style = { radius: 6, color: colour("text"), weight: 2, fillColor: colour(alert.severity), fillOpacity: 1 };
      L.circleMarker(spot, style).bindTooltip("Where the alert was raised").addTo(this.track);
    }
    if (alert?.outline) L.geoJSON(alert.outline, { interactive: false, style: { color: colour(alert.severity), weight: 2, fillOpacity: 0.08 } }).addTo(this.track);
    const recent = points.filter(([time]) => Math.abs(time - (alert ? seconds(alert.raised) : points.at(-1)[0])) < 2700);
    const shown = [...recent.map(place), ...(spot ? [spot] : [])];
    if (moveThere && shown.length) {
      this.#placed = true;
      this.map.invalidateSize().fitBounds(shown, { maxZoom: 13, padding: [50, 50], animate: false });
    }
  }

  repaint() {
    for (const layer of [this.land, this.vessels, this.traffic]) layer.redraw();
    this.zones.resetStyle();
    this.showTrack(...this.#selection, false);
  }
}
