// The selected alert or vessel, drawn on the map.
import { colour, element } from "./page.js";
import { clock, kindName, nameOf, seconds } from "./words.js";

const GAP_S = 900;
const FASTEST_M_S = 40;
const [FRAMED_S, FRAMED_AHEAD_S] = [1500, 11_000];
const [MEETING_ZOOM, MEETING_M] = [16, 500];
const nearest = (points, time) => points.toSorted((one, other) => Math.abs(one[0] - time) - Math.abs(other[0] - time)).slice(0, 1);
const toneOf = (score) => (score >= 1 ? "critical" : score >= 0.5 ? "warning" : "accent");

// A meeting is shown as it was, once the ship has gone on.
export const hasMovedOn = ({ kind, position }, now) => kind === "rendezvous" && Boolean(now) && L.latLng(position.lat, position.lon).distanceTo([now.lat, now.lon]) > MEETING_M;

export class Drawing {
  constructor(group, middle) {
    Object.assign(this, { group, marks: [] });
    this.place = ([, lat, lon]) => [lat, lon + 360 * Math.round((middle - lon) / 360)];
  }

  #line(points, tone, style) {
    L.polyline(points.map(this.place), { color: colour(tone), interactive: false, ...style }).addTo(this.group);
  }

  // One line for each stretch of one colour. What was not seen is dashed.
  track(points, toneAt, name, every = 1) {
    const stretches = [];
    points.slice(1).forEach((point, index) => {
      const [before, tone] = [points[index], toneAt(point)];
      const unseen = point[0] - before[0] > GAP_S * every || L.latLng(this.place(point)).distanceTo(this.place(before)) > 200 + FASTEST_M_S * (point[0] - before[0]);
      const last = stretches.at(-1);
      last?.tone === tone && last.unseen === unseen ? last.points.push(point) : stretches.push({ tone, unseen, points: [before, point] });
    });
    for (const { points: stretch, tone, unseen } of stretches) this.#line(stretch, tone, { className: name, ...(unseen ? { weight: 1.5, dashArray: "3 6" } : { weight: 3 }) });
  }

  // Gives a mark for the last of each kind.
  rivals(rivals = []) {
    for (const { doubt, points } of rivals) {
      this.#line(points, "doubt", { className: "rival-track", weight: 2, dashArray: "1 5" });
      L.circleMarker(this.place(points.at(-1)), { radius: 4, color: colour("doubt"), weight: 2, fillOpacity: 0 }).bindTooltip(element("span", {}, `${kindName(doubt)}, ${clock(points.at(-1)[0] * 1000)}`)).addTo(this.group);
    }
    return [...new Map(rivals.map(({ doubt, points }) => [doubt, points.at(-1)]))].map(([doubt, [, lat, lon]]) => ({ lat, lon, text: kindName(doubt) }));
  }

  // Gives the places on it. A ring holds the vessel nine times in ten; there is one for now, and for each hour.
  #forecast(points = [], name = "forecast") {
    const places = points.map(({ time, lat, lon }) => [seconds(time), lat, lon]);
    if (places.length) this.#line(places, "forecast", { className: name, weight: 2, dashArray: "8 6" });
    const ringed = points.filter(({ radius_m }) => radius_m);
    for (const { time, lat, lon, radius_m: radius } of ringed.filter(({ time }) => (seconds(time) - seconds(ringed[0].time)) % 3600 === 0)) {
      L.circle(this.place([0, lat, lon]), { radius, color: colour("forecast"), weight: 1, fillOpacity: 0.03, interactive: false, className: "search-area" }).addTo(this.group);
      this.marks.push({ lat, lon, text: clock(time, false) });
    }
    return places;
  }

  #branches(branches = []) {
    for (const { chance, points } of branches) {
      this.#line(points.map(({ lat, lon }) => [0, lat, lon]), "forecast", { className: "branch", weight: 1 + 6 * chance, opacity: 0.35 });
      this.marks.push({ ...points.at(-4), text: `${Math.round(100 * chance)}%` });
    }
  }

  // Each of these two gives the places to frame, and the marks to label.
  alert(alert, now) {
    for (const [from, to] of alert.anomalous_segments) {
      this.#line(alert.points.filter(([time]) => time >= seconds(from) && time <= seconds(to)), "zone", { weight: 11, opacity: 0.3 });
    }
    if (alert.other) this.track(alert.other.points, () => "partner", "other-track");
    this.track(alert.points, (point) => toneOf(point[4]), "own-track");
    const style = { color: colour(alert.severity), weight: 2, fillOpacity: 0.08, className: "outline" };
    const outline = alert.outline && L.geoJSON(alert.outline, { interactive: false, style, coordsToLatLng: ([lon, lat]) => L.latLng(this.place([0, lat, lon])) }).addTo(this.group).getBounds();
    const found = seconds(alert.found);
    const { forecast, other_forecast: others } = alert.events.findLast(({ data }) => data.forecast)?.data ?? {};
    const ahead = [...this.#forecast(forecast).slice(0, 2), ...this.#forecast(others, "other-forecast")];
    const latest = alert.moments.findLast(({ what }) => what === "updated");
    const moments = alert.moments.filter((moment) => moment.lat !== null && (moment.what !== "updated" || moment === latest));
    const marks = moments.map((moment) => {
      const text = `${kindName(moment.what)} ${clock(moment.time, false)}`;
      const fillColor = colour(["began", "ended"].includes(moment.what) ? "sea" : alert.severity);
      L.circleMarker(this.place([0, moment.lat, moment.lon]), { radius: 5, color: colour("text"), weight: 2, fillColor, fillOpacity: 1 }).bindTooltip(element("span", {}, text)).addTo(this.group);
      return { ...moment, text };
    });
    const recent = [...alert.points, ...(alert.other?.points ?? [])].filter(([time]) => Math.abs(time - found) < (alert.other ? FRAMED_S / 3 : FRAMED_S));
    const spots = alert.position.lat === null ? [] : [[0, alert.position.lat, alert.position.lon]];
    if (now && !alert.outline && !hasMovedOn(alert, now)) spots.push([0, now.lat, now.lon]);
    marks.push(...this.marks, ...this.rivals(alert.rivals));
    if (alert.kind === "rendezvous") return { marks, framed: [...spots, ...nearest(alert.other?.points ?? [], found)].map(this.place), closest: MEETING_ZOOM };
    return { marks, framed: [...[...recent, ...spots, ...ahead].map(this.place), ...(outline ? [outline.getSouthWest(), outline.getNorthEast()] : [])] };
  }

  vessel({ vessel, track, other, at, forecast: latest }) {
    const forecast = at ? null : latest;
    this.#branches(forecast?.branches);
    const ahead = this.#forecast(forecast?.points).filter(([time]) => time - track.points.at(-1)?.[0] < FRAMED_AHEAD_S);
    if (other) this.track(other.points, () => "partner", "other-track");
    this.track(track.points, () => "accent", "own-track", track.every);
    const start = (points, words) => points.slice(0, Number(points.length > 1)).map(([time, lat, lon]) => ({ lat, lon, text: `${words} ${clock(time * 1000)}` }));
    const marks = other ? [...start(track.points, `${nameOf(vessel)} from`), ...start(other.points, `${nameOf(other)} from`)] : start(track.points, "From");
    if (at && other) return { marks, framed: [track, other].flatMap(({ points }) => nearest(points, at)).map(this.place), closest: MEETING_ZOOM };
    const framed = track.points.length ? [...track.points, ...(other?.points ?? []), ...ahead] : vessel.lat === null ? [] : [[0, vessel.lat, vessel.lon]];
    return { marks: [...marks, ...this.marks, ...this.rivals(track.rivals)], framed: framed.map(this.place) };
  }
}
