import { api, byId, clock, coalesced, element, kindName, save, seconds } from "./page.js";
import { standing } from "./queue.js";

const [TIME, , , SPEED, SCORE, BITS] = [0, 1, 2, 3, 4, 5];
const [WIDTH, HEIGHT, TOP] = [360, 62, 18];
const GAP_S = 900;

function chart(track, column, title, least, raised) {
  const points = track.points.filter((point) => point[column] !== null);
  if (points.length < 2) return null;
  const [start, end] = [track.points[0][TIME], track.points.at(-1)[TIME]];
  const top = Math.max(least, ...points.map((point) => point[column]));
  const x = (time) => (((time - start) / (end - start || 1)) * WIDTH).toFixed(1);
  const y = (value) => (HEIGHT - 2 - (value / top) * (HEIGHT - TOP)).toFixed(1);
  const joined = (index) => index && points[index][TIME] - points[index - 1][TIME] < GAP_S;
  const line = points.map((point, index) => `${joined(index) ? "L" : "M"}${x(point[TIME])},${y(point[column])}`);
  return element(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title },
    track.anomalous_segments.map(([from, to]) => element("rect", { x: x(seconds(from)), width: x(seconds(to)) - x(seconds(from)), height: HEIGHT })),
    raised && element("line", { x1: x(raised), x2: x(raised), y1: TOP - 2, y2: HEIGHT }),
    element("path", { d: line.join("") }),
    element("text", { x: 5, y: 12 }, `${title}, 0 to ${top.toFixed(1)}`),
  );
}

function timeline(track, raised) {
  if (track.points.length < 2) return [];
  const [start, end] = [track.points[0], track.points.at(-1)].map((point) => clock(point[TIME] * 1000));
  const key = [raised && "Dashed: the alert.", track.anomalous_segments.length && "Violet: an odd segment."].filter(Boolean).join(" ");
  return [
    element("h3", {}, "Timeline"),
    chart(track, SPEED, "Speed in knots", 5, raised),
    chart(track, SCORE, "Score (alert at 1)", 1, raised),
    chart(track, BITS, "Bits of each step", 10, raised),
    element("div", { class: "line" }, [start, end].map((text) => element("small", {}, text))),
    element("small", {}, key),
  ];
}

function table(title, headings, rows) {
  if (!rows.length) return [];
  const row = (tag, cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  return [element("h3", {}, title), element("table", {}, row("th", headings), rows.map((cells) => row("td", cells)))];
}

function position({ lat, lon, sog, cog }) {
  const degrees = (value, signs) => {
    const minutes = Math.round(Math.abs(value) * 6000) / 100;
    return `${Math.floor(minutes / 60)}°${(minutes % 60).toFixed(2).padStart(5, "0")}′${signs[Number(value < 0)]}`;
  };
  const place = lat === null ? "no position" : `${degrees(lat, "NS")} ${degrees(lon, "EW")}`;
  return [place, sog !== null && `${sog.toFixed(1)} kn`, cog !== null && `${cog.toFixed(0).padStart(3, "0")}°`].filter(Boolean).join(", ");
}

const vesselLink = (mmsi, name) => element("a", { href: `#vessel/${mmsi}` }, name ?? String(mmsi));

function about(alert, vessel) {
  const { name, type, length } = vessel ?? alert.vessel;
  const { mmsi, outside_model_area: outside } = alert ?? vessel;
  const note = (...parts) => element("p", {}, element("small", {}, ...parts));
  return [
    element("h2", {}, alert?.vessel.name ?? name ?? `MMSI ${mmsi}`),
    note([`MMSI ${mmsi}`, type === "unknown" ? "type unknown" : type, length && `${length} m`].filter(Boolean).join(" · ")),
    note(position(vessel ?? alert.position)),
    note(vessel ? `Last heard ${clock(vessel.time)} UTC` : "That is where it was at the alert."),
    alert && element("p", { class: `summary ${alert.severity}` }, alert.summary),
    alert && note(`${kindName(alert.kind)} · ${alert.severity} · raised ${clock(alert.raised)} UTC · ${standing(alert)}`),
    alert?.other_mmsi && note("The other vessel: ", vesselLink(alert.other_mmsi)),
    alert?.comment && note(`Comment: ${alert.comment}`),
    outside && note("Outside the model's area, so judged by the starter model."),
  ];
}

function findings(alert, vessel, others) {
  const nearby = (vessel?.nearby ?? []).map((other) => [vesselLink(other.mmsi, other.name), other.type, `${(other.range_m / 1852).toFixed(2)} NM`, other.sog === null ? "" : `${other.sog.toFixed(1)} kn`]);
  const earlier = others.map((other) => [clock(other.raised), element("a", { href: `#alert/${other.episode}` }, kindName(other.kind)), standing(other)]);
  const news = (alert?.events ?? []).filter((event) => !event.type.endsWith("cleared"));
  return [
    ...table("Why", ["", "Seen", "Normal here"], (alert?.evidence ?? []).map((item) => [item.name, item.seen, item.normal])),
    ...timeline(alert ?? vessel, alert && seconds(alert.raised)),
    ...table("How it developed", ["UTC", ""], news.length > 1 ? news.map((event) => [clock(event.time, false), event.data.summary]) : []),
    ...table("Nearby when last heard", ["Vessel", "Type", "Range", "Speed"], nearby),
    ...table("Its other alerts", ["Raised", "Kind", ""], earlier),
  ];
}

export class Detail {
  #alert = null;
  #opened = "";
  #shown = "";

  constructor(map) {
    this.map = map;
    const form = byId("actions");
    byId("close").addEventListener("click", () => (location.hash = ""));
    form.elements.silence.addEventListener("change", ({ target }) => (form.elements.quiet.hidden = !target.value));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const action = event.submitter.name;
      action === "quiet" ? this.#silence() : this.judge(action === "reopen" ? null : action);
    });
  }

  async judge(verdict) {
    const { comment } = byId("actions").elements;
    if (this.#alert && (await save(`alerts/${this.#alert.episode}/verdict`, "PUT", { verdict, comment: comment.value || null }))) comment.value = "";
  }

  async #silence() {
    const { silence, quiet } = byId("actions").elements;
    const [field, minutes] = silence.value.split(" ");
    if (await save("silences", "POST", { [field]: this.#alert[field], minutes: Number(minutes) })) [silence.value, quiet.hidden] = ["", true];
  }

  refresh = coalesced(async () => {
    const { hash } = location;
    const [, what, key] = hash.match(/^#(alert|vessel)\/(\w+)$/) ?? [];
    const alert = what === "alert" ? await api(`alerts/${key}`) : null;
    const mmsi = what === "vessel" ? key : alert?.mmsi;
    const [vessel, alerts] = mmsi ? await Promise.all([api(`vessels/${mmsi}`), api(`alerts?q=${mmsi}&limit=20`)]) : [null, []];
    const content = JSON.stringify([hash, alert, vessel, alerts]);
    if (hash !== location.hash || content === this.#shown) return;
    const isNew = hash !== this.#opened;
    [this.#alert, this.#opened, this.#shown] = [alert, hash, content];
    const form = byId("actions");
    if (isNew) form.reset();
    byId("detail").hidden = !what;
    form.hidden = !alert;
    form.elements.reopen.hidden = !alert?.verdict;
    for (const verdict of ["acknowledged", "false"]) form.elements[verdict].hidden = alert?.verdict === verdict;
    const found = alert ?? vessel;
    const others = alerts.filter((other) => other.mmsi === Number(mmsi) && other.episode !== alert?.episode);
    byId("about").replaceChildren(...(found ? about(alert, vessel).filter(Boolean) : [element("h2", {}, "Not found, or not heard lately")]));
    byId("findings").replaceChildren(...(found ? findings(alert, vessel, others).filter(Boolean) : []));
    this.map.showTrack(found, alert, isNew);
  });
}
