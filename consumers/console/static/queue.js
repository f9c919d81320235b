import { Endings } from "./endings.js";
import { MOST_LISTED } from "./filters.js";
import { button, byId, element, fill, line, query, selection } from "./page.js";
import { api, refresher } from "./server.js";
import { clock, kindName, nameOf, standing } from "./words.js";

const isWaiting = (alert) => !alert.verdict && !alert.silenced;

// The card's heading already names the vessel.
function predicate({ summary, vessel: { name } }) {
  const at = name ? summary.indexOf(` ${name} `) : -1;
  const rest = at < 0 ? summary : summary.slice(at + name.length + 2);
  return rest[0].toUpperCase() + rest.slice(1);
}

function card(alert) {
  const classes = [alert.severity, !isWaiting(alert) && "handled", alert.cleared && "over"].filter(Boolean).join(" ");
  const link = element(
    "a",
    { href: `#alert/${alert.episode}`, class: classes, "aria-current": alert.episode === selection().key },
    line(element("b", {}, nameOf({ ...alert, ...alert.vessel })), element("small", {}, clock(alert.found))),
    line(element("span", { class: "tag" }, `${kindName(alert.kind)} · ${alert.severity}`), element("small", {}, standing(alert))),
    element("p", {}, predicate(alert)),
  );
  return element("li", {}, link);
}

function silenceText({ mmsi, name, kind, until, operator, criticals }) {
  const what = [mmsi && (name ? `${name}, MMSI ${mmsi}` : `MMSI ${mmsi}`), kind && kindName(kind)].filter(Boolean).join(", ");
  return `${what} silenced until ${clock(until)} UTC${operator ? ` by ${operator}` : ""}${criticals.length ? "" : ", but for critical alerts"}`;
}

function countText({ alerts, more }) {
  const [current, waiting] = [alerts.filter((alert) => !alert.cleared), alerts.filter(isWaiting)];
  const over = waiting.filter((alert) => alert.cleared).length;
  const ofThese = current.length ? `, ${waiting.length - over || "all"}${waiting.length > over ? " not" : ""} dealt with` : "";
  return alerts.length ? `${current.length} going on${ofThese}; ${over} over and not dealt with${more ? `; only the worst ${alerts.length} are listed` : ""}` : "No alerts.";
}

export class Queue {
  #alerts = [];
  #silences = new Endings("silences", "End");
  // The order of the list, as it last was with the selected alert in its place: a verdict sends that to the bottom.
  #anchor = { episode: null, order: [], waiting: false };

  constructor(filters, onUrgent) {
    Object.assign(this, { filters, onUrgent });
  }

  refresh = refresher("The queue", async () => {
    const { list, q, state, kind, severity, since, until } = this.filters.values;
    const [wanted, { isReversed }] = [query({ q, state, kind, severity, since, until }), this.filters];
    const queue = await api(`queue?${isReversed ? "" : wanted}&limit=${this.filters.limit}`);
    if (!queue) throw new Error("the server answered 404");
    this.onUrgent(queue);
    document.title = queue.going_on ? `(${queue.going_on}) Wakeline` : "Wakeline";
    this.#alerts = queue.alerts;
    this.show();
    fill("silences", this.#silences.rows(queue.silences.map((silence) => [silence.id, () => silenceText(silence)])));
    fill("count", countText(queue));
    const offer = (text, values) => button(text, () => this.filters.set(values), { class: "link" });
    fill("unlisted", queue.notes_hidden && offer("Notes are hidden", { severity: "info" }), queue.silenced_hidden && offer("Silenced alerts are hidden", { state: "all" }));
    if (list === "alerts") byId("more").hidden = !queue.more || this.filters.limit >= MOST_LISTED;
  });

  find = (episode) => this.#alerts.find((alert) => alert.episode === episode);

  show() {
    const focused = byId("alerts").contains(document.activeElement) && document.activeElement.hash;
    fill("alerts", this.#alerts.map(card));
    if (focused) this.#link(focused)?.focus({ preventScroll: true });
    const episode = selection().key;
    const waiting = Boolean(this.find(episode) && isWaiting(this.find(episode)));
    const hasMoved = episode === this.#anchor.episode && (!this.find(episode) || (this.#anchor.waiting && !waiting));
    if (!hasMoved) this.#anchor = { episode, waiting, order: this.#alerts.map((alert) => alert.episode) };
  }

  #link = (hash) => [...byId("alerts").querySelectorAll("a")].find((link) => link.hash === hash);

  #neighbour(by) {
    const { episode, order, waiting } = this.#anchor;
    const at = order.indexOf(episode);
    if (at < 0) return this.#alerts[0];
    const onward = (by > 0 ? order.slice(at + 1) : order.slice(0, at).reverse()).map(this.find).filter(Boolean);
    const wasDealtWith = waiting && !(this.find(episode) && isWaiting(this.find(episode)));
    return (wasDealtWith && (onward.find(isWaiting) ?? this.#alerts.find(isWaiting))) || onward[0];
  }

  step(by) {
    const next = this.#neighbour(by);
    if (!next) return;
    location.hash = `alert/${next.episode}`;
    this.show();
    this.#link(location.hash)?.focus();
  }
}
