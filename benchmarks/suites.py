"""A suite of runs beside rliable, and a leaderboard with tasks beside one without."""

import csv
import json
import subprocess
from collections import defaultdict
from functools import partial
from pathlib import Path

import httpx
import numpy as np

from benchmarks.timing import median_seconds, poster, report, report_at_most, taking_turns
from evalverdict.stats.world import ItemBank

_RLIABLE = """
import json, sys, time
import numpy as np
from rliable import library, metrics
scores = {name: np.array(games).T for name, games in json.load(sys.stdin).items()}
start = time.perf_counter()
library.get_interval_estimates(scores, lambda runs: np.array([metrics.aggregate_iqm(runs)]))
print(time.perf_counter() - start)
"""
_SYSTEMS, _TASKS, _ITEMS, _MOST_TIMES = 50, 57, 14_000, 3


def _rows(path: Path | None, rng: np.random.Generator) -> list[dict]:
    if path:
        return list(csv.DictReader(path.read_text().splitlines()))
    scores = rng.lognormal(rng.normal(size=(26, 1)), 0.4, (2, 26, 5))
    return [
        {"method": method, "task": f"game {game}", "seed": seed, "score": score}
        for (method, game, seed), score in np.ndenumerate(scores)
    ]


def runs(client: httpx.Client, rows: list[dict], references: dict | None, name: str) -> None:
    references = references or {each["task"]: {"low": 0, "high": 1} for each in rows}
    sides, mapped = defaultdict(list), defaultdict(lambda: defaultdict(list))
    for each in rows:
        score, ends = float(each["score"]), references[each["task"]]
        sides[each["method"]].append({"task": each["task"], "seed": each["seed"], "metrics": {"score": score}})
        mapped[each["method"]][each["task"]].append((score - ends["low"]) / (ends["high"] - ends["low"]))
    request = dict(zip(("candidate", "baseline"), sides.values(), strict=True)) | {
        "metric_spec": {"name": "score", "direction": "higher_is_better", "improvement_mode": "absolute"},
        "references": references,
        "aggregate": "interquartile_mean",
        "paired": False,
    }
    ours = median_seconds(poster(client, "/v1/verdicts/suite", request), 9)
    given = json.dumps({method: list(games.values()) for method, games in mapped.items()})
    command = ["build/rliable/bin/python", "-c", _RLIABLE]
    rliable = subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout.split()[-1]
    report(f"interquartile means of {name}, against rliable", ours, float(rliable), 100)


def leaderboards(client: httpx.Client, rng: np.random.Generator) -> None:
    right = ItemBank(1.5, 0.7).answers(np.linspace(0.3, 0.85, _SYSTEMS).tolist(), 1, _ITEMS, rng)[0].astype(int)
    shares = rng.lognormal(0, 0.7, _TASKS)
    tasks = [f"subject_{task}" for task in np.sort(rng.choice(_TASKS, _ITEMS, p=shares / shares.sum()))]
    plain = [{"name": f"model {index}", "scores": scores} for index, scores in enumerate(right)]
    tasked = [system | {"tasks": tasks} for system in plain]
    requests = {"systems": plain}, {"systems": tasked}, {"systems": tasked, "average": "tasks"}
    posters = [poster(client, "/v1/leaderboards", request) for request in requests]
    baseline, *found = taking_turns(*(partial(median_seconds, each, 1) for each in posters), rounds=9)
    for average, ours in zip(("items", "tasks"), found, strict=True):
        work = f"leaderboard of {_SYSTEMS} systems x {_TASKS} tasks x {_ITEMS:,} items, `average: {average}`"
        report_at_most(work, ours, baseline, _MOST_TIMES)


def both(client: httpx.Client, table: Path | None, references: Path | None, rng: np.random.Generator) -> None:
    name = table.name if table else "26 simulated games"
    runs(client, _rows(table, rng), references and json.loads(references.read_text()), name)
    leaderboards(client, rng)
