// What the user has chosen. A choice lasts only while it still means what it meant when it was made.

const REPEATABLE = ["where", "guardrails", "score_values", "covariates", "good_endings"];
const OF_THE_METRIC = ["direction", "improvement_threshold", "improvement_mode", "scale", "references", "target", "noise"];
// The choices that no longer hold when the one that is named here changes.
const DEPENDENTS = {
  metric: [...OF_THE_METRIC, "human_column"],
  human_column: OF_THE_METRIC,
  system_column: ["baseline_name", "candidate_name"],
  task_column: ["aggregate", "references", "average"],
};

export class Choices {
  // Each is a name, a value, and the files that it was made for.
  all = [];

  get(name) {
    return this.all.find((choice) => choice.name === name)?.value;
  }

  // An empty value takes the choice back.
  set(name, value, files) {
    if (name === "kind") this.all = [];
    const replaced = REPEATABLE.includes(name) && value ? [] : [name, ...(DEPENDENTS[name] ?? [])];
    this.drop((choice) => replaced.includes(choice.name) || (choice.name === name && choice.value === value));
    if (value) this.all.push({ name, value, files });
  }

  drop(isStale) {
    this.all = this.all.filter((choice) => !isStale(choice));
  }

  // A new file may hold a system that a chosen pair would hide, and a removed one may have held the baseline.
  followFiles(before, after) {
    const sides = before.every((file) => after.includes(file)) ? ["candidate_name"] : ["candidate_name", "baseline_name"];
    this.drop(({ name, files }) => sides.includes(name) || !files.some((file) => after.includes(file)));
  }

  fields() {
    return this.all.filter(({ name }) => name !== "kind").map(({ name, value }) => [name, value]);
  }
}
