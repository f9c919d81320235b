// A list whose entries can be ended. One that has been stays in its place a while, so that a second click ends no other.
import { button, element } from "./page.js";
import { remove } from "./server.js";

const LINGER_MS = 4000;

export class Endings {
  #shown = [];
  #ended = new Map();

  constructor(path, label) {
    Object.assign(this, { path, label });
  }

  async #end(key) {
    if (this.#ended.has(key)) return;
    this.#ended.set(key, Date.now());
    if (!(await remove(`${this.path}/${encodeURIComponent(key)}`))) this.#ended.delete(key);
  }

  // Each entry is its key and its content.
  rows(entries) {
    for (const [key, since] of this.#ended) if (Date.now() - since > LINGER_MS) this.#ended.delete(key);
    const [present, shown] = [new Set(entries.map(([key]) => key)), [...entries]];
    this.#shown.forEach((entry, at) => this.#ended.has(entry[0]) && !present.has(entry[0]) && shown.splice(at, 0, entry));
    this.#shown = shown;
    return shown.map(([key, content]) => {
      const end = button(this.label, () => this.#end(key), { "data-role": "officer", disabled: present.has(key) ? null : "" });
      return element("li", { "data-id": key }, element("div", { class: present.has(key) ? null : "ended" }, content()), end);
    });
  }
}
