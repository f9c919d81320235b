// Everything that came from a radio or a user enters the page through `element`, as text.

export const byId = (id) => document.getElementById(id);

const SVG_TAGS = new Set(["svg", "path", "line", "rect", "text"]);

export function element(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
export const seconds = (time) => Date.parse(time) / 1000;
export const kindName = (kind) => kind[0].toUpperCase() + kind.slice(1).replaceAll("-", " ");

export function clock(time, withDay = true) {
  const day = new Date(time).toLocaleDateString("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });
  return `${withDay ? `${day} ` : ""}${new Date(time).toISOString().slice(11, 16)}`;
}

export function span(total) {
  if (total < 90) return `${Math.max(0, Math.round(total))} s`;
  if (total < 5400) return `${Math.round(total / 60)} min`;
  return total < 172800 ? `${Math.round(total / 3600)} h` : `${Math.round(total / 86400)} days`;
}

// Gives null for something that is not there.
export async function api(path, method = "GET", body = undefined) {
  const headers = body ? { "Content-Type": "application/json" } : {};
  const response = await fetch(`api/${path}`, { method, headers, body: body && JSON.stringify(body) });
  if (response.status === 404 || response.status === 204) return null;
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.json();
}

// An operator must never think that a change was saved when it was not.
export async function save(path, method, body) {
  try {
    await api(path, method, body);
    byId("failure").hidden = true;
    return true;
  } catch (error) {
    Object.assign(byId("failure"), { hidden: false, textContent: `That was not saved: ${error.message}.` });
    return false;
  }
}

// Runs a refresh one at a time, and once more if it was asked for meanwhile. The banner tells of failures.
export function coalesced(refresh) {
  let running = null;
  let again = false;
  return () => {
    again = true;
    running ??= (async () => {
      while (again) {
        again = false;
        await refresh().catch(console.warn);
      }
      running = null;
    })();
    return running;
  };
}
