// A critical alert sounds, and keeps a notification up, until it is dealt with.
import { banner, byId, element } from "./page.js";
import { kindName, nameOf } from "./words.js";

const EVERY_MS = 3000;
const MOST_NOTIFIED = 5;

export class Alarm {
  #alerts = [];
  #notified = new Map();
  #audio = null;
  #sounded = 0;

  constructor() {
    const ask = byId("notify");
    const offer = () => (ask.hidden = globalThis.Notification?.permission !== "default");
    ask.addEventListener("click", () => Notification.requestPermission().then(offer));
    offer();
    // A browser plays no sound until the page has been touched.
    for (const touch of ["click", "keydown"]) addEventListener(touch, () => this.#context().resume());
  }

  #context = () => (this.#audio ??= new AudioContext());

  #sound() {
    const audio = this.#context();
    if (audio.state !== "running" || Date.now() - this.#sounded < EVERY_MS) return;
    this.#sounded = Date.now();
    const [tone, now] = [new OscillatorNode(audio, { frequency: 880 }), audio.currentTime];
    tone.frequency.setValueAtTime(660, now + 0.25);
    tone.connect(new GainNode(audio, { gain: 0.25 })).connect(audio.destination);
    tone.start();
    tone.stop(now + 0.5);
  }

  #notify(alert) {
    const notice = new Notification(`Critical: ${kindName(alert.kind)}`, { body: alert.summary, tag: alert.episode, requireInteraction: true });
    notice.addEventListener("click", () => (focus(), (location.hash = `alert/${alert.episode}`)));
    return notice;
  }

  show(alerts) {
    this.#alerts = alerts;
    for (const [episode, notice] of this.#notified) {
      if (!alerts.some((alert) => alert.episode === episode)) this.#notified.delete(episode), notice?.close();
    }
    for (const alert of globalThis.Notification?.permission === "granted" ? alerts.slice(0, MOST_NOTIFIED) : []) {
      if (this.#notified.has(alert.episode)) continue;
      this.#notified.set(alert.episode, null);
      try {
        this.#notified.set(alert.episode, this.#notify(alert));
      } catch (error) {
        console.warn(error); // Android allows notifications only from a service worker
      }
    }
    this.tick();
  }

  tick() {
    const [first, ...others] = this.#alerts;
    if (!first) return banner("alarm");
    this.#sound();
    banner(
      "alarm",
      element("a", { href: `#alert/${first.episode}` }, `Critical: ${kindName(first.kind)}, ${nameOf({ ...first, ...first.vessel })}`),
      others.length > 0 && ` and ${others.length} more`,
      this.#audio.state !== "running" && ". Touch the page to allow the sound.",
    );
  }
}
