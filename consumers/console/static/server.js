// Asks the server, and makes sure that a failure shows.
import { banner, byId } from "./page.js";
import { exactClock } from "./words.js";

const PATIENCE_MS = 6000;
const troubles = new Map();
let asking = null;

class Refusal extends Error {
  constructor(status, detail) {
    super(typeof detail === "string" ? detail.replace(/\.$/, "") : `the server answered ${status}`);
    this.status = status;
  }
}

// A header holds bytes, so the token goes as UTF-8.
const asHeader = (text) => String.fromCharCode(...new TextEncoder().encode(text));

async function signIn() {
  const dialog = byId("login");
  const { token } = dialog.querySelector("form").elements;
  for (;;) {
    dialog.showModal();
    await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
    const ask = async () => fetch("api/session", { headers: { Authorization: `Bearer ${asHeader(token.value)}` }, signal: AbortSignal.timeout(PATIENCE_MS) });
    const response = await ask().catch(() => null);
    Object.assign(token, { value: "", placeholder: response?.ok ? "" : response ? "That token was wrong" : "The console did not answer" });
    if (response?.ok) return;
  }
}

// A GET gives null for something that is not there.
export async function api(path, method = "GET", body = undefined) {
  const headers = body ? { "Content-Type": "application/json" } : {};
  const response = await fetch(`api/${path}`, { method, headers, body: body && JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => {
    throw new Error("the server does not answer");
  });
  if (response.status === 401) asking ??= signIn().finally(() => (asking = null));
  if (response.status === 204 || (response.status === 404 && method === "GET")) return null;
  if (!response.ok) throw new Refusal(response.status, (await response.json().catch(() => null))?.detail);
  return response.json();
}

// An operator must never think that a change was saved when it was not.
export async function save(path, method, body) {
  const failure = await api(path, method, body).then(() => null, (error) => `That was not saved: ${error.message}.`);
  banner("failure", failure);
  dispatchEvent(new Event("saved"));
  return !failure;
}

// Tells that a part of the page is out of date or, with no reason, that it no longer is.
export function trouble(part, reason) {
  if (!reason && !troubles.delete(part)) return;
  if (reason) troubles.set(part, { reason, since: troubles.get(part)?.since ?? Date.now() });
  const told = [...troubles].map(([name, each]) => `${name} could not be refreshed since ${exactClock(each.since)} UTC: ${each.reason}. `);
  banner("stale", told, told.length > 0 && "Trying again…");
}

// Runs a refresh one at a time, and once more if it was asked for meanwhile. The next tick retries a failure.
export function refresher(part, refresh) {
  let running = null;
  let again = false;
  return () => {
    again = true;
    running ??= (async () => {
      while (again) {
        again = false;
        trouble(part, await refresh().then(() => null, (error) => error.message));
      }
      running = null;
    })();
    return running;
  };
}
