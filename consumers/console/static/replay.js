// The slider that replays the minutes around an alert, with the traffic nearby; or around any moment, with all in view.
import { byId, fill, query } from "./page.js";
import { api, refresher } from "./server.js";
import { exactClock, isoTime, seconds } from "./words.js";

const FRESH_S = 900;
const FRAME_MS = 100;
const FRAME_S = 10;
const AROUND_S = 2700;
const PATIENCE_MS = 30_000;

function placeAt(points, time) {
  const index = points.findLastIndex(([when]) => when <= time);
  if (index < 0 || time - points[index][0] > FRESH_S) return null;
  const [[when, lat, lon, sog, cog], next] = [points[index], points[index + 1]];
  const tail = points.slice(0, index + 1).filter(([then]) => time - then < 300).reverse().flatMap((point) => point.slice(1, 3));
  if (!next || next[0] - when > FRESH_S) return { lat, lon, sog, cog, tail };
  const share = (time - when) / (next[0] - when);
  return { lat: lat + (next[1] - lat) * share, lon: lon + (((next[2] - lon + 540) % 360) - 180) * share, sog, cog, tail };
}

// In the shape of /api/vessels.
function pictureAt(vessels, time) {
  const placed = vessels.map((vessel) => ({ ...vessel, heading: null, ...placeAt(vessel.points, time) })).filter((vessel) => vessel.tail);
  const names = ["mmsi", "name", "type", "lat", "lon", "sog", "cog", "heading", "tail"];
  return Object.fromEntries(names.map((name) => [name, placed.map((vessel) => vessel[name])]));
}

export class Replay {
  #slider = byId("moment");
  #alert = null;
  #isOver = false;
  #moment = null; // that was asked for, in place of an alert
  #isSelections = false;
  #scene = null;
  #isLive = true;
  #timer = null;

  constructor(map, now) {
    this.map = map;
    this.#slider.addEventListener("input", () => (this.#pause(), this.#show()));
    byId("play").addEventListener("click", () => (this.#timer ? this.#pause() : this.#play()));
    byId("live").addEventListener("click", () => (this.#goLive(), map.follow(), this.refresh()));
    byId("go-back").addEventListener("click", async () => this.goBack(seconds((await now()) ?? new Date().toISOString()) - AROUND_S));
    byId("back-to").addEventListener("change", ({ target }) => target.value >= "1971" && this.goBack(seconds(`${target.value}Z`)));
    map.map.on("moveend", () => this.#moment && this.refresh());
  }

  // A moment that the officer chose outlasts the choice of a vessel. One that came with the selection does not.
  offer(alert, isOver = false) {
    const ends = this.#moment && this.#isSelections && alert === null;
    if (alert?.episode !== this.#alert?.episode || ends) {
      this.#goLive();
      [this.#scene, byId("replay").hidden] = [null, true];
    }
    [this.#alert, this.#isOver] = [alert ?? null, isOver];
    this.refresh();
  }

  goBack(moment, isSelections = false) {
    this.#pause();
    [this.#moment, this.#isSelections] = [Math.round(moment), isSelections];
    [this.#scene, byId("replay").hidden] = [{ vessels: [], found: this.#moment }, false];
    Object.assign(this.#slider, { min: this.#moment - AROUND_S, max: this.#moment + AROUND_S, value: this.#moment });
    this.#show();
    this.refresh();
  }

  async #loadMoment(moment) {
    const wanted = `${this.map.box(0.3)}&${query({ since: isoTime(moment - AROUND_S - FRESH_S), until: isoTime(moment + AROUND_S + FRESH_S) })}`;
    if (this.#scene.of === wanted) return;
    const scene = await api(`traffic?${wanted}`, "GET", undefined, PATIENCE_MS);
    if (moment !== this.#moment) return;
    this.#scene = { ...scene, found: moment, of: wanted };
    this.#show();
  }

  // An alert's scene is asked for again while its last minutes are still to come.
  refresh = refresher("The replay", async () => {
    const alert = this.#alert;
    if (this.#moment) return this.#loadMoment(this.#moment);
    if (!alert || (this.#scene?.whole && this.#scene.of === alert.found)) return;
    const scene = await api(`alerts/${alert.episode}/replay`);
    if (this.#moment || alert.episode !== this.#alert?.episode || !scene?.vessels.length) return;
    const isFirst = !this.#scene;
    [this.#scene, byId("replay").hidden] = [{ ...scene, of: alert.found }, false];
    Object.assign(this.#slider, { min: Math.floor(scene.start), max: Math.ceil(scene.end) });
    if (this.#isLive) this.#slider.value = scene.found;
    // Today's traffic around the place of an alert that is over would only mislead.
    if (isFirst && this.#isOver) this.#show();
  });

  #show() {
    const [time, { vessels, left_out: leftOut }] = [Number(this.#slider.value), this.#scene];
    this.#isLive = byId("live").hidden = false;
    fill("replayed", `Showing ${exactClock(time * 1000)} UTC`, leftOut > 0 && `; zoom in for ${leftOut} more`);
    if (document.activeElement !== byId("back-to")) byId("back-to").value = isoTime(time).slice(0, 16);
    byId("sea").classList.add("past");
    this.map.showPast(pictureAt(vessels, time));
  }

  #goLive() {
    this.#pause();
    if (this.#moment) [this.#moment, byId("replay").hidden] = [null, true];
    this.#isLive = byId("live").hidden = true;
    fill("replayed", "Showing now");
    byId("back-to").value = "";
    byId("sea").classList.remove("past");
    this.map.showPast(null);
  }

  #pause() {
    clearInterval(this.#timer);
    this.#timer = null;
    fill("play", "Replay");
  }

  #play() {
    const slider = this.#slider;
    if (this.#isLive || slider.value === slider.max || Math.abs(slider.value - this.#scene.found) < 1) slider.value = slider.min;
    fill("play", "Pause");
    this.#timer = setInterval(() => {
      slider.value = Number(slider.value) + FRAME_S;
      this.#show();
      if (slider.value === slider.max) this.#pause();
    }, FRAME_MS);
  }
}
