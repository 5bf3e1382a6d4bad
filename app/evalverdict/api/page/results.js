// Files or a simulated example in, and a report or a question out.

import { Choices } from "./choices.js";
import { onControlsChanged, showControls, startTyping } from "./controls.js";
import { button, element } from "./elements.js";
import { listFiles, onFilesAdded } from "./files.js";
import { failureQuestion, KIND_QUESTION, kindSuggested, questionFor } from "./questions.js";
import { hideReport, readingIn, showReport } from "./report.js";
import { formCall, jsonCall, Panel, Problem, send } from "./service.js";

const panel = new Panel("results");
const choices = new Choices();
let files = [];
// The files that were last added to others, until they have been read together.
let newest = [];

function clear() {
  hideReport();
  element("question").hidden = panel.curl.hidden = true;
}

function choose(changes) {
  for (const [name, value] of Object.entries(changes)) choices.set(name, value ?? "", files);
  analyse();
}

function answer({ changes = {}, stale = () => false, typed, only }) {
  choices.drop(stale);
  if (only) return setFiles(only);
  if (!typed) return choose(changes);
  analyse();
  startTyping(typed);
}

function ask({ text, cause, answers }) {
  const alone = newest.length ? [{ text: "Use only the newly added files", only: newest }] : [];
  element("question-text").textContent = text;
  element("question-cause").textContent = cause;
  element("choices").replaceChildren(...[...answers, ...alone].map((each) => button(each.text, () => answer(each))));
  element("question").hidden = false;
}

function controls(kind, settings) {
  showControls(kind, settings, choices, (choice) => answer({ stale: (other) => other === choice }));
}

async function read(kind, signal, note) {
  const call = formCall(`v1/files/${kind}`, files, choices.fields());
  const isGuess = !choices.get("kind");
  const askInstead = (question) => {
    controls(kind, null);
    panel.say(note);
    ask(question);
  };
  let html;
  try {
    html = await send(call, signal);
  } catch (problem) {
    if (!(problem instanceof Problem) || problem.status === 401 || problem.status >= 500) throw problem;
    const suggested = isGuess && kind === "scores" && kindSuggested(problem);
    if (suggested === "battles") {
      choices.set("kind", suggested, files);
      return read(suggested, signal, note);
    }
    return askInstead(suggested === "runs" ? KIND_QUESTION : questionFor(problem, kind, choices));
  }
  const reading = readingIn(html);
  if (isGuess && reading.warnings.includes("looks_like_runs")) return askInstead(KIND_QUESTION);
  newest = [];
  controls(kind, reading);
  showReport(html);
  panel.say(`Read ${files.length === 1 ? files[0].path : `${files.length} files`}. ${note}`);
  panel.showCurl(call);
  if (reading.used.verdict === "failed") ask(failureQuestion(choices));
}

function analyse(note = "") {
  clear();
  panel.run(async (signal) => {
    await read(choices.get("kind") ?? "scores", signal, note);
    panel.keepFocus(element("question").hidden ? null : element("choices").firstChild);
  });
}

function setFiles(now, added = [], note = "") {
  choices.followFiles(files, now);
  files = now;
  newest = added.length < files.length ? added : [];
  listFiles(files, (file) => setFiles(files.filter((other) => other !== file)));
  controls(choices.get("kind") ?? "scores", null);
  element("reading").hidden = !files.length;
  if (files.length) return analyse(note);
  clear();
  panel.cancel();
}

function addFiles(added) {
  if (!added.length) return panel.say("That folder holds no result files.", true);
  const kept = files.filter(({ path }) => !added.some((file) => file.path === path));
  const note = "A file of the same name was replaced. To compare two such files, add their folders.";
  setFiles([...kept, ...added], added, kept.length < files.length ? note : "");
}

function example(accuracies, names, analysis) {
  setFiles([]);
  panel.run(async (signal) => {
    const simulated = await send(jsonCall("v1/simulations/items", { accuracies, n_items: 500 }), signal);
    const systems = simulated.systems.map(({ scores }, index) => ({ name: names[index], simulated: true, scores }));
    const call = jsonCall(...analysis(systems), "text/html");
    showReport(await send(call, signal));
    const truth = names.map((name, index) => `${name} ${Math.round(100 * accuracies[index])}%`).join(", ");
    panel.say(`Simulated, with these true accuracies: ${truth}.`);
    panel.showCurl(call);
  });
}

element("example-pair").addEventListener("click", () =>
  example([0.7, 0.76], ["old prompt", "new prompt"], ([baseline, candidate]) => [
    "v1/comparisons",
    { baseline, candidate, metric: "accuracy" },
  ]),
);
element("example-board").addEventListener("click", () =>
  example([0.62, 0.7, 0.71, 0.76, 0.77, 0.78], [..."ABCDEF"].map((letter) => `model ${letter}`), (systems) => [
    "v1/leaderboards",
    { systems },
  ]),
);
element("start-over").addEventListener("click", () => {
  setFiles([]);
  element("files").focus();
});
onFilesAdded(addFiles);
onControlsChanged(choose);
