import { Drawing } from "./drawing.js";
import { LabelLayer } from "./labels.js";
import { LandLayer, TrafficLayer, VesselLayer } from "./layers.js";
import { AID_KEY, AidLayer } from "./notices.js";
import { colour, element, query } from "./page.js";
import { Ruler } from "./ruler.js";
import { api, refresher, trouble } from "./server.js";
import { clock, miles, nameOf, position } from "./words.js";

const TILE_RETRY_MS = 4000;
const KEY = [
  ...Object.entries({ cargo: "cargo", tanker: "tanker", passenger: "passenger", working: "tug, pilot", small: "fishing, pleasure", other: "other" }).map(([tone, text]) => [tone, `▲ ${text}`]),
  ["other", "■ lying still"], ["other", "● course not known"], ["critical", "✚ beacon"], ["warning", "◯ warning"], ["critical", "◯ critical"],
  ["accent", "━ track"], ["warning", "━ halfway to an alert"], ["critical", "━ past it"], ["partner", "━ the other ship"], ["faint", "┅ not heard"], ["doubt", "┈ in doubt"], ["forecast", "╍ forecast"], ["forecast", "◌ silent, and should be here"], ["zone", "▭ zone, or odd segment"],
  ...AID_KEY,
];

const control = (corner, node) => Object.assign(L.control({ position: corner }), { onAdd: () => node });

function key() {
  const entries = KEY.map(([tone, text]) => {
    const entry = element("span", {}, text);
    entry.style.color = `var(--${tone})`;
    return entry;
  });
  const node = element("details", { class: "legend", open: innerWidth > 1000 ? "" : null }, element("summary", {}, "Key"), element("div", {}, entries));
  L.DomEvent.disableClickPropagation(node);
  return node;
}

// Tiles that failed are told of, and asked for again until they come.
function retrying(layer, name) {
  let [failed, timer] = [false, null];
  layer.on("loading", () => (failed = false));
  layer.on("load", () => failed || trouble(name, null));
  layer.on("tileerror", () => {
    failed = true;
    trouble(name, "a tile did not load");
    timer ??= setTimeout(() => ((timer = null), layer.redraw()), TILE_RETRY_MS);
  });
  return layer;
}

// Places along the outline, so that a zone with no corner in view is labelled too.
function zoneLabel({ properties, geometry }) {
  const corners = (geometry.type === "Polygon" ? [geometry.coordinates] : geometry.coordinates).flatMap(([ring]) => {
    const parts = ring.length > 200 ? [0] : [0, 1, 2, 3, 4, 5, 6, 7].map((part) => part / 8);
    return ring.slice(1).flatMap(([lon, lat], index) => parts.map((part) => [lat + (ring[index][1] - lat) * part, lon + (ring[index][0] - lon) * part]));
  });
  return { lines: [properties.name, properties.rules].filter(Boolean), corners };
}

export class SeaMap {
  #placed = false;
  #selected = null;
  #layers = { wanted: null, shown: null };
  #live = { mmsi: [] };
  #past = null;
  #ringed = new Map();
  #zoneLabels = [];
  #credits = new Set();
  isSketching = false; // a click is then a corner, and opens no vessel
  fromFiles = { everywhere: [], watch_list: { count: 0, entries: [] } };

  constructor({ tile_url: tileUrl, extent }) {
    const map = L.map("map", { worldCopyJump: true, minZoom: 2, maxZoom: 17, fadeAnimation: false }).setView([30, 0], 2);
    this.map = map;
    this.#frameTraffic(extent);
    map.attributionControl.setPrefix("Leaflet").addAttribution("Shorelines: GSHHG. Not for navigation");
    this.land = retrying(new LandLayer(), "The shoreline").addTo(map);
    if (tileUrl) retrying(L.tileLayer(tileUrl), "The map's tiles").addTo(map);
    this.zones = L.geoJSON(null, { style: () => ({ color: colour("zone"), weight: 1.5, fillOpacity: 0.07 }) }).addTo(map);
    this.zones.bindTooltip(({ feature: { properties } }) => element("span", {}, properties.name, properties.rules && `: ${properties.rules}`), { sticky: true });
    this.traffic = new TrafficLayer();
    this.aids = new AidLayer().addTo(map);
    this.silent = L.layerGroup().addTo(map);
    this.track = L.featureGroup().addTo(map);
    this.vessels = Object.assign(new VesselLayer(), { options: { pane: "shadowPane" } }).addTo(map);
    this.labels = new LabelLayer().addTo(map);
    L.control.layers({}, { Zones: this.zones, "Aids to navigation": this.aids, "Silent ships": this.silent, "Normal traffic": this.traffic }, { collapsed: false }).addTo(map);
    control("bottomleft", key()).addTo(map);
    L.control.scale({ imperial: false }).addTo(map);
    const tools = element("div", { class: "tools" }, element("button", { id: "go-back", type: "button" }, "Past"), element("button", { type: "button", "aria-pressed": false }, "Measure"));
    L.DomEvent.disableClickPropagation(tools);
    control("topleft", tools).addTo(map);
    this.ruler = new Ruler(map, tools.lastChild);
    this.cursor = element("div", { id: "cursor" });
    control("topright", this.cursor).addTo(map);
    this.tooltip = L.tooltip({ direction: "top", offset: [0, -8] });
    map.on("moveend", () => this.refresh());
    map.on("overlayadd overlayremove", () => this.#paint());
    map.on("dragstart", () => (this.#placed = true));
    map.on("mousemove", (event) => this.#hover(event));
    map.on("click", (event) => this.#click(event));
    new ResizeObserver(() => map.invalidateSize()).observe(map.getContainer());
  }

  // Shows where the traffic is, once.
  #frameTraffic(extent) {
    if (!extent || this.#placed) return;
    this.#placed = true;
    this.map.fitBounds(extent, { maxZoom: 11, padding: [20, 20], animate: false });
  }

  #hover({ containerPoint, latlng }) {
    const index = this.vessels.nearest(containerPoint);
    const { name, mmsi, sog } = this.vessels.vessels;
    this.cursor.textContent = position({ lat: latlng.lat, lon: latlng.wrap().lng });
    this.map.getContainer().style.cursor = index === null ? "" : "pointer";
    if (index === null) return this.tooltip.remove();
    this.tooltip.setContent(element("span", {}, `${name[index] || mmsi[index]}, ${sog[index] ?? "?"} kn`)).setLatLng(latlng).addTo(this.map);
  }

  #click({ containerPoint }) {
    const index = this.vessels.nearest(containerPoint);
    if (index === null || this.isSketching || this.ruler.isOn) return;
    const mmsi = this.vessels.vessels.mmsi[index];
    const alert = this.labels.ringed.get(mmsi);
    location.hash = alert ? `alert/${alert.episode}` : `vessel/${mmsi}`;
  }

  #paint() {
    const vessels = this.#past ?? this.#live;
    Object.assign(this.vessels, { vessels }).redraw();
    Object.assign(this.labels, { vessels, ringed: this.#past ? new Map() : this.#ringed, zones: this.map.hasLayer(this.zones) ? this.#zoneLabels : [] }).redraw();
  }

  refresh = refresher("The map", async () => {
    if (!this.#placed) this.#frameTraffic((await api("session")).extent);
    const { wanted, shown } = this.#layers;
    if (wanted !== shown) {
      const { zones, traffic, ...others } = await api("layers");
      Object.assign(this.fromFiles, others);
      this.zones.clearLayers().addData(zones);
      Object.assign(this.traffic, { scales: traffic }).redraw();
      [this.#zoneLabels, this.#layers.shown] = [zones.features.map(zoneLabel), wanted];
    }
    const box = this.box(0.05);
    this.#live = await api(`vessels?${box}`);
    this.#paint();
    this.#drawSilent(this.map.hasLayer(this.silent) ? await api(`silent?${box}`) : []);
    await this.aids.refresh(box);
  });

  box(margin) {
    const view = this.map.getBounds().pad(margin);
    return query({ west: `${view.getWest()}`, south: `${view.getSouth()}`, east: `${view.getEast()}`, north: `${view.getNorth()}` });
  }

  // Many ships leave a receiver's range, so only one with an alert has its search area drawn unasked.
  #drawSilent(vessels) {
    this.silent.clearLayers();
    const { place } = new Drawing(null, this.map.getCenter().lng);
    for (const vessel of this.#past ? [] : vessels) {
      const [at, style] = [place([0, vessel.lat, vessel.lon]), { color: colour("forecast"), weight: 1.5, dashArray: "2 3", fillOpacity: 0.03 }];
      if (this.#ringed.has(vessel.mmsi)) L.circle(at, { ...style, radius: vessel.radius_m, interactive: false, className: "search-area" }).addTo(this.silent);
      L.circleMarker(at, { ...style, radius: 5, className: "silent", bubblingMouseEvents: false })
        .bindTooltip(element("span", {}, `${nameOf(vessel)}, silent since ${clock(vessel.heard, false)}: within ${miles(vessel.radius_m)} of here`))
        .on("click", () => (location.hash = `vessel/${vessel.mmsi}`))
        .addTo(this.silent);
    }
  }

  frame(bounds, padding = [0, 0], maxZoom = 14) {
    this.#placed = true;
    this.map.invalidateSize().fitBounds(bounds, { maxZoom, padding, animate: false });
  }

  // A feed's vessels outlast it on the map, and so does its credit. Leaflet takes HTML.
  credit(feeds) {
    for (const { credit } of feeds) {
      if (credit && !this.#credits.has(credit)) this.map.attributionControl.addAttribution(element("span", {}, credit).outerHTML);
      this.#credits.add(credit);
    }
  }

  useLayers(version) {
    this.#layers.wanted = version;
  }

  ring(alerts) {
    this.#ringed = new Map(alerts.toReversed().map((alert) => [alert.mmsi, alert]));
  }

  // With null, the present again.
  showPast(vessels) {
    this.#past = vessels;
    this.#paint();
  }

  select(selected, moveThere = false) {
    this.#selected = selected;
    this.track.clearLayers();
    const { alert, vessel } = selected ?? {};
    const drawing = new Drawing(this.track, (alert?.position ?? vessel)?.lon ?? 0);
    const { marks = [], framed = [], closest } = alert ? drawing.alert(alert, selected.now) : vessel ? drawing.vessel(selected) : {};
    const own = alert ? { ...alert, ...alert.vessel } : vessel && { ...vessel, last: vessel.lat !== null && [vessel.lat, vessel.lon] };
    const other = alert?.other ?? selected?.other;
    Object.assign(this.labels, { marks, chosen: [own && { ...own, isSelected: true }, other].filter(Boolean) });
    if (moveThere && framed.length) this.frame(framed, [50, 50], closest);
    this.#paint();
  }

  // Brings the selected alert's ship into view, if she has sailed out of it.
  follow() {
    const { now } = this.#selected ?? {};
    const [view, place] = [this.map.getBounds(), now && new Drawing(null, this.map.getCenter().lng).place([0, now.lat, now.lon])];
    if (place && !view.contains(place)) this.frame(view.extend(place), [50, 50]);
  }

  repaint() {
    for (const layer of [this.land, this.traffic]) layer.redraw();
    this.zones.resetStyle();
    this.select(this.#selected);
  }
}
