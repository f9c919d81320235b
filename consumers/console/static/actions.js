// Verdicts, comments, silences and the watch list. Each acts on what the address selects at that instant.
import { byId, operator, selection } from "./page.js";
import { save } from "./server.js";
import { isBeacon } from "./words.js";

const VERDICTS = ["confirmed", "false"];

async function confirmed(question) {
  const dialog = byId("sure");
  dialog.querySelector("p").textContent = question;
  dialog.returnValue = "no";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return dialog.returnValue === "yes";
}

export class Actions {
  #form = byId("actions");
  #alert = null;
  #busy = new Set();

  constructor(queue) {
    this.queue = queue;
    const { silence, quiet } = this.#form.elements;
    silence.addEventListener("change", () => (quiet.hidden = !silence.value));
    // Enter in the comment box presses the form's first button, which only adds the comment.
    const others = { remark: () => this.#comment(), reopen: () => this.judge(null), quiet: () => this.#silence(), next: () => queue.step(1) };
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      const { name } = event.submitter;
      name in others ? others[name]() : this.judge(name);
    });
    byId("listing").addEventListener("submit", (event) => (event.preventDefault(), this.#list(event.target)));
    // The buttons change with the first click of a double one, and the second would land on another.
    for (const form of [this.#form, byId("listing")]) form.addEventListener("click", (event) => event.detail > 1 && event.target.name !== "next" && event.preventDefault());
  }

  clear() {
    this.#alert = null;
    for (const form of [this.#form, byId("listing")]) form.reset(), (form.hidden = true);
    this.#form.elements.quiet.hidden = true;
  }

  show({ alert, vessel, listed }) {
    this.#alert = alert;
    this.#form.hidden = !alert;
    this.#form.elements.reopen.hidden = !alert?.verdict;
    for (const verdict of VERDICTS) this.#form.elements[verdict].hidden = alert?.verdict === verdict;
    this.#form.elements.acknowledged.hidden = Boolean(alert?.verdict);
    const listing = byId("listing");
    listing.hidden = !vessel;
    listing.elements.note.hidden = listing.elements.add.hidden = Boolean(listed);
    listing.elements.remove.hidden = !listed;
  }

  async #once(path, method, body) {
    if (this.#busy.has(path)) return false;
    this.#busy.add(path);
    return save(path, method, body).finally(() => this.#busy.delete(path));
  }

  async #say(path, method, body) {
    const { what, key } = selection();
    const box = this.#form.elements.comment;
    if (what !== "alert") return;
    const comment = (this.#alert?.episode === key && box.value.trim()) || null;
    const saved = await this.#once(`alerts/${key}/${path}`, method, { ...body, comment, operator: operator() });
    if (saved && comment === box.value.trim()) box.value = "";
  }

  // The key never replaces a verdict, and the server refuses one on fewer findings than there are.
  judge(verdict, onlyIfWaiting = false) {
    const { key } = selection();
    const shown = this.#alert?.episode === key ? this.#alert : this.queue.find(key);
    if (shown && !(onlyIfWaiting && shown.verdict)) return this.#say("verdict", "PUT", { verdict, findings: shown.findings });
  }

  #comment() {
    if (this.#form.elements.comment.value.trim()) this.#say("comments", "POST", {});
  }

  async #silence() {
    const [{ silence, quiet }, alert] = [this.#form.elements, this.#alert];
    const [field, minutes] = silence.value.split(" ");
    const isDistress = field === "kind" ? alert.kind === "distress" : isBeacon(alert.mmsi);
    const whose = field === "kind" ? "any distress beacon" : "this distress beacon";
    if (isDistress && !(await confirmed(`For ${minutes / 60} h, no alert of ${whose} will sound, show in the queue or be sent on.`))) return;
    const body = { [field]: alert[field], minutes: Number(minutes), operator: operator() };
    if (await this.#once("silences", "POST", body)) [silence.value, quiet.hidden] = ["", true];
  }

  async #list(form) {
    const path = `watch-list/${selection().key}`;
    await (form.elements.add.hidden ? this.#once(path, "DELETE") : this.#once(path, "PUT", { note: form.elements.note.value, operator: operator() }));
  }
}
