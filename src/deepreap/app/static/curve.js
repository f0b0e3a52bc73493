// The learning curve, as SVG.

import { shape } from "./dom.js";

const [WIDTH, HEIGHT] = [480, 270];
const MARGIN = { left: 56, right: 20, top: 12, bottom: 46 };

export function drawCurve(points) {
  const lowest = Math.floor(Math.min(...points.map((point) => point.low)) * 10);
  const highest = Math.max(lowest + 1, Math.ceil(Math.max(...points.map((point) => point.high)) * 10));
  const most = points.at(-1).labels;
  const bottom = HEIGHT - MARGIN.bottom;
  const x = (labels) => MARGIN.left + (labels / most) * (WIDTH - MARGIN.left - MARGIN.right);
  const y = (auroc) => bottom - ((10 * auroc - lowest) / (highest - lowest)) * (bottom - MARGIN.top);
  const path = (name) => points.map((point) => `${x(point.labels)},${y(point[name])}`);
  const label = (across, down, text, more) => shape("text", { x: across, y: down, "text-anchor": "middle", ...more }, text);

  const tenths = Array.from({ length: highest - lowest + 1 }, (_, step) => (lowest + step) / 10);
  const inWords = points.map((point) => `${point.auroc.toFixed(2)} from ${point.labels} labels`).join(", ");
  return shape(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `Macro AUROC: ${inWords}` },
    ...tenths.flatMap((level) => [
      shape("line", { class: "grid", x1: x(0), x2: x(most), y1: y(level), y2: y(level) }),
      label(MARGIN.left - 18, y(level) + 4, level.toFixed(1)),
    ]),
    shape("polygon", { class: "band", points: [...path("high"), ...path("low").reverse()].join(" ") }),
    shape("polyline", { class: "line", points: path("auroc").join(" ") }),
    ...points.flatMap((point) => [
      shape("circle", { cx: x(point.labels), cy: y(point.auroc), r: 4 }),
      label(x(point.labels), bottom + 18, point.labels),
    ]),
    label(x(most / 2), HEIGHT - 6, "Training labels"),
    label(-bottom / 2, 12, "Macro AUROC", { transform: "rotate(-90)" }),
  );
}
