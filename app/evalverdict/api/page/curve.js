// The planner's chart of power against sample size.

import { element } from "./elements.js";

const svg = element("curve");

function mark(tag, attributes, text = "") {
  const made = document.createElementNS(svg.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  svg.append(made);
}

export function hideCurve() {
  svg.replaceChildren();
  svg.setAttribute("height", 0);
}

export function drawCurve(points, plan, unit) {
  const most = Math.max(points.at(-1).n, plan.n);
  const x = (n) => `${12 + (82 * n) / most}%`;
  const y = (power) => 210 - 190 * power;
  svg.setAttribute("height", 252);
  mark("text", { x: 0, y: 10 }, "chance of finding it");
  mark("text", { x: "53%", y: 248, "text-anchor": "middle" }, unit);
  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    const n = Math.round(share * most);
    mark("line", { class: "rule", x1: x(0), x2: x(most), y1: y(share), y2: y(share) });
    mark("text", { x: "11%", y: y(share) + 4, "text-anchor": "end" }, `${100 * share}%`);
    mark("text", { x: x(n), y: 228, "text-anchor": "middle" }, n.toLocaleString("en"));
  }
  points.slice(1).forEach((point, index) => {
    const last = points[index];
    mark("line", { class: "curve", x1: x(last.n), x2: x(point.n), y1: y(last.power), y2: y(point.power) });
  });
  mark("line", { class: "target", x1: x(plan.n), x2: x(plan.n), y1: y(0), y2: y(plan.power) });
  mark("line", { class: "target", x1: x(0), x2: x(plan.n), y1: y(plan.power), y2: y(plan.power) });
  mark("circle", { class: "point", cx: x(plan.n), cy: y(plan.power), r: 5 });
}
