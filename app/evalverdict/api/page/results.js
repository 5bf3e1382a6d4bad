// Files or a simulated example in, the service's own HTML report out.

import { NOT_RESULTS, SUFFIXES } from "./formats.js";
import { formCall, jsonCall, Panel, Problem, send } from "./service.js";

const element = (id) => document.getElementById(id);
const panel = new Panel("results");
const [drop, reading, frame, download] = ["drop", "reading", "report", "download"].map(element);
const REPEATABLE = ["where", "guardrails"];
// The runs route lists the systems when it is given a name that none of them has.
const UNKNOWN_BASELINE = "(not chosen)";

let files = [];
let options = [];

function button(text, action) {
  const made = Object.assign(document.createElement("button"), { type: "button", textContent: text });
  made.addEventListener("click", action);
  return made;
}

function clear() {
  frame.hidden = download.hidden = panel.curl.hidden = true;
  element("choices").replaceChildren();
}

async function showReport(call, signal, note) {
  const html = await send(call, signal);
  frame.srcdoc = html;
  URL.revokeObjectURL(download.href);
  download.href = URL.createObjectURL(new Blob([html], { type: "text/html" }));
  frame.hidden = download.hidden = false;
  panel.say(note);
  panel.showCurl(call);
}

function choose(name, value) {
  if (name === "where" && value.endsWith("=...")) {
    reading.elements.option.value = `where=${value.slice(0, -3)}`;
    return reading.elements.option.focus();
  }
  options = [...options.filter(([other]) => other !== name || REPEATABLE.includes(name)), [name, value]];
  analyse();
}

function offer(choices, action) {
  element("choices").replaceChildren(...choices.map((choice) => button(choice, () => action(choice))));
}

function analyse() {
  clear();
  element("chosen").replaceChildren(
    ...options.map((option) =>
      button(`${option.join("=")} ×`, () => {
        options = options.filter((other) => other !== option);
        analyse();
      }),
    ),
  );
  const { kind, direction } = reading.elements;
  const lacksBaseline = kind.value === "runs" && !options.some(([name]) => name === "baseline_name");
  const fields = [...options];
  if (direction.value) fields.push(["direction", direction.value]);
  if (lacksBaseline) fields.push(["baseline_name", UNKNOWN_BASELINE]);
  panel.run(async (signal) => {
    if (kind.value === "runs" && !direction.value) {
      offer(["higher", "lower"], (choice) => {
        direction.value = `${choice}_is_better`;
        analyse();
      });
      throw new Problem({ detail: "Is a higher or a lower value better?" });
    }
    try {
      await showReport(formCall(`v1/files/${kind.value}`, files, fields), signal, `Read ${summary()}.`);
    } catch (error) {
      if (error.option) offer(error.choices, (choice) => choose(error.option, choice));
      if (lacksBaseline && error.option === "baseline_name") error.message = "Which system is the baseline?";
      throw error;
    }
  });
}

const summary = () => (files.length === 1 ? files[0].path : `${files.length} files`);

function isResultFile(path) {
  const parts = path.split("/");
  if (parts.some((part) => part.startsWith(".")) || NOT_RESULTS.includes(parts.at(-1))) return false;
  return SUFFIXES.some((suffix) => path.toLowerCase().endsWith(suffix));
}

function take(found) {
  // As on the command line, a folder gives only its result files; a file picked by itself is always sent.
  files = found.filter(({ path }) => !path.includes("/") || isResultFile(path));
  files.sort((first, second) => (first.path < second.path ? -1 : 1));
  options = [];
  reading.hidden = false;
  analyse();
}

async function walk(entry) {
  if (entry.isFile) return [{ file: await new Promise((...ends) => entry.file(...ends)), path: entry.fullPath.slice(1) }];
  const reader = entry.createReader();
  const found = [];
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    for (const child of batch) found.push(...(await walk(child)));
  }
  return found;
}

function example(accuracies, names, analysis) {
  clear();
  reading.hidden = true;
  element("chosen").replaceChildren();
  panel.run(async (signal) => {
    const simulated = await send(jsonCall("v1/simulations/items", { accuracies, n_items: 500 }), signal);
    const systems = simulated.systems.map(({ scores }, index) => ({ name: names[index], scores }));
    const truth = names.map((name, index) => `${name} ${accuracies[index]}`).join(", ");
    await showReport(jsonCall(...analysis(systems), "text/html"), signal, `Simulated, with true accuracies: ${truth}.`);
  });
}

element("example-pair").addEventListener("click", () =>
  example([0.7, 0.76], ["old prompt", "new prompt"], ([baseline, candidate]) => [
    "v1/comparisons",
    { baseline, candidate, metric: "accuracy", improvement_threshold: 0.01 },
  ]),
);
element("example-board").addEventListener("click", () =>
  example([0.62, 0.7, 0.71, 0.76, 0.77, 0.78], [..."ABCDEF"].map((letter) => `model ${letter}`), (systems) => [
    "v1/leaderboards",
    { systems },
  ]),
);
for (const input of [element("files"), element("folder")]) {
  input.addEventListener("change", () => {
    take([...input.files].map((file) => ({ file, path: file.webkitRelativePath || file.name })));
    input.value = "";
  });
}
reading.addEventListener("change", ({ target }) => target.name !== "option" && analyse());
reading.addEventListener("submit", (event) => {
  event.preventDefault();
  const [name, ...value] = reading.elements.option.value.split("=");
  if (!name.trim()) return analyse();
  if (!value.join("").trim()) return panel.say("Write an option as name=value, such as metric=accuracy.", true);
  reading.elements.option.value = "";
  choose(name.trim(), value.join("=").trim());
});
addEventListener("dragover", (event) => {
  event.preventDefault();
  drop.classList.add("over");
});
addEventListener("dragleave", () => drop.classList.remove("over"));
addEventListener("drop", async (event) => {
  event.preventDefault();
  drop.classList.remove("over");
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry ? walk(entry) : [{ file: item.getAsFile(), path: item.getAsFile().name }];
  });
  if (found.length) take((await Promise.all(found)).flat());
});

function fitFrame() {
  const root = frame.contentDocument?.documentElement;
  if (root) frame.style.height = `${Math.ceil(root.getBoundingClientRect().height) + 2}px`;
}
frame.addEventListener("load", fitFrame);
addEventListener("resize", fitFrame);
