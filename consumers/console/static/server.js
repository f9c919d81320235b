// Asks the server, and makes sure that a failure shows.
import { banner, byId, operator, query } from "./page.js";
import { exactClock } from "./words.js";

const PATIENCE_MS = 6000;
const troubles = new Map();
let asking = null;
let hasSession = false;
let signIns = 0;

const faultText = ({ loc, msg }) => `${loc.at(-1)}: ${msg}`;

class Refusal extends Error {
  constructor(status, detail) {
    super(typeof detail === "string" ? detail.replace(/\.$/, "") : (detail?.map?.(faultText).join("; ") ?? `the server answered ${status}`));
    this.status = status;
  }
}

const request = (path, method, body, patience = PATIENCE_MS) =>
  fetch(`api/${path}`, { method, headers: body ? { "Content-Type": "application/json" } : {}, body: body && JSON.stringify(body), signal: AbortSignal.timeout(patience) });

async function signIn(ways = []) {
  // Nothing that the last session showed may stay on the screen.
  if (hasSession) return location.reload();
  const dialog = byId("login");
  const { name, password } = dialog.querySelector("form").elements;
  const hasAccounts = ways.includes("password");
  name.parentElement.hidden = !hasAccounts;
  password.previousElementSibling.textContent = !hasAccounts ? "This console needs its token" : ways.includes("token") ? "Password, or with no name the token" : "Password";
  for (;;) {
    dialog.showModal();
    await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
    const [given, refusal] = [{ name: name.value, password: password.value }, dialog.querySelector("[role=alert]")];
    password.value = refusal.textContent = "";
    if (!given.password) continue;
    const response = await request("session", "POST", given).catch(() => null);
    if (response?.ok) return signIns++;
    refusal.textContent = (await response?.json().catch(() => null))?.detail ?? "The console did not answer.";
  }
}

// A GET gives null for something that is not there.
export async function api(path, method = "GET", body = undefined, patience = PATIENCE_MS) {
  const signInsBefore = signIns;
  const response = await request(path, method, body, patience).catch(() => {
    throw new Error("the server does not answer");
  });
  if (response.status === 204 || (response.status === 404 && method === "GET")) return null;
  if (response.ok) return (hasSession = true), response.json();
  const refusal = await response.json().catch(() => null);
  // A refusal of what was asked before signing in says nothing of the new session.
  if (response.status === 401 && signIns === signInsBefore) asking ??= signIn(refusal?.sign_in).finally(() => (asking = null));
  throw new Refusal(response.status, refusal?.detail);
}

// An operator must never think that a change was saved when it was not. Gives the answer, or true; false if it failed.
export async function save(path, method, body) {
  const [answer, failure] = await api(path, method, body).then((answer) => [answer ?? true], (error) => [false, `That was not saved: ${error.message}.`]);
  banner("failure", failure);
  dispatchEvent(new Event("saved"));
  return answer;
}

export const remove = (path) => save(`${path}?${query({ operator: operator() })}`, "DELETE");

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
