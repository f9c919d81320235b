// What the panel says of an alert, and of a vessel.
import { charts } from "./charts.js";
import { activityAddress, activityText, lasting } from "./finder.js";
import { textsTable } from "./notices.js";
import { element, note, table } from "./page.js";
import { VERDICTS, bearing, clock, etaText, exactClock, joined, kindName, miles, motion, nameOf, particulars, position, seconds, standing, vesselLink } from "./words.js";

const STATUSES = ["under way", "at anchor", "not under command", "restricted in manoeuvring", "constrained by draught", "moored", "aground", "fishing", "sailing"];
const MOST_MOMENTS = 8;
const OUTSIDE = "Outside the model's area, so judged by the starter model.";

const nearbyTable = (title, nearby) => table(title, ["Vessel", "Type", "Range", "Motion"], nearby.map((other) => [vesselLink(other), other.type, miles(other.range_m), motion(other)]));

function alertsTable(title, alerts, mmsi) {
  const row = (alert) => [
    clock(alert.found),
    [element("a", { href: `#alert/${alert.episode}` }, kindName(alert.kind)), alert.mmsi !== mmsi && `, raised for ${nameOf({ ...alert, ...alert.vessel })}`],
    joined(alert.severity === "info" ? "note" : alert.severity, standing(alert)),
  ];
  return table(title, null, alerts.map(row));
}

function moments(alert) {
  const all = alert.moments;
  const shown = all.length > MOST_MOMENTS ? [...all.slice(0, 2), ...all.slice(2 - MOST_MOMENTS)] : all;
  return table("When and where", null, shown.map((moment) => [kindName(moment.what), clock(moment.time), [position(moment), note(joined(motion(moment), moment.heard && `as last heard, ${clock(moment.heard)}`))]]));
}

function logRow({ time, operator, action, comment }) {
  return [clock(time), [element("b", {}, operator ?? "No name given"), VERDICTS[action] && ` ${VERDICTS[action]}`, comment && element("p", {}, comment)]];
}

// The latest of each finding that stands, the gravest first.
function evidenceTables({ kinds, events }) {
  return kinds.map((kind) => {
    const items = events.findLast(({ data }) => (data.about ?? data.kind) === kind && data.evidence.length)?.data.evidence ?? [];
    const label = ({ name, time }) => (time && items.filter((item) => item.name === name).length > 1 ? `${name} at ${clock(time, false)}` : name);
    return table(kinds.length > 1 ? `Why: ${kindName(kind)}` : "Why", ["", "Seen", "Normal here"], items.map((item) => [label(item), item.seen, item.normal]));
  });
}

const rivalsTable = (rivals = []) => table("Fixes in doubt", null, rivals.slice(-MOST_MOMENTS).map(({ doubt, points }) => {
  const [[first], [last, lat, lon]] = [points[0], points.at(-1)];
  return [kindName(doubt), `${clock(first * 1000)}${last > first ? ` to ${clock(last * 1000)}` : ""}`, position({ lat, lon })];
}));

export function alertPanel({ alert, alerts }) {
  const vessel = { ...alert, ...alert.vessel };
  const news = alert.events.filter((event) => !event.type.endsWith("cleared")).slice(-MOST_MOMENTS);
  const said = alert.log.findLast(({ comment }) => comment);
  const isBack = !alert.verdict && alert.verdict_time && alert.log.findLast(({ action }) => action !== "comment")?.action !== "reopened";
  return {
    about: [
      element("h2", {}, vesselLink(vessel)),
      note(particulars(vessel)),
      element("p", { class: `summary ${alert.severity}` }, alert.summary),
      note(joined(kindName(alert.kind), alert.severity, `${clock(alert.found)} UTC`, standing(alert))),
      note(position(alert.position)),
      alert.kinds.length > 1 && note(`Findings: ${alert.kinds.map(kindName).join(", ")}`),
      isBack && element("p", { class: "tag warning" }, "There is a new finding since the last verdict."),
      alert.other && note("The other vessel: ", vesselLink(alert.other), ` (${particulars(alert.other)})`),
      alert.mmsis && note("Vessels affected: ", alert.mmsis.map((mmsi, index) => [index > 0 && ", ", vesselLink({ mmsi, name: String(mmsi) })])),
      said && note(`Comment: ${said.comment}${said.operator ? ` (${said.operator})` : ""}`),
      alert.outside_model_area && note(OUTSIDE),
    ],
    findings: [
      evidenceTables(alert),
      moments(alert),
      rivalsTable(alert.rivals),
      table("Log", null, alert.log.map(logRow)),
      charts("Timeline", ["speed", "score"], alert, seconds(alert.found)),
      table("How it developed", null, news.length > 1 ? news.map((event) => [clock(event.time), event.data.summary]) : []),
      nearbyTable(`Nearby at ${exactClock(alert.found)}`, alert.nearby),
      alertsTable("Its other alerts", alerts.filter((other) => other.episode !== alert.episode), alert.mmsi),
    ],
  };
}

function timeline(activities, mmsi) {
  const entry = (activity) => element(
    "li",
    {},
    element("a", { href: activityAddress(activity, mmsi) }, kindName(activity.kind)),
    ` ${activityText(activity, mmsi)}`,
    note(`${clock(activity.start)}${activity.end ? ` to ${clock(activity.end)}` : ""}, ${lasting(activity)}`),
  );
  return [element("h3", {}, "Activities"), activities.length ? element("ol", { class: "timeline" }, activities.map(entry)) : note("None yet.")];
}

export function vesselPanel({ vessel, track, alerts, activities, listed, forecast, texts }) {
  const facts = [
    ["Flag", vessel.flag && `${vessel.flag_state} (${vessel.flag})`],
    ["IMO number", vessel.imo],
    ["Call sign", vessel.call_sign],
    ["Size", vessel.length && `${vessel.length}${vessel.width ? ` × ${vessel.width}` : ""} m`],
    ["Draught", vessel.draught && `${vessel.draught} m`],
    ["Destination", vessel.destination],
    ["Reported ETA", etaText(vessel.eta)],
    ["Our forecast", forecast?.arrival && `${forecast.arrival.place}, ${clock(forecast.arrival.time)}`],
  ];
  const reported = [
    ["Position", position(vessel)],
    ["Speed, course", motion(vessel)],
    ["Heading", vessel.heading !== null && bearing(vessel.heading)],
    ["Status", STATUSES[vessel.status]],
  ];
  const known = (rows) => rows.filter(([, value]) => value);
  return {
    about: [
      element("h2", {}, nameOf(vessel)),
      note(particulars({ mmsi: vessel.mmsi, type: vessel.type })),
      listed && element("p", { class: "tag warning" }, joined("On the watch list", listed.operator && `by ${listed.operator}`, listed.note)),
      table(`Last reported, ${exactClock(vessel.time)} UTC`, null, known(reported)),
      table("Particulars", null, known(facts)),
      vessel.outside_model_area && note(OUTSIDE),
    ],
    findings: [
      track.refusal ? element("p", { class: "tag critical" }, track.refusal) : !track.points.length && note("No position is stored for that period."),
      charts(null, ["speed"], track),
      textsTable(texts),
      rivalsTable(track.rivals),
      alerts.length ? alertsTable("Alerts", alerts, vessel.mmsi) : [element("h3", {}, "Alerts"), note("None.")],
      timeline(activities, vessel.mmsi),
      charts("Scores of its last hours", ["score"], vessel),
      nearbyTable("Nearby when last heard", vessel.nearby),
    ],
  };
}
