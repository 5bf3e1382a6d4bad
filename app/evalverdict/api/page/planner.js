// The sample-size planner. Every point of its curve is an answer of the plans routes.

import { jsonCall, Panel, send } from "./service.js";

const panel = new Panel("planner");
const form = document.getElementById("plan");
const svg = document.getElementById("curve");
const DESIGNS = {
  paired: { field: "discordance", label: "Share of disagreements", usual: 0.2, unit: "items" },
  unpaired: { field: "baseline_rate", label: "Baseline accuracy", usual: 0.7, unit: "items in each group" },
  means: { field: "standard_deviation", label: "SD of the differences", usual: 0.06, unit: "pairs" },
};
const POINTS = 20;
const count = (n) => n.toLocaleString("en");

function mark(tag, attributes, text = "") {
  const made = document.createElementNS(svg.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  svg.append(made);
}

function draw(points, plan, unit) {
  const most = points.at(-1).n;
  const x = (n) => `${12 + (82 * n) / most}%`;
  const y = (power) => 210 - 190 * power;
  svg.setAttribute("height", 252);
  mark("text", { x: 0, y: 10 }, "power");
  mark("text", { x: "53%", y: 248, "text-anchor": "middle" }, unit);
  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    const n = Math.round(share * most);
    mark("line", { class: "rule", x1: x(0), x2: x(most), y1: y(share), y2: y(share) });
    mark("text", { x: "11%", y: y(share) + 4, "text-anchor": "end" }, `${100 * share}%`);
    mark("text", { x: x(n), y: 228, "text-anchor": "middle" }, count(n));
  }
  points.slice(1).forEach((point, index) => {
    const last = points[index];
    mark("line", { class: "curve", x1: x(last.n), x2: x(point.n), y1: y(last.power), y2: y(point.power) });
  });
  mark("line", { class: "target", x1: x(plan.n), x2: x(plan.n), y1: y(0), y2: y(plan.power) });
  mark("line", { class: "target", x1: x(0), x2: x(plan.n), y1: y(plan.power), y2: y(plan.power) });
  mark("circle", { class: "point", cx: x(plan.n), cy: y(plan.power), r: 5 });
}

function showDesign() {
  const { label, usual } = DESIGNS[form.elements.design.value];
  document.getElementById("spread-label").textContent = label;
  form.elements.spread.value = usual;
}

form.elements.design.addEventListener("change", showDesign);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const { design, spread, difference, power, alpha } = Object.fromEntries(new FormData(form));
  const { field, unit } = DESIGNS[design];
  const route = `v1/plans/${design}`;
  const request = { [field]: Number(spread), difference: Number(difference), power: Number(power), alpha: Number(alpha) };
  svg.replaceChildren();
  svg.setAttribute("height", 0);
  panel.showCurl(jsonCall(route, request));
  panel.run(async (signal) => {
    const plan = await send(jsonCall(route, request), signal);
    const sizes = Array.from({ length: POINTS }, (_, index) => Math.round((2 * plan.n * (index + 1)) / POINTS));
    const points = [];
    for (const n of new Set(sizes.map((size) => Math.min(Math.max(size, 2), 1e9)))) {
      points.push(await send(jsonCall(route, { ...request, n }), signal));
    }
    draw(points, plan, unit);
    const reached = `${count(plan.n)} ${unit} give ${(100 * plan.power).toFixed(1)}% power`;
    const warnings = plan.warnings.map(({ message }) => message);
    panel.say([`${reached}. The textbook formula says ${count(plan.n_formula)}.`, ...warnings].join(" "));
  });
});
showDesign();
