// Adjusts the routine that the console proposes, and shows which past alerts it would have excused.
import { byId, element, fill, note, operator, table } from "./page.js";
import { api, refresher, save } from "./server.js";
import { VERDICTS, clock, kindName, nameOf } from "./words.js";

const NM = 1852;
const TRIAL_MS = 30_000;

const option = (value, text) => element("option", { value }, text);

function trialText({ count, confirmed, alerts }) {
  const row = (alert) => [clock(alert.found), element("a", { href: `#alert/${alert.episode}` }, nameOf({ ...alert, ...alert.vessel })), kindName(alert.kind), VERDICTS[alert.verdict]];
  return [
    confirmed > 0 && element("p", { class: "tag critical" }, `Take care: it would have excused ${confirmed} that an officer confirmed.`),
    count ? table(`It would have excused ${count} past warning${count > 1 ? "s" : ""}`, null, alerts.map(row)) : note("It would have excused no past warning."),
  ];
}

export class RoutineEditor {
  form = byId("routine");
  #proposed = null;

  constructor(sketch) {
    this.sketch = sketch;
    const { radius } = this.form.elements;
    this.form.addEventListener("change", ({ target }) => {
      if (target === radius && radius.value > 0) sketch.radius = radius.value * NM;
      this.#try();
    });
    this.form.addEventListener("submit", async (event) => {
      event.preventDefault();
      if (await save("routines", "POST", this.#body())) location.hash = "desk/routines";
    });
  }

  // An alert that is part of an offer opens that, which covers the others too.
  async load(episode) {
    const [offers, alert] = await Promise.all([api("routines/proposed"), api(`alerts/${episode}`)]);
    const offer = offers.find(({ episodes }) => episodes.includes(episode));
    return { alert, routine: offer ?? (await api("routines/try", "POST", { episode }, TRIAL_MS)).routine };
  }

  show({ alert, routine }) {
    const { name, whose, max_length: length } = this.form.elements;
    const { kinds, ship_types: types, ...given } = (this.#proposed = routine.properties);
    this.form.reset();
    whose.replaceChildren(...(types ? [option("class", `Any ${types[0]} vessel`)] : []), ...(alert.mmsi ? [option(alert.mmsi, `${nameOf({ ...alert, ...alert.vessel })} alone`)] : []), option("any", "Any vessel"));
    [name.value, length.value] = [given.name, given.max_length ?? ""];
    byId("routine-kinds").replaceChildren(...kinds.map((kind) => element("label", {}, element("input", { type: "checkbox", name: "kind", value: kind, checked: "" }), kindName(kind))));
    this.sketch.open(routine, () => this.#reshaped());
    this.#reshaped();
  }

  #reshaped() {
    const { radius } = this.sketch;
    Object.assign(this.form.elements.radius, { disabled: !radius, value: radius ? Number((radius / NM).toFixed(2)) : "" });
    this.#try();
  }

  #body() {
    const given = new FormData(this.form);
    const [whose, hours, { episode, ship_types: types }] = [given.get("whose"), Number(given.get("hours")), this.#proposed];
    return {
      episode,
      name: given.get("name").trim() || "Routine",
      kinds: given.getAll("kind"),
      geometry: this.sketch.geometry,
      radius: this.sketch.radius || null,
      ship_types: whose === "class" ? types : null,
      mmsi: Number(whose) || null,
      max_length: Number(given.get("max_length")) || null,
      until: hours ? new Date((Math.ceil(Date.now() / 60_000) + hours * 60) * 60_000).toISOString() : null,
      operator: operator(),
    };
  }

  #try = refresher("The routine", async () => {
    if (this.form.hidden) return;
    const trial = await api("routines/try", "POST", this.#body(), TRIAL_MS).catch((error) => ({ error }));
    if (this.form.hidden) return;
    fill("routine-trial", trial.error ? element("p", { class: "tag critical" }, `${trial.error.message}.`) : trialText(trial));
    this.sketch.mark(trial.alerts ?? []);
  });
}
