// Gives a drawn shape its rule, and tries that on the stored tracks.
import { byId, element, fill, note, operator, query, table } from "./page.js";
import { api, save } from "./server.js";
import { clock, isoTime, seconds } from "./words.js";

const TRIAL_MS = 120_000;

function trialText({ count, vessels, since, until, alerts }) {
  const minute = (time, by) => isoTime(seconds(time) + by).slice(0, 16);
  const row = ({ found, mmsi, summary }) => [element("a", { href: `#vessel/${mmsi}?${query({ since: minute(found, -3600), until: minute(found, 3600) })}`, target: "_blank" }, clock(found)), summary];
  const found = count ? `${count} alert${count > 1 ? "s" : ""}, of ${vessels} vessel${vessels > 1 ? "s" : ""}` : "no alert";
  return [element("p", {}, `From ${clock(since)} to ${clock(until)} UTC it would have raised ${found}.`), table(count > alerts.length ? `The latest ${alerts.length}` : "They are", null, alerts.map(row))];
}

export class RuleEditor {
  form = byId("rule");
  #rule = null;
  #fields = [...this.form.querySelectorAll("input, select:not([name=tried_hours])")];

  constructor(sketch) {
    this.sketch = sketch;
    this.form.addEventListener("submit", (event) => (event.preventDefault(), event.submitter.name === "try" ? this.#try() : this.#save()));
  }

  async load(id) {
    const rule = id === "new" ? { properties: {} } : (await api("rules")).find((each) => each.id === id);
    if (!rule) throw new Error("There is no such rule");
    return rule;
  }

  show(rule) {
    this.#rule = rule;
    for (const field of this.#fields) {
      const value = String(rule.properties[field.name] ?? "");
      if (field.options && ![...field.options].some((each) => each.value === value)) field.append(element("option", {}, value));
      field.type === "checkbox" ? (field.checked = !["", "false", "no", "0"].includes(value)) : (field.value = value);
    }
    fill("rule-trial");
    this.sketch.open(rule, () => {
      const { alert, max_speed: most, min_speed: least, max_stay: stay } = this.form.elements;
      // A line with no rule would be taken for a cable, which the form must then show.
      if (this.sketch.geometry.type === "LineString" && !(alert.value || most.value || least.value || stay.value)) alert.value = "entry";
    });
  }

  #body() {
    const given = this.#fields.map((field) => [field.name, field.type === "checkbox" ? field.checked : field.value.trim()]);
    const properties = Object.fromEntries([...given, ["radius", this.sketch.radius]].filter(([, value]) => value));
    if (properties.radius) delete properties.width;
    return { geometry: properties.everywhere ? null : this.sketch.geometry, properties, operator: operator() };
  }

  async #save() {
    const { id } = this.#rule;
    if (await save(id ? `rules/${id}` : "rules", id ? "PUT" : "POST", this.#body())) location.hash = "desk/rules";
  }

  async #try() {
    const { try: button, tried_hours: hours } = this.form.elements;
    button.disabled = true;
    fill("rule-trial", note("Trying…"));
    try {
      const { clock: latest } = await api("status");
      const since = latest && isoTime(seconds(latest) - 3600 * hours.value);
      const trial = await api(`rules/try?${query({ since })}`, "POST", this.#body(), TRIAL_MS);
      fill("rule-trial", trialText(trial));
      this.sketch.mark(trial.alerts);
    } catch (error) {
      fill("rule-trial", element("p", { class: "tag critical" }, `${error.message}.`));
    }
    button.disabled = false;
  }
}
