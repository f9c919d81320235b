import { api, byId, clock, coalesced, element, kindName, save } from "./page.js";

const LIMIT = 200;
const isHandled = (alert) => Boolean(alert.verdict || alert.silenced);

export function standing(alert) {
  const verdict = { acknowledged: "acknowledged", false: "marked false" }[alert.verdict];
  return [alert.cleared ? "over" : "going on", verdict, alert.silenced && "silenced"].filter(Boolean).join(" · ");
}

// The card's heading already names the vessel.
function predicate(alert) {
  const { name } = alert.vessel;
  if (!name) return alert.summary;
  const rest = alert.summary.slice(alert.summary.indexOf(` ${name} `) + name.length + 2);
  return rest[0].toUpperCase() + rest.slice(1);
}

function card(alert) {
  const classes = [alert.severity, isHandled(alert) && "handled", alert.cleared && "over"].filter(Boolean).join(" ");
  const link = element(
    "a",
    { href: `#alert/${alert.episode}`, class: classes },
    element("div", { class: "line" }, element("b", {}, alert.vessel.name ?? `MMSI ${alert.mmsi}`), element("small", {}, clock(alert.raised))),
    element("div", { class: "line" }, element("span", { class: "tag" }, `${kindName(alert.kind)} · ${alert.severity}`), element("small", {}, standing(alert))),
    element("p", {}, predicate(alert)),
  );
  return element("li", {}, link);
}

function silenceRow(silence) {
  const what = [silence.mmsi && `MMSI ${silence.mmsi}`, silence.kind && kindName(silence.kind)].filter(Boolean).join(", ");
  const end = element("button", { type: "button" }, "End");
  end.addEventListener("click", () => save(`silences/${silence.id}`, "DELETE"));
  return element("li", {}, `${what} silenced until ${clock(silence.until, false)} UTC`, end);
}

export class Queue {
  #shown = "";

  constructor(kinds) {
    const form = byId("filters");
    form.elements.kind.append(...kinds.map((kind) => element("option", { value: kind }, kindName(kind))));
    form.addEventListener("input", () => this.refresh());
    form.addEventListener("submit", (event) => event.preventDefault());
  }

  refresh = coalesced(async () => {
    const query = new URLSearchParams([...new FormData(byId("filters"))].filter(([, value]) => value));
    const [alerts, silences] = await Promise.all([api(`alerts?${query}&limit=${LIMIT}`), api("silences")]);
    byId("csv").href = `api/alerts.csv?${query}`;
    byId("geojson").href = `api/alerts.geojson?${query}`;
    const content = JSON.stringify([alerts, silences]);
    if (content === this.#shown) return;
    this.#shown = content;
    const focused = byId("alerts").contains(document.activeElement) && document.activeElement.hash;
    byId("alerts").replaceChildren(...alerts.map(card));
    byId("silences").replaceChildren(...silences.map(silenceRow));
    this.#links().find((link) => link.hash === focused)?.focus({ preventScroll: true });
    this.markSelected();
    const waiting = alerts.filter((alert) => !isHandled(alert));
    const current = waiting.filter((alert) => !alert.cleared).length;
    const more = alerts.length === LIMIT ? `; only the worst ${LIMIT} are listed` : "";
    byId("count").textContent = alerts.length ? `${current} going on, ${waiting.length - current} over and not dealt with${more}` : "No alerts.";
    document.title = current ? `(${current}) Wakeline` : "Wakeline";
  });

  #links = () => [...byId("alerts").querySelectorAll("a")];

  markSelected() {
    for (const link of this.#links()) link.setAttribute("aria-current", link.hash === location.hash);
  }

  step(by) {
    const links = this.#links();
    const next = links[Math.max(0, links.findIndex((link) => link.hash === location.hash) + by)];
    next?.focus();
    next?.click();
  }
}
