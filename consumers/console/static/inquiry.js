// The panel of questions: #ask/QUESTION, with its place and period, so that an answer has a link and Back returns to it.
import { ANSWERS, PATIENCE_MS } from "./answers.js";
import { byId, colour, element, fill, note, query } from "./page.js";
import { api } from "./server.js";
import { isoTime, seconds } from "./words.js";

const USUAL_RADIUS_M = 926;
const DAY_S = 86400;

function address() {
  const [, question, rest] = location.hash.match(/^#ask\/(presence|detections|inspect)(?:\?(.*))?$/) ?? [];
  return { ...Object.fromEntries(new URLSearchParams(rest)), question };
}

function shapeOf({ lat, lon, radius_m: radius, area }) {
  try {
    return area ? { geometry: JSON.parse(area), properties: {} } : lat && { geometry: { type: "Point", coordinates: [Number(lon), Number(lat)] }, properties: { radius } };
  } catch {
    return null; // the server says what is wrong with it
  }
}

const refusal = (error) => element("p", { class: "tag critical" }, `${error.message}.`);

export class Inquiry {
  #fields = byId("question").elements;
  #isDrawing = false;
  #shown = null;

  constructor(map, sketch, now) {
    Object.assign(this, { map, sketch, now, marks: L.featureGroup().addTo(map.map) });
    byId("question").addEventListener("submit", (event) => event.preventDefault());
    byId("question").addEventListener("change", () => this.#ask());
    this.#fields.area.addEventListener("click", () => ((this.#isDrawing = true), sketch.open(null, () => this.#sketched()), sketch.draw("area")));
    this.#fields.spot.addEventListener("click", () => ((this.#isDrawing = false), this.#ask({ area: null }), this.open()));
    map.map.on("click", ({ latlng }) => this.#pick(latlng.wrap()));
    byId("upload").addEventListener("submit", (event) => (event.preventDefault(), this.#upload(event.target)));
  }

  #ask(place = {}) {
    const { question, ...asked } = address();
    const { since, until, radius } = this.#fields;
    const values = { ...asked, radius_m: Math.round(radius.value * 1852), ...place, since: since.value, until: until.value };
    location.replace(`#ask/${question}?${query(values.lat ? values : { ...values, radius_m: null })}`);
  }

  #pick({ lat, lng }) {
    const { question, area } = address();
    if (question === "presence" && !area && !this.#isDrawing && !this.map.ruler.isOn) this.#ask({ lat: lat.toFixed(5), lon: lng.toFixed(5) });
  }

  #sketched() {
    const { geometry, radius } = this.sketch;
    const [lon, lat] = geometry.coordinates.map(String);
    this.#ask(radius ? { lat, lon, radius_m: radius } : { lat: null, lon: null, area: JSON.stringify(geometry) });
  }

  async #upload(form) {
    const [table, footprint] = ["table", "footprint"].map((name) => form.elements[name].files[0]);
    try {
      const outline = footprint && (await new Response(footprint).json().catch(() => Promise.reject(new Error("The footprint is not GeoJSON"))));
      const times = (await api("detections", "POST", { csv: await table.text(), footprint: outline }, PATIENCE_MS)).map(({ time }) => time).sort();
      form.reset();
      if (times.length) [this.#fields.since.value, this.#fields.until.value] = [times[0], times.at(-1)].map((time) => time.slice(0, 16));
      this.#ask();
      this.open();
    } catch (error) {
      fill("answer", refusal(error));
    }
  }

  #draw(marks) {
    this.marks.clearLayers();
    for (const { lat, lon, tone, name, text, href } of marks) {
      const marker = L.circleMarker([lat, lon], { color: colour(tone), radius: name === "dark" ? 7 : 4, weight: 2, className: name, bubblingMouseEvents: false });
      marker.bindTooltip(element("span", {}, text)).on("click", () => href && (location.hash = href)).addTo(this.marks);
    }
  }

  async open() {
    const [{ hash }, asked] = [location, address()];
    const [{ question }, isNew] = [asked, asked.question !== this.#shown];
    [byId("inquiry").hidden, this.#shown] = [!question, question];
    this.#isDrawing &&= !isNew;
    this.#draw([]);
    if (!question) return;
    if (!hash.includes("?")) {
      const last = seconds((await this.now()) ?? new Date().toISOString());
      return location.replace(`${hash}?${query({ since: isoTime(last - DAY_S).slice(0, 16) })}`);
    }
    for (const name of ["since", "until"]) if (this.#fields[name].value !== (asked[name] ?? "")) this.#fields[name].value = asked[name] ?? "";
    this.#fields.radius.value = Number(((asked.radius_m ?? USUAL_RADIUS_M) / 1852).toFixed(3));
    for (const part of document.querySelectorAll("[data-question]")) part.hidden = part.dataset.question !== question;
    for (const tab of byId("questions").children) Object.assign(tab, { ariaCurrent: tab.dataset.asks === question, href: `#ask/${tab.dataset.asks}?${query({ since: asked.since, until: asked.until })}` });
    fill("answer", note("Looking…"));
    const { content, marks = [], framed } = await ANSWERS[question](asked).catch((error) => ({ content: refusal(error) }));
    if (hash !== location.hash) return;
    fill("answer", content);
    this.#draw(marks);
    if (framed && marks.length) this.map.frame(this.marks.getBounds(), [40, 40]);
    if (question !== "presence" || (this.#isDrawing && !asked.area)) return;
    const view = [this.map.map.getCenter(), this.map.map.getZoom()];
    this.sketch.open(shapeOf(asked), () => this.#sketched());
    if (!isNew) this.map.map.setView(...view, { animate: false }); // the map stays under the officer's pointer
  }
}
