import { byId, clock, element, save, span } from "./page.js";

const SILENT_S = 120;
const LOST_MS = 7000;
let watchdog;

function feedItem(feed, now) {
  if (feed.ended) return ["info", `${feed.name}: ended`];
  if (!feed.heard) return ["critical", `${feed.name}: nothing heard yet`];
  const quiet = now - feed.heard;
  if (quiet > SILENT_S) return ["critical", `${feed.name}: silent for ${span(quiet)}`];
  if (feed.misplacing) return ["warning", `${feed.name}: a receiver misplaces ships`];
  const error = feed.clock_error_s;
  if (!error) return ["good", `${feed.name}: alive`];
  return ["warning", `${feed.name}: a clock is ${span(Math.abs(error))} ${error > 0 ? "ahead" : "behind"}, and corrected`];
}

function outputItems({ name, failing, waiting, refused, can_resend }) {
  const again = element("button", { type: "button" }, "Send again");
  again.addEventListener("click", () => save("refused/send", "POST"));
  return [
    failing && ["critical", `${name}: failing${waiting ? `, ${waiting} waiting` : ""}`],
    refused && ["critical", [`${name}: ${refused} set aside `, can_resend && again]],
  ];
}

function modelItem({ model, learning, now }) {
  if (!model) return [null, `Starter model${learning ? `. ${learning}` : ""}`];
  if (model.drifted) return ["warning", "The model no longer fits"];
  return ["good", `Model ${span(now - model.created)} old${learning ? `. ${learning}` : ""}`];
}

export function showConnection(connected) {
  byId("offline").hidden = connected;
  document.body.classList.toggle("offline", !connected);
  clearTimeout(watchdog);
  if (connected) watchdog = setTimeout(() => showConnection(false), LOST_MS);
}

export function showStatus(status) {
  showConnection(true);
  const items = [
    status.trouble && ["critical", status.trouble],
    ...(status.feeds.length ? status.feeds.map((feed) => feedItem(feed, status.now)) : [["critical", "No feed"]]),
    modelItem(status),
    ...status.outputs.flatMap(outputItems),
    status.lag && [null, `Lag ${status.lag}`],
    status.clock && [null, `Latest report ${clock(status.clock)} UTC`],
  ];
  byId("status").replaceChildren(...items.filter(Boolean).map(([tone, text]) => element("li", { class: tone }, text)));
}
