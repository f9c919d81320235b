// The filters. They live in the address, and each that is in force shows as a chip.
import { banner, button, byId, element, fill, query } from "./page.js";
import { kindName } from "./words.js";

const PAGE = 200;
const DEFAULTS = { list: "alerts", state: "unsilenced", severity: "warning" };
const NAMES = ["list", "q", "state", "activity", "kind", "severity", "place", "due_at", "since", "until"];
const TIMES = { since: "From", until: "To" };
export const MOST_LISTED = 4000;

export class Filters {
  #fields = byId("filters").elements;
  limit = PAGE;

  constructor({ kinds, activities }, onChange) {
    this.onChange = onChange;
    const options = (names) => names.map((name) => element("option", { value: name }, kindName(name)));
    this.#fields.kind.append(...options(kinds));
    this.#fields.activity.append(...options(activities));
    byId("filters").addEventListener("input", () => this.#changed());
    byId("filters").addEventListener("submit", (event) => event.preventDefault());
    byId("more").addEventListener("click", () => ((this.limit = Math.min(MOST_LISTED, this.limit + PAGE)), onChange()));
    addEventListener("popstate", () => location.search.slice(1) !== String(this.#address()) && (this.#read(), onChange()));
    this.#read({ q: this.#fields.q.value }); // which may have been typed while the page loaded
  }

  #read(typed = {}) {
    const given = new URLSearchParams(location.search);
    for (const name of NAMES) this.#put(name, typed[name] || given.get(name));
    this.#show();
  }

  #put(name, value) {
    const field = this.#fields[name];
    if (name in TIMES) return ([field.value, this.#fields[`${name}_at`].value = ""] = (value ?? "").split("T"));
    field.value = value ?? DEFAULTS[name] ?? "";
    if (field.selectedIndex < 0) field.selectedIndex = 0;
  }

  get values() {
    const at = (name) => (name in TIMES && this.#fields[name].value && this.#fields[`${name}_at`].value) || "";
    return Object.fromEntries(NAMES.map((name) => [name, this.#fields[name].value + (at(name) && `T${at(name)}`)]));
  }

  set(values) {
    for (const [name, value] of Object.entries(values)) this.#put(name, value);
    this.#changed();
  }

  get isReversed() {
    const { since, until } = this.values;
    return Boolean(since && until) && since > `${until}~`;
  }

  #address = () => query(Object.fromEntries(Object.entries(this.values).filter(([name, value]) => value !== DEFAULTS[name])));

  #changed() {
    const address = String(this.#address());
    history.replaceState(null, "", `${location.pathname}${address && "?"}${address}${location.hash}`);
    this.limit = PAGE;
    this.#show();
    this.onChange();
  }

  #show() {
    const { list } = this.values;
    for (const part of document.querySelectorAll("[data-list]")) part.hidden = part.dataset.list !== list;
    const inForce = [...this.#address()].filter(([name]) => name !== "list" && !this.#fields[name].closest("[hidden]"));
    const chips = inForce.map(([name, value]) => {
      const text = name in TIMES ? `${TIMES[name]} ${value.replace("T", " ")}` : (this.#fields[name].selectedOptions?.[0].text ?? `“${value}”`);
      return button(`${text} ×`, () => this.set({ [name]: null }), { class: "chip", "data-name": name });
    });
    const reset = () => this.set(Object.fromEntries(NAMES.slice(1).map((name) => [name, null])));
    fill("chips", chips, chips.length > 0 && button("Reset filters", reset, { class: "link" }));
    banner("refused", this.isReversed && "The period ends before it begins.");
    const { q, state, kind, severity, since, until } = this.values;
    for (const format of ["csv", "geojson"]) {
      if (this.isReversed) byId(format).removeAttribute("href");
      else byId(format).href = `api/alerts.${format}?${query({ q, state, kind, severity, since, until })}`;
    }
    byId("lists").hidden = this.isReversed;
  }
}
