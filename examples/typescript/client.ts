// A verdict, a comparison and a typed error, through a generated client (see docs/clients.md).
import createClient from "openapi-fetch";
import type { components, paths } from "./schema.js";

const client = createClient<paths>({ baseUrl: process.argv[2] ?? "http://127.0.0.1:8000" });
const runs = (losses: number[]): components["schemas"]["Run"][] =>
  losses.map((val_loss, seed) => ({ seed, metrics: { val_loss } }));

const verdict = await client.POST("/v1/verdicts", {
  body: {
    metric_spec: { name: "val_loss", direction: "lower_is_better" },
    baseline: runs([3.31, 3.28, 3.35]),
    candidate: runs([3.19, 3.18, 3.21]),
  },
});
if (verdict.error) throw new Error(verdict.error.detail);
console.log(verdict.data.verdict, verdict.data.next_step.action);

const baseline = { scores: [1, 0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 1] };
const candidate = { scores: [1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1] };
const comparison = await client.POST("/v1/comparisons", { body: { baseline, candidate } });
if (comparison.error) throw new Error(comparison.error.detail);
console.log(comparison.data.method, comparison.data.p_value?.toFixed(5));

const { error } = await client.POST("/v1/comparisons", { body: { baseline, candidate: { scores: [1, 0] } } });
console.log(error?.status, error?.code);
