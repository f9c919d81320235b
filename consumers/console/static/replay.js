// The slider that replays the minutes around an alert, with the traffic nearby.
import { byId, fill } from "./page.js";
import { api, refresher } from "./server.js";
import { exactClock } from "./words.js";

const FRESH_S = 900;
const FRAME_MS = 100;
const FRAME_S = 10;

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
  #scene = null;
  #isLive = true;
  #timer = null;

  constructor(map) {
    this.map = map;
    this.#slider.addEventListener("input", () => (this.#pause(), this.#show()));
    byId("play").addEventListener("click", () => (this.#timer ? this.#pause() : this.#play()));
    byId("live").addEventListener("click", () => this.#goLive());
  }

  offer(alert) {
    if (alert?.episode !== this.#alert?.episode) {
      [this.#scene, byId("replay").hidden] = [null, true];
      this.#goLive();
    }
    this.#alert = alert ?? null;
    this.refresh();
  }

  // The scene is asked for again while its last minutes are still to come.
  refresh = refresher("The replay", async () => {
    const alert = this.#alert;
    if (!alert || (this.#scene?.whole && this.#scene.of === alert.found)) return;
    const scene = await api(`alerts/${alert.episode}/replay`);
    if (alert.episode !== this.#alert?.episode || !scene?.vessels.length) return;
    const isFirst = !this.#scene;
    [this.#scene, byId("replay").hidden] = [{ ...scene, of: alert.found }, false];
    Object.assign(this.#slider, { min: Math.floor(scene.start), max: Math.ceil(scene.end) });
    if (this.#isLive) this.#slider.value = scene.found;
    // Today's traffic around the place of an alert that is over would only mislead.
    if (isFirst && alert.cleared) this.#show();
  });

  #show() {
    const time = Number(this.#slider.value);
    this.#isLive = byId("live").hidden = false;
    fill("replayed", `Showing ${exactClock(time * 1000)} UTC`);
    byId("sea").classList.add("past");
    this.map.showPast(pictureAt(this.#scene.vessels, time));
  }

  #goLive() {
    this.#pause();
    this.#isLive = byId("live").hidden = true;
    fill("replayed", "Showing now");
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
