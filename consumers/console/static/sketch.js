// The one shape that is being drawn or adjusted on the map, and the places that go with it.
import { colour, element } from "./page.js";

const MIDDLE_RADIUS_M = 500; // of a point that was given none

const style = () => ({ color: colour("accent"), weight: 2, fillOpacity: 0.1, className: "sketch" });

export function layerOf({ geometry, properties }, options) {
  const circle = (_, place) => L.circle(place, { ...options, radius: parseFloat(properties.radius) || MIDDLE_RADIUS_M });
  return L.GeoJSON.geometryToLayer({ type: "Feature", geometry, properties }, { ...options, pointToLayer: circle });
}

export class Sketch {
  #layer = null;
  #pen = null;
  onChange = () => {};

  constructor(seaMap) {
    const { map } = seaMap;
    Object.assign(this, { seaMap, map, extras: L.featureGroup().addTo(map) });
    map.on("draw:created", ({ layer }) => (this.#hold(layer), this.onChange()));
    map.on("draw:editvertex draw:editmove draw:editresize", () => this.onChange());
  }

  #hold(layer) {
    this.#layer?.editing?.disable();
    this.#layer?.remove();
    this.#layer = layer?.addTo(this.map);
    if (layer) layer.options.editing ??= {};
    layer?.editing?.enable();
  }

  open(feature, onChange) {
    this.close();
    [this.seaMap.isSketching, this.onChange] = [true, onChange];
    if (feature?.geometry) this.#hold(layerOf(feature, style()));
    if (this.#layer) this.frame(this.#layer);
  }

  frame(layer) {
    this.seaMap.frame(layer.getBounds().pad(0.6));
  }

  close() {
    this.#pen?.disable();
    this.#hold(null);
    this.extras.clearLayers();
    [this.seaMap.isSketching, this.onChange] = [false, () => {}];
  }

  draw(shape) {
    this.#pen?.disable();
    const Pen = { area: L.Draw.Polygon, line: L.Draw.Polyline, circle: L.Draw.Circle }[shape];
    this.#pen = new Pen(this.map, { shapeOptions: style(), metric: false, feet: false, nautic: true });
    this.#pen.enable();
  }

  get radius() {
    return this.#layer?.getRadius && Math.round(this.#layer.getRadius());
  }

  set radius(metres) {
    this.#layer?.setRadius?.(metres);
    this.#hold(this.#layer);
  }

  // The map may show another copy of the world than the first.
  get geometry() {
    if (!this.#layer) return null;
    const turns = Math.round(this.#layer.getBounds().getCenter().lng / 360);
    const placed = (part) => (typeof part[0] === "number" ? [part[0] - 360 * turns, part[1]] : part.map(placed));
    const { type, coordinates } = this.#layer.toGeoJSON().geometry;
    return { type, coordinates: placed(coordinates) };
  }

  mark(alerts) {
    this.extras.clearLayers();
    for (const { position: { lat, lon }, vessel, mmsi } of alerts.filter(({ position }) => position.lat !== null)) {
      L.circleMarker([lat, lon], { color: colour("warning"), radius: 4, className: "tried" }).bindTooltip(element("span", {}, vessel.name ?? mmsi)).addTo(this.extras);
    }
  }
}
