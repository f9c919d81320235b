// Layers drawn on canvases: thousands of markers in the DOM would not be smooth.
import { colour } from "./page.js";
import { api } from "./server.js";

const TYPE_COLOURS = {
  cargo: "cargo", tanker: "tanker", passenger: "passenger", towing: "working", tug: "working", pilot: "working",
  fishing: "small", pleasure: "small", beacon: "critical",
};

// Two at a time, so that tiles never take the connections that the queue needs.
const lanes = [Promise.resolve(), Promise.resolve()];

function inTurn(work) {
  const result = lanes.shift().then(work);
  lanes.push(result.catch(() => null));
  return result;
}

export const LandLayer = L.GridLayer.extend({
  createTile({ x, y, z }, done) {
    const tile = document.createElement("canvas");
    tile.width = tile.height = 256 * devicePixelRatio;
    inTurn(() => (tile.isConnected ? api(`land/${z}/${x}/${y}`) : null)).then((rings) => {
      const pen = Object.assign(tile.getContext("2d"), { fillStyle: colour("land"), strokeStyle: colour("shore") });
      pen.scale(devicePixelRatio, devicePixelRatio);
      for (const ring of rings ?? []) {
        pen.moveTo(ring[0], ring[1]);
        for (let at = 2; at < ring.length; at += 2) pen.lineTo(ring[at], ring[at + 1]);
      }
      pen.fill("evenodd");
      pen.stroke();
      done(null, tile);
    }, (error) => done(error, tile));
    return tile;
  },
});

// One canvas over the view. While the map is dragged it moves with it, and it is painted again afterwards.
export const CanvasLayer = L.Layer.extend({
  onAdd(map) {
    this.canvas = L.DomUtil.create("canvas", "leaflet-zoom-hide leaflet-layer", map.getPane(this.options.pane));
    this.canvas.style.pointerEvents = "none";
    this.redraw();
  },
  onRemove() {
    this.canvas.remove();
  },
  getEvents() {
    return { moveend: this.redraw, resize: this.redraw };
  },
  redraw() {
    const map = this._map;
    if (!map) return;
    const size = map.getSize();
    Object.assign(this.canvas, { width: size.x * devicePixelRatio, height: size.y * devicePixelRatio });
    Object.assign(this.canvas.style, { width: `${size.x}px`, height: `${size.y}px` });
    L.DomUtil.setPosition(this.canvas, map.containerPointToLayerPoint([0, 0]));
    const pen = this.canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const middle = map.getCenter().lng;
    this.paint(pen, (lat, lon) => map.latLngToContainerPoint([lat, lon + 360 * Math.round((middle - lon) / 360)]));
  },
});

function dart(path, { x, y }, degrees, size) {
  const [dx, dy] = [Math.sin((degrees * Math.PI) / 180) * size, -Math.cos((degrees * Math.PI) / 180) * size];
  path.moveTo(x + dx, y + dy);
  path.lineTo(x - 0.7 * dx - 0.5 * dy, y - 0.7 * dy + 0.5 * dx);
  path.lineTo(x - 0.7 * dx + 0.5 * dy, y - 0.7 * dy - 0.5 * dx);
}

function cross(pen, { x, y }) {
  pen.fillRect(x - 8, y - 2, 16, 4);
  pen.fillRect(x - 2, y - 8, 4, 16);
}

export const VesselLayer = CanvasLayer.extend({
  vessels: { mmsi: [] },
  places: [],

  paint(pen, project) {
    const { mmsi, lat, lon, sog, cog, heading, type, tail } = this.vessels;
    const size = mmsi.length > 2000 ? 4 : 7;
    const colours = Object.fromEntries(Object.entries(TYPE_COLOURS).map(([group, tone]) => [group, colour(tone)]));
    const other = colour("other");
    this.places = mmsi.map((_, index) => project(lat[index], lon[index]));
    this.places.forEach((place, index) => {
      const [behind, direction] = [tail[index], heading[index] ?? cog[index]];
      pen.fillStyle = pen.strokeStyle = colours[type[index]] ?? other;
      if (type[index] === "beacon") return cross(pen, place);
      if (sog[index] !== null && sog[index] < 0.5) return pen.fillRect(place.x - size / 3, place.y - size / 3, size / 1.5, size / 1.5);
      if (behind) {
        pen.beginPath();
        pen.moveTo(place.x, place.y);
        for (let at = 0; at < behind.length; at += 2) pen.lineTo(...Object.values(project(behind[at], behind[at + 1])));
        pen.globalAlpha = 0.45;
        pen.stroke();
        pen.globalAlpha = 1;
      }
      pen.beginPath();
      direction === null ? pen.arc(place.x, place.y, size * 0.6, 0, 2 * Math.PI) : dart(pen, place, direction, size);
      pen.fill();
    });
  },

  nearest(point) {
    const ranges = this.places.map((place) => place.distanceTo(point));
    const best = ranges.reduce((found, range, index) => (range < ranges[found] ? index : found), 0);
    return ranges[best] <= 14 ? best : null;
  },
});

export const TrafficLayer = CanvasLayer.extend({
  scales: [],

  paint(pen, project) {
    const pixelsPerDegree = (256 * 2 ** this._map.getZoom()) / 360;
    const scale = this.scales.findLast(({ degrees }) => degrees * pixelsPerDegree >= 12) ?? this.scales[0];
    const view = this._map.getBounds();
    Object.assign(pen, { strokeStyle: colour("accent"), globalAlpha: 0.55 });
    for (const [lat, lon, course] of scale?.cells ?? []) {
      if (!view.contains([lat, lon])) continue;
      // Open chevrons, which cannot be mistaken for vessels.
      const { x, y } = project(lat, lon);
      const tip = (degrees) => [x + 6 * Math.sin((degrees * Math.PI) / 180), y - 6 * Math.cos((degrees * Math.PI) / 180)];
      pen.moveTo(...tip(course + 145));
      pen.lineTo(x, y);
      pen.lineTo(...tip(course - 145));
    }
    pen.stroke();
  },
});
