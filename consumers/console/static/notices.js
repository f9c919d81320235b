// Aids to navigation on the map, and a vessel's safety texts in its panel.
import { element, table } from "./page.js";
import { api } from "./server.js";
import { clock, joined } from "./words.js";

export const AID_KEY = [["faint", "◆ aid to navigation"], ["faint", "◇ virtual aid"], ["warning", "◆ aid off position"]];

function marker(aid, middle) {
  const text = joined(aid.name || `MMSI ${aid.mmsi}`, aid.virtual && "virtual", aid.off_position && "off position");
  const sign = element("span", { role: "img", "aria-label": text }, aid.virtual ? "◇" : "◆");
  Object.assign(sign.style, { color: `var(--${aid.off_position ? "warning" : "faint"})`, display: "block", font: "13px/14px sans-serif", textAlign: "center" });
  const icon = L.divIcon({ html: sign, className: "aid", iconSize: [14, 14] });
  // Under the vessels; and a click goes on to the map, so that a vessel beside it can be chosen.
  const options = { icon, keyboard: false, pane: "overlayPane", bubblingMouseEvents: true };
  return L.marker([aid.lat, aid.lon + 360 * Math.round((middle - aid.lon) / 360)], options).bindTooltip(element("span", {}, text));
}

export const AidLayer = L.LayerGroup.extend({
  drawn: null,

  // Leaves the markers alone unless one has changed, so that an open tooltip stays.
  async refresh(box) {
    if (!this._map) return;
    const middle = this._map.getCenter().lng;
    const aids = await api(`aids?${box}`);
    const content = JSON.stringify([middle, aids.map((aid) => ({ ...aid, time: null }))]);
    if (content === this.drawn) return;
    this.drawn = content;
    this.clearLayers();
    for (const aid of aids) this.addLayer(marker(aid, middle));
  },
});

export const textsTable = (texts) => table("Safety texts", null, texts.map(({ time, text, mayday }) => [clock(time), element("span", { class: mayday ? "tag critical" : null }, text)]));
