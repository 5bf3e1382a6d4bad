"""Requests that look small, and could unfold into gigabytes or minutes."""

import io
import json
from collections.abc import Iterator

import numpy as np
import polars as pl

from benchmarks.routes import EXAMPLES
from benchmarks.timing import encoded

_FILES, _BATCH = "/v1/files/scores", "/v1/intervals/batch"
_GUARDRAILS = [{"name": "val_loss", "direction": "lower_is_better", "improvement_threshold": 0.1}] * 100


def _long_cells() -> bytes:
    buffer, text = io.BytesIO(), pl.Series(["x" * 1_500_000], dtype=pl.Categorical).gather([0] * 1000)
    pl.DataFrame({"item": range(1000), "score": 1, "transcript": text}).write_parquet(buffer)
    return buffer.getvalue()


def _lm_eval_pairs(count: int) -> Iterator[tuple[str, tuple[str, str]]]:
    for index in range(count):
        model, stamp = f"model{index % 2}", f"2026-01-02T03-04-05.{index}"
        sample = {"doc_id": 0, "resps": [], "filter": "none", "metrics": ["acc"], "acc": index % 3 == 0}
        yield "files", (f"{model}/results_{stamp}.json", json.dumps({"results": {}, "model_name": model}))
        yield "files", (f"{model}/samples_task{index // 2}_{stamp}.jsonl", json.dumps(sample))


def unfolding(rng: np.random.Generator) -> Iterator[tuple[str, tuple[str, int, dict]]]:
    """Each one's name, then its path, its expected status and httpx's arguments."""

    def as_json(path: str, status: int, request: dict) -> tuple[str, int, dict]:
        return path, status, {"content": encoded(request)}

    yield "Parquet text that unpacks to 1.5 GB", (_FILES, 413, {"files": {"files": _long_cells()}})
    yield "a batch of five million zeros", as_json(_BATCH, 413, {"means": [0] * 5_000_000})
    long_id = EXAMPLES["judge_runs"] | {"hypothesis_id": "x" * 25_000_000, "guardrails": _GUARDRAILS}
    yield "an id of 25 MB with 100 guardrails", as_json("/v1/verdicts", 422, long_id)
    columns = {"scores": rng.integers(2, size=100), "metrics": {f"m{index}": [1] * 100 for index in range(30)}}
    systems = [{"name": str(index), "items": 100 * index + np.arange(100), **columns} for index in range(300)]
    request = {"systems": systems, "missing": "zero"}
    yield "300 systems on disjoint items, with 30 metrics", as_json("/v1/leaderboards", 200, request)
    entries = [{f"confidence{entry}_{field}": 1 for field in range(20)} for entry in range(15_000)]
    yield "15,000 entries with 20 unknown fields each", as_json(_BATCH, 200, {"proportions": entries})
    yield "4,000 tiny lm-eval pairs", (_FILES, 200, {"files": list(_lm_eval_pairs(4000))})
    sides = {
        side: {"scores": values[0], "replicates": np.arange(400_000), "metrics": {"val_loss": values[1]}}
        for side, values in zip(("baseline", "candidate"), rng.integers(1, 9, size=(2, 2, 400_000)), strict=True)
    }
    request = sides | {"guardrails": _GUARDRAILS, "paired_replicates": True}
    yield "400,000 replicates with 100 guardrails", as_json("/v1/comparisons", 200, request)
