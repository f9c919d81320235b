import { Detail } from "./detail.js";
import { SeaMap } from "./map.js";
import { byId } from "./page.js";
import { Queue } from "./queue.js";
import { showConnection, showStatus } from "./status.js";

const RETRY_MS = 1500;
const root = document.documentElement;
root.dataset.theme = localStorage.theme ?? (matchMedia("(prefers-color-scheme: light)").matches ? "light" : "dark");

async function openSession() {
  let response = await fetch("api/session");
  while (response.status === 401) {
    const dialog = byId("login");
    dialog.showModal();
    await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
    const { token } = dialog.querySelector("form").elements;
    response = await fetch("api/session", { headers: { Authorization: `Bearer ${token.value}` } });
    Object.assign(token, { value: "", placeholder: "That token was wrong" });
  }
  return response.json();
}

const session = await openSession();
const map = new SeaMap(session.tile_url);
const queue = new Queue(session.kinds);
const detail = new Detail(map);
let layersOf;

function listen() {
  const events = new EventSource("api/events");
  events.addEventListener("change", () => [queue, detail].forEach((part) => part.refresh()));
  events.addEventListener("status", ({ data }) => {
    const status = JSON.parse(data);
    showStatus(status);
    if (status.layers !== layersOf) map.loadLayers().then(() => (layersOf = status.layers));
    for (const part of [queue, detail, map]) part.refresh();
  });
  events.addEventListener("error", () => {
    showConnection(false);
    events.close();
    setTimeout(() => openSession().catch(console.warn).then(listen), RETRY_MS);
  });
}

const KEYS = {
  j: () => queue.step(1),
  k: () => queue.step(-1),
  a: () => detail.judge("acknowledged"),
  "/": () => byId("filters").elements.q.focus(),
  Escape: () => (location.hash = ""),
};

addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, select");
  if (typing && event.key === "Escape") return event.target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
});
addEventListener("hashchange", () => {
  queue.markSelected();
  detail.refresh();
});
byId("theme").addEventListener("click", () => {
  root.dataset.theme = localStorage.theme = root.dataset.theme === "dark" ? "light" : "dark";
  map.repaint();
});
listen();
