// Everything that came from a radio or a user enters the page through `element`, as text.

export const byId = (id) => document.getElementById(id);

const SVG_TAGS = new Set(["svg", "path", "line", "rect", "text"]);
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

export function element(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== undefined) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

export function button(text, onClick, attributes = {}) {
  const node = element("button", { type: "button", ...attributes }, text);
  node.addEventListener("click", onClick);
  return node;
}

// Leaves alone what has not changed, so that a click, a selection or the focus on it is not lost.
export function fill(id, ...children) {
  const [parent, fresh] = [byId(id), element("div", {}, children)];
  const [old, nodes] = [[...parent.childNodes], [...fresh.childNodes]];
  nodes.forEach((node, index) => (old[index] ? old[index].isEqualNode(node) || old[index].replaceWith(node) : parent.append(node)));
  for (const node of old.slice(nodes.length)) node.remove();
}

export function banner(id, ...children) {
  fill(id, children);
  byId(id).hidden = !present(children).length;
}

export function table(title, headings, rows) {
  if (!rows.length) return [];
  const row = (tag, cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  return [element("h3", {}, title), element("table", {}, headings && row("th", headings), rows.map((cells) => row("td", cells)))];
}

export const note = (...parts) => element("p", {}, element("small", {}, parts));
export const line = (...parts) => element("div", { class: "line" }, parts);
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
export const query = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));
export const operator = () => byId("operator").value.trim() || null;

// What the address's fragment selects: #alert/EPISODE, or #vessel/MMSI with a period and another vessel if need be.
export function selection() {
  const [, what, key, rest] = location.hash.match(/^#(alert|vessel)\/(\w+)(?:\?(.*))?$/) ?? [];
  return { what, key, ...Object.fromEntries([...new URLSearchParams(rest)].filter(([name]) => ["hours", "since", "until", "with", "at"].includes(name))) };
}
