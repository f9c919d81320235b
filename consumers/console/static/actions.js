// Verdicts, comments, silences and the watch list. Each acts on what the address selects at that instant.
import { drafts } from "./drafts.js";
import { byId, operator, selection } from "./page.js";
import { remove, save } from "./server.js";
import { isBeacon } from "./words.js";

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
  #last = Promise.resolve();
  #given = null; // the verdict that this page has just given, until the alert is read again

  constructor(queue, { role, excusable }) {
    Object.assign(this, { queue, excusable, mayAct: role !== "viewer" });
    const { silence, quiet, comment } = this.#form.elements;
    comment.addEventListener("input", () => this.#alert && drafts.keep(this.#alert.episode, comment.value));
    silence.addEventListener("change", () => (quiet.disabled = !silence.value));
    // Enter in the comment box presses the form's first button, which only adds the comment.
    const others = { remark: () => this.#comment(), reopen: () => this.judge(null), quiet: () => this.#silence(), next: () => queue.step(1) };
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      const { name } = event.submitter;
      name in others ? others[name]() : this.judge(name);
    });
    byId("listing").addEventListener("submit", (event) => (event.preventDefault(), this.#list(event.submitter.name)));
  }

  clear() {
    this.#alert = null;
    for (const form of [this.#form, byId("listing")]) form.reset(), (form.hidden = true);
    this.#form.elements.quiet.disabled = true;
  }

  // Buttons are disabled and never hidden, so that a second click cannot land on another.
  show({ alert, vessel, listed }) {
    const { comment, reopen, acknowledged, confirmed, false: wrong } = this.#form.elements;
    if (alert && !this.#alert) comment.value = drafts.of(alert.episode).text;
    [this.#alert, this.#given, this.#form.hidden] = [alert, null, !alert];
    [reopen.disabled, acknowledged.disabled] = [!alert?.verdict, Boolean(alert?.verdict)];
    for (const verdict of [confirmed, wrong]) verdict.disabled = alert?.verdict === verdict.name;
    const mayBeRoutine = alert?.severity === "warning" && alert.kinds.every((kind) => this.excusable.includes(kind));
    Object.assign(byId("routine-here"), { hidden: !mayBeRoutine, href: `#desk/routine/${alert?.episode}` });
    const listing = byId("listing");
    listing.hidden = !vessel;
    listing.elements.note.disabled = listing.elements.add.disabled = Boolean(listed);
    listing.elements.remove.disabled = !listed;
  }

  // One at a time and in order, so that none is dropped and each knows of the last.
  #inTurn = (act) => (this.#last = this.#last.then(act));

  async #say(episode, path, method, body) {
    const { text, key } = drafts.of(episode);
    const saved = await save(`alerts/${episode}/${path}`, method, { ...body, comment: text.trim() || null, key, operator: operator() });
    if (saved && drafts.of(episode).key === key) {
      drafts.forget(episode);
      if (this.#alert?.episode === episode) this.#form.elements.comment.value = "";
    }
    return saved;
  }

  // The server refuses a verdict on fewer findings than there are, or over one that the officer has not seen.
  judge(verdict, byKey = false) {
    const { key } = selection();
    const shown = this.#alert?.episode === key ? this.#alert : this.queue.find(key);
    if (!shown || !this.mayAct) return;
    this.#inTurn(async () => {
      const seen = this.#given?.episode === key ? this.#given.verdict : shown.verdict;
      const isWeak = byKey || verdict === "acknowledged";
      const over = !isWeak ? [null, seen] : verdict === "acknowledged" ? [null] : [null, "acknowledged"];
      if (!over.includes(seen)) return;
      if (await this.#say(key, "verdict", "PUT", { verdict, findings: shown.findings, over })) this.#given = { episode: key, verdict };
    });
  }

  #comment() {
    const { episode } = this.#alert;
    this.#inTurn(() => drafts.of(episode).text.trim() && this.#say(episode, "comments", "POST", {}));
  }

  async #silence() {
    const [{ silence, quiet }, alert] = [this.#form.elements, this.#alert];
    const [field, minutes] = silence.value.split(" ");
    const isDistress = alert.kind === "distress" || (field !== "kind" && isBeacon(alert.mmsi));
    const whose = field === "kind" ? "any distress beacon or MAYDAY" : isBeacon(alert.mmsi) ? "this distress beacon" : "this vessel's distress";
    if (isDistress && !(await confirmed(`For ${minutes / 60} h, no alert of ${whose} will sound, show in the queue or be sent on.`))) return;
    const critical = alert.severity !== "critical" ? false : null;
    const body = { [field]: alert[field], minutes: Number(minutes), critical, operator: operator() };
    if (await this.#inTurn(() => save("silences", "POST", body))) [silence.value, quiet.disabled] = ["", true];
  }

  #list(action) {
    const [path, { note }] = [`watch-list/${selection().key}`, byId("listing").elements];
    this.#inTurn(() => (action === "remove" ? remove(path) : save(path, "PUT", { note: note.value, operator: operator() })));
  }
}
