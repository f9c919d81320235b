// The vessels that a search finds, and the lists of activities and arrivals.
import { MOST_LISTED } from "./filters.js";
import { byId, element, fill, line, query } from "./page.js";
import { api, refresher } from "./server.js";
import { clock, etaText, isoTime, joined, kindName, nameOf, particulars, position, seconds, span } from "./words.js";

const MOST_VESSELS = 12;
const ARRIVAL_HOURS = 6;
const MARGIN_S = 3600;
const MET_S = 600; // into an encounter, when both have come alongside

function vesselCard(vessel) {
  const heading = line(element("b", {}, nameOf(vessel)), element("small", {}, `heard ${clock(vessel.time)}`));
  return element("li", {}, element("a", { href: `#vessel/${vessel.mmsi}` }, heading, element("small", {}, particulars(vessel))));
}

// Opens the vessel's page on the hours of the activity.
export function activityAddress({ mmsi, other_mmsi, start, end }, of = mmsi) {
  const minute = (time, by) => isoTime(seconds(time) + by).slice(0, 16);
  return `#vessel/${of}?${query({ since: minute(start, -MARGIN_S), until: end && minute(end, MARGIN_S), with: of === mmsi ? other_mmsi : mmsi, at: minute(start, other_mmsi ? MET_S : 0) })}`;
}

export function activityText(activity, of = activity.mmsi) {
  const other = of === activity.mmsi ? { name: activity.other_name, mmsi: activity.other_mmsi } : { ...activity, ...activity.vessel };
  const place = activity.place ? `${["port-call", "zone-visit"].includes(activity.kind) ? "at" : "near"} ${activity.place}` : position(activity);
  return joined(other.mmsi && `with ${nameOf(other)}`, place, activity.start_seen === false && "there when first heard", activity.inferred && "inferred: she was not heard there");
}

export const lasting = ({ end, duration_s }) => (end ? `for ${span(duration_s)}` : "going on");

function activityCard(activity) {
  const link = element(
    "a",
    { href: activityAddress(activity) },
    line(element("b", {}, nameOf({ ...activity, ...activity.vessel })), element("small", {}, clock(activity.start))),
    line(element("span", { class: "tag" }, kindName(activity.kind)), element("small", {}, lasting(activity))),
    element("p", {}, activityText(activity)),
  );
  return element("li", {}, link);
}

function arrivalCard(due) {
  const said = joined(due.destination && `bound for ${due.destination}`, due.reported_eta && `reports ETA ${etaText(due.reported_eta)}`);
  const heading = line(element("b", {}, nameOf(due)), element("small", {}, `due ${clock(due.time)}`));
  return element("li", {}, element("a", { href: `#vessel/${due.mmsi}` }, heading, element("small", {}, particulars(due)), element("p", {}, joined(said, `heard ${clock(due.heard, false)}`))));
}

async function listArrivals(place) {
  const due = place.trim() && (await api(`arrivals?${query({ place, hours: ARRIVAL_HOURS })}`));
  const count = !place.trim() ? "Type the name of a port or zone." : due ? `${due.length} due within ${ARRIVAL_HOURS} hours` : "No zone or port has that name.";
  fill("arrivals", element("li", { class: "aside" }, count), (due || []).map(arrivalCard));
  byId("more").hidden = true;
}

export function finder(filters) {
  return refresher("The search", async () => {
    const { list, q, activity, place, due_at, since, until } = filters.values;
    const vessels = q.trim() ? await api(`search?${query({ q, limit: MOST_VESSELS + 1 })}`) : [];
    const more = vessels.length > MOST_VESSELS && element("li", { class: "aside" }, "More vessels match; type more of the name or number.");
    fill("found", q.trim() && element("li", { class: "aside" }, vessels.length ? "Vessels" : "No such vessel has been heard."), vessels.slice(0, MOST_VESSELS).map(vesselCard), more);
    if (list === "arrivals") return listArrivals(due_at);
    if (list !== "activities" || filters.isReversed) return;
    const activities = await api(`activities?${query({ kind: activity, q, place, since, until, limit: filters.limit + 1 })}`);
    const cut = activities.length > filters.limit;
    const count = activities.length ? (cut ? `Only the latest ${filters.limit} are listed` : `${activities.length} found, the latest first`) : "No activities.";
    fill("activities", element("li", { class: "aside" }, count), activities.slice(0, filters.limit).map(activityCard));
    byId("more").hidden = !cut || filters.limit >= MOST_LISTED;
  });
}
