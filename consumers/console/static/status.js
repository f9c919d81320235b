import { banner, button, byId, element, fill } from "./page.js";
import { save } from "./server.js";
import { clock, exactClock, span } from "./words.js";

const LOST_MS = 4000;
const FIRST_WORD_MS = 10_000;
const opened = Date.now();
let answered = opened;

function feedItem(feed, { now, silent_after_s }) {
  if (feed.ended) return ["info", `${feed.name}: ended`];
  if (feed.losing) return ["critical", `${feed.name}: ${Math.round(feed.losing.share * 100)}% of its lines give no fix (${feed.losing.reason})`];
  if (!feed.heard) return ["critical", `${feed.name}: nothing heard yet`];
  const quiet = now - feed.heard;
  if (quiet > silent_after_s) return ["critical", `${feed.name}: silent for ${span(quiet)}`];
  if (feed.misplacing) return ["warning", `${feed.name}: a receiver misplaces ships`];
  const error = feed.clock_error_s;
  if (!error) return ["good", `${feed.name}: alive`];
  return ["warning", `${feed.name}: a clock is ${span(Math.abs(error))} ${error > 0 ? "ahead" : "behind"}, and corrected`];
}

function outputItems({ name, failing, waiting, refused, can_resend }) {
  return [
    failing && ["critical", `${name}: failing${waiting ? `, ${waiting} waiting` : ""}`],
    refused && ["critical", [`${name}: ${refused} set aside `, can_resend && button("Send again", () => save("refused/send", "POST"))]],
  ];
}

function modelItem({ model, learning, now }) {
  if (!model) return [null, `Starter model${learning ? `. ${learning}` : ""}`];
  if (model.drifted) return ["warning", "The model no longer fits"];
  return ["good", `Model ${span(now - model.created)} old${learning ? `. ${learning}` : ""}`];
}

// Called at every tick, whether or not a request has come back.
export function checkConnection(failed = false) {
  const lost = failed || Date.now() - answered > LOST_MS;
  if (!lost) return;
  banner("offline", `Connection lost. What you see is from ${exactClock(answered)} UTC. Trying again…`);
  document.body.classList.add("offline");
}

export function showStatus(status) {
  answered = Date.now();
  byId("offline").hidden = true;
  document.body.classList.remove("offline");
  const feeds = status.feeds.length ? status.feeds.map((feed) => feedItem(feed, status)) : [["critical", "No feed"]];
  const items = [
    status.trouble && ["critical", status.trouble],
    ...feeds,
    modelItem(status),
    ...status.outputs.flatMap(outputItems),
    status.lag && [null, `Lag ${status.lag}`],
    status.clock && [null, `Latest report ${clock(status.clock)} UTC`],
  ];
  fill("status", items.filter(Boolean).map(([tone, text]) => element("li", { class: tone }, text)));
  const starting = !status.feeds.some((feed) => feed.heard || feed.losing) && answered - opened < FIRST_WORD_MS;
  const dead = [status.trouble, ...(starting ? [] : feeds).filter(([tone]) => tone === "critical").map(([, text]) => text)].filter(Boolean);
  banner("dead", dead.length > 0 && `${dead.join(". ")}. Vessels and alerts may be missing.`);
}
