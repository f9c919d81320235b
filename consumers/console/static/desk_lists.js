// What each page of the orders lists. Each gives its content, and any shapes for the map.
import { Endings } from "./endings.js";
import { element, note, table } from "./page.js";
import { api } from "./server.js";
import { VERDICTS, clock, isoTime, joined, kindName, nameOf, vesselLink } from "./words.js";

const JUDGED_DAYS = 30;
const endings = {
  routines: new Endings("routines", "End"),
  rules: new Endings("rules", "End"),
  watch: new Endings("watch-list", "Take off"),
  accounts: new Endings("accounts", "Remove"),
};

const heading = (text) => element("h2", {}, text);
const signed = ({ operator, time }) => `${operator ?? "No name given"}, ${clock(time)}`;
const download = (name) => element("a", { href: `api/${name}.geojson`, download: `${name}.geojson`, class: "button" }, "Export GeoJSON");

function entries(name, listed, none) {
  const rows = endings[name].rows(listed);
  return rows.length ? element("ul", { class: "entries" }, rows) : note(none);
}

function routineText({ name, kinds, ship_types: types, mmsi, max_length: length, until, excused, ...made }) {
  const whose = mmsi ? `MMSI ${mmsi}` : (types?.join(", ") ?? "any vessel");
  const terms = joined(kinds.map(kindName).join(", "), whose, length && `up to ${length} m`, until ? `until ${clock(until)} UTC` : "for good");
  return [element("b", {}, name), note(terms), note(joined(`Has excused ${excused}`, signed(made)))];
}

async function routines() {
  const shapes = await api("routines");
  const listed = shapes.map(({ id, properties }) => [id, () => routineText(properties)]);
  return { shapes, content: [heading("Routines"), entries("routines", listed, "None yet. Open a warning, and choose “This is routine here”."), element("p", { class: "row" }, download("routines"))] };
}

async function rules({ everywhere }) {
  const made = await api("rules");
  const text = (rule) => [element("a", { href: `#desk/rule/${rule.id}` }, String(rule.properties.name)), note(joined(!rule.geometry && "Everywhere", rule.words)), note(signed(rule))];
  const others = everywhere.filter(({ name }) => !made.some(({ properties }) => properties.name === name));
  const buttons = element("p", { class: "row" }, element("a", { href: "#desk/rule/new", class: "button", "data-role": "officer" }, "New rule"), download("rules"));
  const listed = entries("rules", made.map((rule) => [rule.id, () => text(rule)]), "None has been made here. The zones of the file are on the map.");
  return { content: [heading("Rules"), buttons, listed, table("From the file, for everywhere", null, others.map(({ name, rules: words }) => [name, words]))] };
}

async function watch({ watch_list: file }) {
  const added = (await api("watch-list")).map((vessel) => [vessel.mmsi, () => [vesselLink(vessel), note(joined(`MMSI ${vessel.mmsi}`, vessel.note)), note(signed(vessel))]]);
  const row = ({ mmsi, imo, name, flag, note: why }) => [[mmsi ? vesselLink({ mmsi, name }) : name, note(joined(imo && `IMO ${imo}`, flag && `flag ${flag}`))], why];
  const title = file.count > file.entries.length ? `From the file: the first ${file.entries.length} of ${file.count}` : "From the file";
  return { content: [heading("Watch list"), entries("watch", added, "None has been added here. Add a vessel from its page."), table(title, null, file.entries.map(row))] };
}

async function verdicts() {
  const { clock: latest } = await api("status");
  const kinds = await api(`verdicts/by-kind?since=${isoTime(Date.parse(latest ?? new Date()) / 1000 - JUDGED_DAYS * 86400)}`);
  const row = (each) => [kindName(each.kind), each.alerts, each.confirmed, each.false, each.confirmed_share === null ? "–" : `${Math.round(each.confirmed_share * 100)}%`];
  const counts = table(`Warnings and critical alerts of ${JUDGED_DAYS} days`, ["Kind", "Raised", "Confirmed", "False", "Share confirmed"], kinds.map(row));
  return { content: [heading("Verdicts"), counts, note(kinds.length ? "The share is of those confirmed or marked false. One that was only acknowledged counts as neither." : "No warnings yet.")] };
}

async function log() {
  const row = ({ time, operator, what, action, subject, episode, comment }) => [
    clock(time),
    [
      element("b", {}, operator ?? "No name given"),
      episode ? [` ${VERDICTS[action] ?? "commented on"} `, element("a", { href: `#alert/${episode}` }, "an alert")] : `: ${what}, ${action}`,
      comment && element("p", {}, comment),
      note(subject),
    ],
  ];
  const rows = (await api("log")).map(row);
  return { content: [heading("Log"), rows.length ? table("The latest first, UTC", null, rows) : note("Nothing yet.")] };
}

async function accounts() {
  const listed = (await api("accounts")).map(({ name, role, kind }) => [name, () => [element("b", {}, name), note(joined(role, kind === "token" && "a program's token"))]]);
  return { content: [heading("Accounts"), entries("accounts", listed, "None.")] };
}

export const LISTS = { routines, rules, watch, verdicts, log, accounts };

export function offerText({ properties: { kinds, ship_types: types, mmsi }, episodes }) {
  return `${episodes.length} ${kinds[0]} alerts of ${types ? `${types[0]} vessels` : nameOf({ mmsi })} in one place were marked false.`;
}
