// The panel: loads what the address selects, and hands it to the map and the forms.
import { hasMovedOn } from "./drawing.js";
import { byId, element, fill, query, selection } from "./page.js";
import { alertPanel, vesselPanel } from "./panels.js";
import { api, refresher } from "./server.js";
import { isoTime, seconds } from "./words.js";

const USUAL_HOURS = "6";

async function loadAlert({ key }) {
  const alert = await api(`alerts/${key}`);
  if (!alert?.mmsi) return alert && { alert, alerts: [] };
  const [alerts, vessel] = await Promise.all([api(`vessels/${alert.mmsi}/alerts?limit=20`), !alert.cleared && api(`vessels/${alert.mmsi}`)]);
  return { alert, alerts, now: vessel && vessel.lat !== null && { lat: vessel.lat, lon: vessel.lon } };
}

// A period that the server refuses is the operator's to mend, and no sign that the page is stale.
function loadTrack(mmsi, period) {
  return api(`vessels/${mmsi}/track?${period}`).catch((error) => {
    if (error.status !== 422) throw error;
    return { points: [], refusal: `${error.message}.` };
  });
}

async function loadVessel({ key, hours, since, until, at, with: partner }) {
  const vessel = /^\d{1,9}$/.test(key) && (await api(`vessels/${key}`));
  if (!vessel) return null;
  const period = query(since || until ? { since, until } : { since: isoTime(seconds(vessel.time) - 3600 * (Number(hours) || USUAL_HOURS)) });
  const [track, alerts, activities, watchList, forecast, texts, other] = await Promise.all([
    loadTrack(key, period),
    api(`vessels/${key}/alerts`),
    api(`activities?mmsi=${key}&limit=50`),
    api("watch-list"),
    api(`vessels/${key}/forecast`),
    api(`vessels/${key}/texts`),
    /^\d{1,9}$/.test(partner) && Promise.all([api(`vessels/${partner}`), loadTrack(partner, period)]),
  ]);
  const listed = watchList.find(({ mmsi }) => mmsi === vessel.mmsi);
  return { vessel, at: seconds(`${at}Z`) || null, period: String(period), track, alerts, activities, listed, forecast, texts, other: other?.[0] && { ...other[0], points: other[1].points } };
}

export class Detail {
  #opened = null;
  #shown = null;

  constructor(map, replay, actions) {
    Object.assign(this, { map, replay, actions });
    byId("close").addEventListener("click", () => (location.hash = ""));
    byId("period").addEventListener("submit", (event) => event.preventDefault());
    byId("period").addEventListener("change", () => this.#choosePeriod());
  }

  #choosePeriod() {
    const { hours, since, until } = byId("period").elements;
    byId("period").querySelector(".grid").hidden = Boolean(hours.value);
    const chosen = query(hours.value ? { hours: hours.value } : { since: since.value, until: until.value });
    if (chosen.size) location.replace(`#vessel/${selection().key}?${chosen}`);
  }

  // At once, so that nothing of the last selection stays under the new one's highlight.
  open() {
    if (location.hash === this.#opened) return;
    const { what, key, hours, since = "", until = "" } = selection();
    const isSameVessel = what === "vessel" && this.#opened?.split("?")[0] === `#vessel/${key}`;
    [this.#opened, this.#shown] = [location.hash, null];
    const fields = byId("period").elements;
    fields.hours.value = since || until ? "" : (hours ?? USUAL_HOURS);
    for (const [name, value] of Object.entries({ since, until })) if (fields[name].value !== value) fields[name].value = value;
    byId("period").querySelector(".grid").hidden = Boolean(fields.hours.value);
    if (!isSameVessel) {
      this.actions.clear();
      this.replay.offer(null);
      this.map.select(null);
      fill("about", element("h2", {}, "Loading…"));
      fill("findings");
      byId("period").hidden = true;
      Object.assign(byId("detail"), { hidden: !what, scrollTop: 0 });
    }
    this.refresh();
  }

  refresh = refresher("The details", async () => {
    const [{ hash }, selected] = [location, selection()];
    if (!selected.what || hash !== this.#opened) return;
    const loaded = await (selected.what === "alert" ? loadAlert : loadVessel)(selected);
    const content = JSON.stringify(loaded);
    if (hash !== location.hash || content === this.#shown) return;
    const isNew = [null, "null"].includes(this.#shown);
    this.#shown = content;
    if (!loaded) return fill("about", element("h2", {}, "Not found, or not heard lately"));
    const { about, findings } = (loaded.alert ? alertPanel : vesselPanel)(loaded);
    fill("about", about);
    fill("findings", findings);
    this.actions.show(loaded);
    byId("period").hidden = !loaded.vessel;
    if (loaded.vessel) Object.assign(byId("track-file"), { href: `api/vessels/${selected.key}/track.geojson?${loaded.period}`, download: `${selected.key}.geojson` });
    if (loaded.vessel) byId("case-file").href = `api/vessels/${selected.key}/case?${loaded.period}`;
    this.map.select(loaded, isNew);
    this.replay.offer(loaded.alert, loaded.alert && (loaded.alert.cleared || hasMovedOn(loaded.alert, loaded.now)));
    if (isNew && loaded.at) this.replay.goBack(loaded.at, true);
  });
}
