// Rings, marks and names on the map. A label that would cover a more important one is left out.
import { CanvasLayer } from "./layers.js";
import { colour } from "./page.js";

const LINE = 14;
const MOST_NAMED = 60; // with no more vessels than this in view, all are named

const overlap = (one, other) => one.x < other.x + other.width && other.x < one.x + one.width && one.y < other.y + other.height && other.y < one.y + one.height;

function brackets(pen, { x, y }) {
  pen.beginPath();
  for (const [across, down] of [[-1, -1], [1, -1], [1, 1], [-1, 1]]) {
    pen.moveTo(x + 16 * across, y + 8 * down);
    pen.lineTo(x + 16 * across, y + 16 * down);
    pen.lineTo(x + 8 * across, y + 16 * down);
  }
  pen.stroke();
}

// Marks that lie on one spot share a label.
function gathered(marks, project) {
  const spots = [];
  for (const { lat, lon, text } of marks) {
    const place = project(lat, lon);
    const spot = spots.find((each) => each.place.distanceTo(place) < 12);
    spot ? spot.lines.push(text) : spots.push({ place, lines: [text] });
  }
  return spots;
}

export const LabelLayer = CanvasLayer.extend({
  options: { pane: "markerPane" },
  vessels: { mmsi: [] },
  ringed: new Map(),
  chosen: [], // the selected vessel and the other one, each with where to mark it if it is not in the picture
  marks: [], // places on the selected track
  zones: [],
  written: [],

  write(pen, lines, { x, y }, tone, gap) {
    const size = this._map.getSize();
    if (x < 0 || y < 0 || x > size.x || y > size.y) return;
    const [width, height] = [Math.max(...lines.map((text) => pen.measureText(text).width)) + 4, LINE * lines.length];
    const [beside, slant] = [[[gap, -height / 2], [-gap - width, -height / 2]], 0.6 * gap];
    const aslant = [[gap, slant], [gap, -slant - height], [-gap - width, -slant - height], [-gap - width, slant]];
    const corners = tone === "text" ? [...aslant, ...beside] : [...beside, ...aslant]; // the selected track runs through its marks
    const fits = (box) => box.x >= 0 && box.y >= 0 && box.x + width <= size.x && box.y + height <= size.y && !this.written.some((other) => overlap(box, other));
    const box = corners.map(([right, down]) => ({ x: x + right, y: y + down, width, height, text: lines.join("\n") })).find(fits);
    if (!box) return;
    this.written.push(box);
    Object.assign(pen, { fillStyle: this.tones[tone], strokeStyle: this.tones.sea, lineWidth: 3, lineJoin: "round" });
    lines.forEach((text, index) => ["strokeText", "fillText"].forEach((how) => pen[how](text, box.x + 2, box.y + LINE * index + 11)));
  },

  paint(pen, project) {
    const { mmsi, name, lat, lon } = this.vessels;
    this.tones = Object.fromEntries(["sea", "text", "faint", "zone", "critical", "warning"].map((tone) => [tone, colour(tone)]));
    const frame = this._map.getContainer().getBoundingClientRect();
    const controls = [...this._map.getContainer().querySelectorAll(".leaflet-control")].map((node) => node.getBoundingClientRect());
    this.written = controls.map(({ x, y, width, height }) => ({ x: x - frame.x, y: y - frame.y, width, height, text: "" }));
    const placeOf = (index) => project(lat[index], lon[index]);
    const chosen = this.chosen.flatMap((vessel) => {
      const index = mmsi.indexOf(vessel.mmsi);
      return index >= 0 ? [{ ...vessel, place: placeOf(index) }] : vessel.last ? [{ ...vessel, place: project(...vessel.last) }] : [];
    });
    const ringed = mmsi.flatMap((each, index) => (this.ringed.has(each) ? [index] : []));
    pen.lineWidth = 2;
    for (const index of ringed) {
      pen.strokeStyle = this.tones[this.ringed.get(mmsi[index]).severity];
      pen.beginPath();
      pen.arc(...Object.values(placeOf(index)), 12, 0, 2 * Math.PI);
      pen.stroke();
    }
    pen.strokeStyle = this.tones.text;
    if (chosen[0]?.isSelected) brackets(pen, chosen[0].place);
    for (const { place } of chosen) this.written.push({ x: place.x - 12, y: place.y - 12, width: 24, height: 24, text: "" });
    const isPlain = (index) => !chosen.some((vessel) => vessel.mmsi === mmsi[index]);
    const label = (index, tone, gap) => this.write(pen, [name[index] || String(mmsi[index])], placeOf(index), tone, gap);
    pen.font = "600 12px system-ui";
    for (const vessel of chosen) this.write(pen, [vessel.name || String(vessel.mmsi)], vessel.place, "text", 19);
    for (const index of ringed.filter(isPlain)) label(index, this.ringed.get(mmsi[index]).severity, 15);
    pen.font = "12px system-ui";
    for (const { place, lines } of gathered(this.marks, project)) {
      const isCovered = chosen.some((vessel) => vessel.place.distanceTo(place) < 20);
      this.write(pen, lines, place, "text", isCovered ? 19 : 7);
    }
    // Away from the middle, where the selected vessel is.
    const [view, middle] = [this._map.getBounds().pad(-0.2), this._map.getCenter()];
    for (const { lines, corners } of this.zones) {
      const seen = corners.filter((corner) => view.contains(corner)).sort((one, other) => middle.distanceTo(other) - middle.distanceTo(one));
      const corner = seen[0] ?? corners.find((each) => view.pad(0.33).contains(each));
      if (corner) this.write(pen, lines, project(...corner), "zone", 10);
    }
    pen.font = "11px system-ui";
    if (mmsi.length <= MOST_NAMED) mmsi.forEach((each, index) => isPlain(index) && !this.ringed.has(each) && label(index, "faint", 9));
  },
});
