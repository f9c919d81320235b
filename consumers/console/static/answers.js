// The answers to an investigator's questions. Each gives the panel's `content`, and the `marks` for the map.
import { element, line, note, query } from "./page.js";
import { api } from "./server.js";
import { clock, isoTime, joined, miles, nameOf, particulars, position, seconds } from "./words.js";

export const PATIENCE_MS = 60_000;
const [MOST_LISTED, MOST_DRAWN] = [300, 5000];
const MARGIN_S = 1800;

const ask = (path, values) => api(`${path}?${query(values)}`, "GET", undefined, PATIENCE_MS);
const minute = (time, by = 0) => isoTime(seconds(time) + by).slice(0, 16);
const address = (mmsi, since, until, at) => `#vessel/${mmsi}?${query({ since: minute(since, -MARGIN_S), until: minute(until, MARGIN_S), at: minute(at) })}`;

function listing(title, id, rows, card) {
  const cut = rows.length > MOST_LISTED && note(`Only the first ${MOST_LISTED} are listed.`);
  return [element("h3", {}, `${title}: ${rows.length}`), element("ol", { id, class: "entries" }, rows.slice(0, MOST_LISTED).map((row) => element("li", {}, element("div", {}, card(row))))), cut];
}

const presenceAddress = (row) => address(row.mmsi, row.silent_since ?? row.since, row.silent_until ?? row.until, row.since);
const likelihood = ({ chance }) => (chance < 0.01 ? "under 1%" : `about ${Math.round(100 * chance)}%`);

function presenceCard(row) {
  const silence = joined(row.silent_since && `last heard ${clock(row.silent_since)}`, row.silent_until && `heard from ${clock(row.silent_until)}`);
  return [
    line(element("a", { href: presenceAddress(row) }, nameOf(row)), element("small", {}, row.heard ? "" : likelihood(row))),
    note(particulars(row)),
    element("p", {}, `${row.heard ? "There" : "Likeliest"} from ${clock(row.since)} to ${clock(row.until)}.`, !row.heard && ` ${row.summary}`),
    silence && note(silence),
  ];
}

async function presence({ lat, lon, radius_m, area, since, until }) {
  if (!area && !lat) return { content: note("Click a spot on the map, or draw an area.") };
  const rows = await ask("presence", { lat, lon, radius_m, area, since, until });
  const [heard, silent] = [true, false].map((wanted) => rows.filter((row) => row.heard === wanted));
  return {
    content: [listing("Could have been there while silent", "unheard", silent, presenceCard), listing("Heard there", "heard", heard, presenceCard)],
    marks: silent.slice(0, MOST_LISTED).map((row) => ({ ...row, tone: "forecast", name: "suspect", text: `${nameOf(row)}, ${likelihood(row)}`, href: presenceAddress(row) })),
  };
}

const sizeOf = ({ length }) => length && `about ${Math.round(length)} m`;
const detectionAddress = (row) => row.mmsi && address(row.mmsi, row.time, row.time, row.time);

function detectionCard(row) {
  const reception = row.reception === "good" ? `Reception is good: ${row.witnesses} vessels were heard around it.` : "Reception is poor, so its AIS may only be unheard.";
  const match = `${miles(row.off_m)} from ${row.heard ? "its reported track" : "where it should have been, while silent"}`;
  return [
    line(row.mmsi ? element("a", { href: detectionAddress(row) }, nameOf(row)) : element("b", {}, "No AIS"), element("small", {}, clock(row.time))),
    note(joined(position(row), sizeOf(row))),
    element("p", {}, row.mmsi ? match : reception),
    row.chance && note(`The chance that ${row.mmsi ? "it is this vessel" : "no vessel that was heard is it"} is ${likelihood(row)}.`),
  ];
}

async function detections({ since, until }) {
  const [dark, matched] = await Promise.all(["true", "false"].map((dark) => ask("detections", { since, until, dark, limit: MOST_DRAWN })));
  const mark = (row) => ({ ...row, href: detectionAddress(row), text: joined(row.mmsi ? nameOf(row) : "No AIS", clock(row.time), sizeOf(row)) });
  const cut = Math.max(dark.length, matched.length) === MOST_DRAWN && note(`Only the latest ${MOST_DRAWN} of each are shown. Choose a shorter period.`);
  return {
    content: [cut, listing("Dark vessels", "dark", dark, detectionCard), listing("Matched with AIS", "matched", matched, detectionCard)],
    marks: [...matched.map((row) => ({ ...mark(row), tone: "faint", name: "matched" })), ...dark.map((row) => ({ ...mark(row), tone: row.reception === "good" ? "critical" : "warning", name: "dark" }))],
    framed: true,
  };
}

async function inspect({ since, until }) {
  const period = query({ since, until });
  const card = (row) => [
    line(element("a", { href: `#vessel/${row.mmsi}?${period}` }, nameOf(row)), element("b", {}, `${row.risk} ${row.risk === 1 ? "point" : "points"}`)),
    note(particulars(row)),
    element("p", {}, row.reasons),
    element("a", { href: `api/vessels/${row.mmsi}/case?${period}`, target: "_blank" }, "Case file"),
  ];
  return { content: listing("Vessels with points", "ranked", await ask("risk", { since, until, limit: MOST_DRAWN }), card) };
}

export const ANSWERS = { presence, detections, inspect };
