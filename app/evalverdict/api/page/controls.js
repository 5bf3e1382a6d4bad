// The controls over a report. They show what the service really used, which its report states.

import { button, element, show } from "./elements.js";

const form = element("reading");
const fields = form.elements;
const NONE = "(none)";
let reading = null;

function fill(name, value, values, emptyText = null) {
  const named = [...new Set([...values, value])].filter(Boolean).map((each) => new Option(each, each));
  fields[name].replaceChildren(...(emptyText ? [new Option(emptyText, "")] : []), ...named);
  fields[name].value = value ?? "";
}

// The threshold is typed in percent or in points, and sent as a fraction.
const factorOf = (mode) => (mode === "relative" ? 100 : 100 / (reading.used.pass_mark ?? 100));

function fillThreshold(kind, { improvement_threshold: threshold, improvement_mode: mode, pass_mark, scale }) {
  const absolute = scale === "log" ? "logs" : pass_mark ? "points" : "the metric's unit";
  const relative = kind === "battles" ? [] : [new Option("% of the baseline", "relative")];
  fields.improvement_mode.replaceChildren(new Option(absolute, "absolute"), ...relative);
  fields.improvement_mode.value = mode;
  fields.improvement_threshold.value = Number((threshold * factorOf(mode)).toPrecision(12));
}

function shownFields(kind, choices) {
  if (!reading) return [];
  const { used, systems, metrics } = reading;
  const isPair = Boolean(used.verdict);
  const isSuite = kind === "runs" && choices.get("task_column");
  const shown = {
    metric: used.metric,
    direction: used.direction,
    human_column: kind === "scores" && (metrics.length > 1 || choices.get("human_column")),
    baseline_name: systems.length > 1,
    candidate_name: used.baseline_name,
    swap: used.baseline_name && used.candidate_name,
    improvement_threshold: isPair,
    improvement_mode: isPair,
    system_column: kind !== "battles",
    task_column: kind !== "battles",
    cluster_column: kind !== "runs",
    average: kind === "scores",
    aggregate: isSuite,
    references: isSuite,
    paired: isPair && kind !== "battles",
  };
  return Object.keys(shown).filter((name) => shown[name]);
}

// `settings` are a report's, or null while there is none.
export function showControls(kind, settings, choices, takeBack) {
  reading = settings;
  const shown = ["kind", "option", ...shownFields(kind, choices)];
  for (const field of fields) if (field.name) show(field, shown.includes(field.name));
  fields.kind.value = kind;
  if (reading) {
    const { used, systems, metrics, columns } = reading;
    const ranksAll = kind !== "runs" && systems.length > 2;
    fill("metric", used.metric, metrics);
    fill("baseline_name", used.baseline_name, systems, (ranksAll || !used.baseline_name) && NONE);
    fill("candidate_name", used.candidate_name, systems, ranksAll && "(every other system)");
    fill("human_column", choices.get("human_column"), metrics.filter((name) => name !== used.metric), NONE);
    for (const name of ["system_column", "task_column", "cluster_column"]) {
      fill(name, choices.get(name), columns, kind === "runs" && name === "task_column" ? NONE : "(found by its name)");
    }
    for (const name of ["average", "aggregate", "paired"]) fields[name].value = choices.get(name) ?? "";
    fields.direction.value = used.direction;
    if (used.verdict) fillThreshold(kind, used);
  }
  const unseen = choices.all.filter(({ name }) => name === "references" || !shown.includes(name));
  const chips = unseen.map((choice) => {
    const text = `${choice.name}: ${choice.value.length > 60 ? `${choice.value.slice(0, 57)}...` : choice.value}`;
    return button(`${text} ×`, () => takeBack(choice), `Take back ${text}`);
  });
  element("chosen").replaceChildren(...chips);
}

function sides(name, value) {
  const { baseline_name: baseline, candidate_name: candidate } = reading.used;
  const other = name === "baseline_name" ? candidate : baseline;
  if (name === "swap" || (value && value === other)) return { baseline_name: candidate, candidate_name: baseline };
  if (name === "baseline_name" && value) return { baseline_name: value, candidate_name: candidate };
  if (value) return { baseline_name: baseline, candidate_name: value };
  return { [name]: "", candidate_name: "", improvement_threshold: "", improvement_mode: "", paired: "" };
}

function threshold(kind) {
  const { improvement_threshold: size, improvement_mode: mode } = fields;
  const fraction = size.value && String(Number((size.value / factorOf(mode.value)).toPrecision(12)));
  return { improvement_threshold: fraction, improvement_mode: kind === "battles" || !fraction ? "" : mode.value };
}

async function changesFrom(field) {
  const { name, value } = field;
  if (["baseline_name", "candidate_name", "swap"].includes(name)) return sides(name, value);
  if (name.startsWith("improvement_")) return threshold(fields.kind.value);
  // Without the metric, the other column that is left could be taken for it.
  if (name === "human_column") return { metric: reading.used.metric, human_column: value };
  if (name !== "references") return { [name]: value };
  const text = await field.files[0]?.text();
  field.value = "";
  return { references: text };
}

export function onControlsChanged(choose) {
  const changed = async ({ target }) => target.name !== "option" && choose(await changesFrom(target));
  form.addEventListener("change", changed);
  fields.swap.addEventListener("click", changed);
  fields.option.addEventListener("input", () => fields.option.setCustomValidity(""));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!fields.option.value.trim()) return;
    const [, name, value] = fields.option.value.match(/^\s*(?:--)?([\w-]+)\s*=\s*(.*\S)\s*$/) ?? [];
    if (!name) {
      fields.option.setCustomValidity("Write it as name=value, such as alpha=0.01.");
      return fields.option.reportValidity();
    }
    fields.option.value = "";
    choose({ [name.replaceAll("-", "_")]: value });
  });
}

export function startTyping(text) {
  form.querySelector("details").open = true;
  fields.option.value = text;
  fields.option.focus();
}
