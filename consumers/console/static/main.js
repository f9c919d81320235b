import { Actions } from "./actions.js";
import { Alarm } from "./alarm.js";
import { Desk } from "./desk.js";
import { Detail } from "./detail.js";
import { Filters } from "./filters.js";
import { finder } from "./finder.js";
import { Inquiry } from "./inquiry.js";
import { SeaMap } from "./map.js";
import { banner, byId } from "./page.js";
import { Queue } from "./queue.js";
import { Replay } from "./replay.js";
import { api, refresher, save, trouble } from "./server.js";
import { checkConnection, showStatus } from "./status.js";

const RETRY_MS = 500;
const REFRESH_TICKS = 3;
const root = document.documentElement;
root.dataset.theme = localStorage.theme ?? (matchMedia("(prefers-color-scheme: light)").matches ? "light" : "dark");

async function openSession() {
  for (;;) {
    const session = await api("session").catch((error) => trouble("The console", error.status !== 401 && error.message));
    if (session) return trouble("The console", null), session;
    do await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    while (byId("login").open);
  }
}

const session = await openSession();
export const map = new SeaMap(session);
const alarm = new Alarm();
const filters = new Filters(session, () => (queue.refresh(), find()));
const queue = new Queue(filters, ({ critical, ringed }) => (alarm.show(critical), map.ring(ringed)));
const find = finder(filters);
const actions = new Actions(queue, session);
const now = async () => (await api("status").catch(() => null))?.clock;
const replay = new Replay(map, now);
const detail = new Detail(map, replay, actions);
const desk = new Desk(map, session);
const inquiry = new Inquiry(map, desk.sketch, now);
let [ticks, revision] = [0, null];

// A tab that is out of sight keeps only its queue, and so its alarm.
function refreshAll() {
  for (const refresh of [queue.refresh, ...(document.hidden ? [] : [find, detail.refresh, desk.refresh, replay.refresh, map.refresh])]) refresh();
}

// It asks, and holds no stream open: a browser has only six connections for all of a host's tabs.
const poll = refresher("The status", async () => {
  const status = await api("status").catch(() => null);
  if (!status) return checkConnection(true);
  showStatus(status);
  map.useLayers(status.layers);
  map.credit(status.feeds);
  if (status.revision !== revision || ++ticks % REFRESH_TICKS === 0) refreshAll();
  revision = status.revision;
});

const KEYS = {
  j: () => (queue.step(1), detail.open()),
  k: () => (queue.step(-1), detail.open()),
  a: (event) => event.repeat || actions.judge("acknowledged", true),
  c: (event) => event.repeat || actions.judge("confirmed", true),
  f: (event) => event.repeat || actions.judge("false", true),
  "/": () => byId("filters").elements.q.focus(),
  Escape: () => (map.ruler.isOn ? map.ruler.switch(false) : desk.isEditing || (location.hash = "")),
};

addEventListener("keydown", (event) => {
  const typing = event.target.matches("input:not([type=range], [type=radio]), select");
  if (document.querySelector("dialog[open]")) return;
  if (typing && event.key === "Escape") return event.target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key](event);
});
addEventListener("hashchange", () => (queue.show(), detail.open(), desk.open(), inquiry.open()));
addEventListener("saved", refreshAll);
document.addEventListener("visibilitychange", refreshAll);
byId("failure").addEventListener("click", () => banner("failure"));
byId("theme").addEventListener("click", () => {
  root.dataset.theme = localStorage.theme = root.dataset.theme === "dark" ? "light" : "dark";
  map.repaint();
});
byId("menu").addEventListener("click", ({ target }) => (target.ariaExpanded = target.ariaExpanded !== "true"));
byId("operator").value = localStorage.operator ?? "";
byId("operator").addEventListener("input", ({ target }) => (localStorage.operator = target.value));
addEventListener("storage", () => (byId("operator").value = localStorage.operator ?? ""));
root.dataset.signed = session.role;
byId("operator").hidden = Boolean(session.name);
Object.assign(byId("signed"), { hidden: !session.name, textContent: `${session.name}, ${session.role}` });
byId("sign-out").hidden = !session.can_sign_out;
byId("sign-out").addEventListener("click", async () => {
  if (!(await save("session", "DELETE"))) return;
  localStorage.removeItem("operator");
  sessionStorage.clear();
  location.reload();
});
new Worker("static/ticker.js").addEventListener("message", () => (checkConnection(), alarm.tick(), poll()));
detail.open();
desk.open();
inquiry.open();
poll();
