// The panel of orders: #desk/LIST, or an editor at #desk/routine/EPISODE or #desk/rule/ID. And routines offered unasked.
import { LISTS, offerText } from "./desk_lists.js";
import { button, byId, colour, element, fill } from "./page.js";
import { RoutineEditor } from "./routine_editor.js";
import { RuleEditor } from "./rule_editor.js";
import { api, refresher, save } from "./server.js";
import { Sketch, layerOf } from "./sketch.js";

const MOST_OFFERS = 3;

const address = () => location.hash.match(/^#desk\/(\w+)(?:\/(\w+))?$/)?.slice(1) ?? [];

export class Desk {
  #drawn = null;

  constructor(map, { role }) {
    Object.assign(this, { map, role, sketch: new Sketch(map) });
    this.editors = { routine: new RoutineEditor(this.sketch), rule: new RuleEditor(this.sketch) };
    for (const pen of document.querySelectorAll("[data-draw]")) pen.addEventListener("click", () => this.sketch.draw(pen.dataset.draw));
    byId("account").addEventListener("submit", (event) => (event.preventDefault(), this.#putAccount(event.target, event.submitter.name)));
  }

  get isEditing() {
    return Object.values(this.editors).some(({ form }) => !form.hidden);
  }

  async #putAccount(form, kind) {
    const { name, role, password } = form.elements;
    const made = await save(`accounts/${encodeURIComponent(name.value.trim())}`, "PUT", { kind, role: role.value, password: (kind === "user" && password.value) || null });
    if (made) form.reset();
    fill("new-token", made.token && ["Copy the token now, as it is not shown again: ", element("code", {}, made.token)]);
  }

  async open() {
    const [{ hash }, [page, key]] = [location, address()];
    const editor = this.role !== "viewer" && Object.hasOwn(this.editors, page ?? "") && this.editors[page];
    for (const { form } of Object.values(this.editors)) form.hidden = true;
    for (const tab of byId("desk-tabs").children) tab.ariaCurrent = Boolean(page) && tab.hash.startsWith(`#desk/${page}`);
    [byId("desk").hidden, byId("account").hidden, this.#drawn] = [!page, page !== "accounts" || this.role !== "admin", null];
    this.sketch.close();
    fill("desk-list");
    fill("new-token");
    if (!editor) return this.refresh();
    const loaded = await editor.load(key).catch((error) => ({ error }));
    if (hash !== location.hash) return;
    if (loaded.error) return fill("desk-list", element("p", { class: "tag critical" }, `${loaded.error.message}.`));
    editor.form.hidden = false;
    editor.show(loaded);
  }

  #draw(shapes = []) {
    const ids = shapes.map(({ id }) => id).join();
    if (ids === this.#drawn) return;
    this.#drawn = ids;
    this.sketch.extras.clearLayers();
    for (const shape of shapes) {
      const layer = layerOf(shape, { color: colour("good"), weight: 1.5, dashArray: "4 4", className: "routine" });
      layer.bindTooltip(element("span", {}, shape.properties.name)).addTo(this.sketch.extras);
    }
  }

  // One that is put off comes back when another alert there is marked false.
  async #offer() {
    const putOff = () => JSON.parse(localStorage.putOff ?? "[]");
    const offers = (await api("routines/proposed")).filter(({ episodes }) => !episodes.every((episode) => putOff().includes(episode)));
    const row = (offer) => element(
      "li",
      { "data-id": offer.episodes.join() },
      offerText(offer),
      element("a", { href: `#desk/routine/${offer.episodes[0]}`, class: "button" }, "Routine…"),
      button("Not now", () => ((localStorage.putOff = JSON.stringify([...putOff(), ...offer.episodes].slice(-1000))), this.refresh())),
    );
    fill("offers", offers.slice(0, MOST_OFFERS).map(row));
  }

  refresh = refresher("The orders", async () => {
    const [{ hash }, [page]] = [location, address()];
    if (Object.hasOwn(LISTS, page ?? "") && (page !== "accounts" || this.role === "admin")) {
      const { content, shapes } = await LISTS[page](this.map.fromFiles);
      if (hash === location.hash) fill("desk-list", content), this.#draw(shapes);
    }
    if (this.role !== "viewer") await this.#offer();
  });
}
