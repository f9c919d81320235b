// A track's speed and scores over time. Each chart gives its value under the pointer.
import { byId, element, line } from "./page.js";
import { clock, seconds } from "./words.js";

const [WIDTH, HEIGHT, TOP] = [360, 66, 22];
const GAP_S = 900;
const [TIME, SPEED, SCORE] = [0, 3, 4];
const MEASURES = {
  speed: { column: SPEED, title: "Speed", unit: " kn", least: 5 },
  score: { column: SCORE, title: "Score (alert at 1)", unit: "", least: 1 },
};
const drawn = new Map();

const closest = (points, time) => points.reduce((best, point) => (Math.abs(point[TIME] - time) < Math.abs(best[TIME] - time) ? point : best));
const reading = ({ title, column, unit }, point) => `${title}: ${point[column].toFixed(1)}${unit} at ${clock(point[TIME] * 1000)}`;

function chart(name, track, found) {
  const measure = MEASURES[name];
  const points = track.points.filter((point) => point[measure.column] !== null);
  if (points.length < 2) return null;
  const [start, end] = [track.points[0][TIME], track.points.at(-1)[TIME]];
  drawn.set(name, { points, start, end });
  const top = Math.max(measure.least, ...points.map((point) => point[measure.column]));
  const x = (time) => (((time - start) / (end - start || 1)) * WIDTH).toFixed(1);
  const y = (value) => (HEIGHT - 2 - (value / top) * (HEIGHT - TOP)).toFixed(1);
  const joined = (index) => index && points[index][TIME] - points[index - 1][TIME] < GAP_S * (track.every ?? 1);
  const path = points.map((point, index) => `${joined(index) ? "L" : "M"}${x(point[TIME])},${y(point[measure.column])}`);
  return element(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": measure.title, "data-measure": name },
    (track.anomalous_segments ?? []).map(([from, to]) => element("rect", { x: x(seconds(from)), width: x(seconds(to)) - x(seconds(from)), height: HEIGHT })),
    found && element("line", { x1: x(found), x2: x(found), y1: TOP - 4, y2: HEIGHT }),
    element("line", { class: "cursor", x1: -9, x2: -9, y1: TOP - 4, y2: HEIGHT }),
    element("path", { d: path.join("") }),
    element("text", { x: 5, y: 12, class: "reading" }, reading(measure, closest(points, found || end))),
    element("text", { x: WIDTH - 5, y: 12, "text-anchor": "end" }, `0 to ${top.toFixed(1)}`),
  );
}

export function charts(title, names, track, found = null) {
  if (track.points.length < 2) return [];
  const ends = [track.points[0], track.points.at(-1)].map((point) => element("small", {}, clock(point[TIME] * 1000)));
  const key = [found && "Dashed: the finding.", track.anomalous_segments?.length && "Violet: an odd segment."].filter(Boolean).join(" ");
  const shown = names.map((name) => chart(name, track, found)).filter(Boolean);
  return shown.length ? [title && element("h3", {}, title), shown, line(ends), element("small", {}, key)] : [];
}

byId("detail").addEventListener("pointermove", ({ target, clientX }) => {
  const svg = target.closest("svg.chart");
  if (!svg) return;
  const [{ points, start, end }, box] = [drawn.get(svg.dataset.measure), svg.getBoundingClientRect()];
  const point = closest(points, start + ((clientX - box.left) / box.width) * (end - start));
  svg.querySelector(".reading").textContent = reading(MEASURES[svg.dataset.measure], point);
  for (const end_ of ["x1", "x2"]) svg.querySelector(".cursor").setAttribute(end_, ((point[TIME] - start) / (end - start || 1)) * WIDTH);
});
