"""A request for every route, at any multiple of a usual size."""

import functools
from typing import Any

import numpy as np

from benchmarks.routes import EXAMPLES
from calibration.queues import true_effects
from evalverdict import Job, advance_race, run_queue

_SIDES = ("baseline", "candidate")


def _runs(values: np.ndarray) -> list[dict[str, Any]]:
    return [{"seed": seed, "metrics": {"val_loss": value}} for seed, value in enumerate(values.tolist())]


def _on_tasks(values: np.ndarray) -> list[dict[str, Any]]:
    return [run | {"task": run["seed"] // 5, "seed": run["seed"] % 5} for run in _runs(values)]


def _table(header: str, scores: np.ndarray) -> str:
    return "\n".join([header, *(f"s{system},{unit},{score}" for (system, unit), score in np.ndenumerate(scores))])


@functools.cache
def queue_of(n_runs: int) -> dict[str, Any]:
    """The start of a long queue that was obeyed, with the effects of the calibration's queues."""
    rng, runs, length = np.random.default_rng(0), [], n_runs * 2 // 3
    effects = true_effects(rng, 3, length)

    def run(job: Job, adopted: list[int]) -> float:
        changes = adopted if job.hypothesis_id is None else [*adopted, job.hypothesis_id]
        runs.append(dict(job) | {"metrics": {"score": effects[changes].sum() + rng.normal()}})
        return runs[-1]["metrics"]["score"]

    options = {"metric": "score", "direction": "higher_is_better", "hypotheses": list(range(length))}
    run_queue(run, **options, progress=False)
    return options | {"runs": runs[:n_runs]}


@functools.cache
def race_of(n_systems: int, n_items: int, *, passes: bool = True) -> dict[str, Any]:
    """A race on a tenth of a table, with all its scores. The service replays every round, and tests the winner."""
    rng, results = np.random.default_rng(0), {"systems": [], "items": [], "scores": []}
    skills, ease = rng.normal(0, 0.25, n_systems), rng.normal(0.7, 2, n_items)
    request = {"systems": [f"prompt {row}" for row in range(n_systems)], "items": list(range(n_items))}
    request |= {"budget": n_systems * n_items // 10, "baseline_name": "prompt 0"}
    while jobs := advance_race(request, results=results).jobs:
        for job in jobs:
            values = skills[int(job.system.split()[1])] + ease[job.items] + rng.logistic(size=len(job.items))
            results["systems"] += [job.system] * len(job.items)
            results["items"] += job.items
            results["scores"] += ((values > 0).astype(int) if passes else values.round(4)).tolist()
    return request | {"results": results}


def requests_at(times: int) -> dict[str, dict[str, Any]]:
    """By operation id. For a file route, `files` is the file's text."""
    rng, n = np.random.default_rng(times), 5000 * times
    right, values = (rng.random((20, n)) < 0.7).astype(int), rng.normal(size=(2, n))
    repeats = {"scores": right[0], "items": np.arange(n) // 5}
    verdict, world = EXAMPLES["judge_runs"], {"n_items": 200 * times}
    tally = {"successes": int(0.7 * n), "n": n}
    stepped = values[0] + 3 * (np.arange(n) // 500 % 2)
    first = np.arange(n) % 20
    battles = first, (first + 1 + np.arange(n) // 20 % 19) % 20, right[0], np.arange(n) // 50
    return {
        "judge_runs": verdict | {"baseline": _runs(values[0, : 5 * times]), "candidate": _runs(values[1, : 5 * times])},
        "judge_suite": verdict | {side: _on_tasks(values[row, : 125 * times]) for row, side in enumerate(_SIDES)},
        "advance_queue": queue_of(1000 * times),
        "judge_batch": {"hypotheses": [verdict] * 200 * times},
        "compare_systems": {"baseline": repeats, "candidate": repeats | {"scores": right[1]}},
        "rank_systems": {"systems": [{"name": str(index), "scores": each} for index, each in enumerate(right)]},
        "advance_race": race_of(100, 500 * times),
        "rank_battles": dict(zip(("first", "second", "outcomes", "clusters"), battles, strict=True)),
        "rank_battle_files": {
            "files": "\n".join(["first,second,outcome,prompt", *map("s{},s{},{},{}".format, *battles)])
        },
        "find_changes": {"series": [{"name": "loss", "values": stepped}]},
        "find_changes_in_files": {"files": "\n".join(["night,loss", *map("{},{}".format, range(n), stepped)])},
        "analyse_files": {"files": _table("system,item,score", right[:2])},
        "compare_files": {"files": _table("system,item,score", right[:2])},
        "judge_files": {
            "files": _table("system,seed,loss", values[:, : 50 * times]),
            "direction": "lower_is_better",
            "baseline_name": "s0",
        },
        "proportion_interval": tally,
        "mean_interval": repeats,
        "bootstrap_interval": {"scores": values[0, : n // 5], "statistic": "median"},
        "pass_at_k": repeats | {"k": 2},
        "interval_batch": {"proportions": [tally] * 500 * times},
        "mcnemar_test": {"baseline": right[0], "candidate": right[1]},
        "two_proportions_test": {"baseline": tally, "candidate": tally | {"successes": int(0.71 * n)}},
        "means_test": {"baseline": values[0], "candidate": values[1], "method": "permutation"},
        "correct_p_values": {"p_values": rng.random(n)},
        "estimate_noise": {"groups": values[0].reshape(-1, 10)},
        "plan_precision": {"half_width": 0.03 / times**0.5},
        "plan_paired": {"discordance": 0.2, "difference": 0.03 / times**0.5},
        "plan_unpaired": {"baseline_rate": 0.7, "difference": 0.03 / times**0.5},
        "plan_means": {"standard_deviation": 1, "difference": 0.5 / times**0.5},
        "plan_budget": {"calls": n, "pilot": repeats},
        "plan_loop": EXAMPLES["plan_loop"] | {"trials": 200 * times},
        "simulate_items": world | {"accuracies": [0.7] * 10},
        "simulate_coverage": world | {"accuracy": 0.9, "samples_per_item": 5},
        "simulate_power": world | {"baseline_accuracy": 0.7, "candidate_accuracy": 0.72},
        "simulate_selection": world | {"baseline_accuracy": 0.7, "accuracies": [0.7] * 5},
    }
