"""Races beside the published methods, on simulated tables and on real ones, and the verdict that ends a race.

The environment variable TABLES names the folder of the real tables, which `REAL_FILES` lists.
"""

import functools
import math
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from scipy import special

from calibration import bandits
from calibration.figures import Figure, rate
from calibration.study import seeded
from evalverdict import RaceRequest, RaceResults, RaceState, parse
from evalverdict.analyses.races.course import Course
from evalverdict.analyses.races.state import state_of

SIMULATED, REAL = "The best of many", "Races on real tables"
VERDICTS, TOP_THREE = "The verdict of a race", "The best three"
REAL_FILES = {
    "SWE-bench Verified": "swebench_verified_wide.csv",
    "MBPP+": "mbpp+.jsonl",
    "CRUXEval": "cruxeval_output_wide.csv",
}
RIVALS = {"rejects": bandits.rejects, "halving": bandits.halving, "UCB-E": bandits.ucb_e, "even": bandits.even}
BUDGETS = 0.05, 0.1
Draw = Callable[[np.random.Generator], np.ndarray]


def tables_folder() -> Path | None:
    return Path(path) if (path := os.environ.get("TABLES")) else None


@functools.cache
def real_table(name: str) -> np.ndarray:
    """JSON Lines have the columns model, example_id and pass1. A CSV has an item's id, and a column for each system."""
    path = tables_folder() / REAL_FILES[name]
    if path.suffix == ".csv":
        table = pl.read_csv(path, infer_schema_length=None)
    else:
        table = pl.read_ndjson(path).pivot("model", index="example_id", values="pass1")
    return table[:, 1:].to_numpy().T.astype(float)


def prompts(rng: np.random.Generator) -> np.ndarray:
    return 1.0 * (rng.random((200, 500)) < special.expit(rng.normal(0, 0.25, (200, 1)) + rng.normal(0.7, 2, 500)))


def related_models(rng: np.random.Generator) -> np.ndarray:
    skills = rng.normal(size=(100, 4)) @ rng.normal(0, 0.6, (4, 500))
    return 1.0 * (skills + rng.normal(0, 0.25, (100, 1)) + rng.normal(0.5, 2, 500) > rng.normal(0, 0.8, (100, 500)))


def ratings(rng: np.random.Generator) -> np.ndarray:
    return special.expit(rng.normal(0, 0.12, (100, 1)) + rng.normal(size=500) + rng.normal(size=(100, 500)))


def rare_successes(rng: np.random.Generator) -> np.ndarray:
    """Systems differ most on items that hardly any of them solves, which is the worst case for scouts."""
    chances = special.expit(rng.normal(0, 0.1, (60, 1)) + rng.normal(0.7, 2.5, 600))
    chances[:, :180] = rng.exponential(0.04, (60, 1))
    return 1.0 * (rng.random(chances.shape) < chances)


WORLDS: dict[str, Draw] = {
    "200 prompts": prompts,
    "100 related models": related_models,
    "100 continuous": ratings,
    "60 with rare successes": rare_successes,
}


def _worlds(real: bool) -> dict[str, Draw]:
    return {name: lambda _, name=name: real_table(name) for name in REAL_FILES} if real else WORLDS


def raced(table: np.ndarray, budget: int, rng: np.random.Generator, **options: object) -> RaceState:
    """A race that is given just the scores that it asks for. A system's name is its row."""
    fields = {"systems": list(map(str, range(len(table)))), "items": list(range(table.shape[1])), "budget": budget}
    course = Course(parse(RaceRequest, fields | {"seed": int(rng.integers(2**62))} | options))
    rows, columns = np.array(course.sheet.systems, int), np.array(course.sheet.items)
    while len(course.wanted[0]):
        systems, items = rows[course.wanted[0]], columns[course.wanted[1]]
        course.add(
            RaceResults.model_construct(systems=systems.tolist(), items=items.tolist(), scores=table[systems, items])
        )
    return state_of(course)


def ours(table: np.ndarray, budget: int, rng: np.random.Generator, keep: int = 1) -> np.ndarray:
    return np.array(raced(table, budget, rng, keep=keep).winners, int)


def _regrets(draw: Draw, fraction: float, rng: np.random.Generator) -> list[float]:
    table = draw(rng)
    means, budget = 100 * table.mean(axis=1), int(fraction * table.size)
    return [means.max() - means[pick(table, budget, rng)[0]] for pick in (ours, *RIVALS.values())]


def regret(real: bool, fraction: float, share: float) -> list[Figure]:
    """In points. The promise is for the sum over the tables."""
    found, trials = {}, max(2, round(share * (2000 if real else 1000)))
    for name, draw in _worlds(real).items():
        rng = seeded("regret", name, fraction)
        found[f"{name}, {fraction:.0%}"] = np.array([_regrets(draw, fraction, rng) for _ in range(trials)]).T
    total = found[f"**The sum at {fraction:.0%}**"] = sum(found.values())
    theirs = dict(zip(RIVALS, total[1:].mean(axis=1), strict=True))
    most = min(theirs["rejects"], theirs["UCB-E"] / 2)
    return [
        rate(label, own, style=".2f", column=method, most=most if each is total and method == "ours" else math.inf)
        for label, each in found.items()
        for method, own in zip(("ours", *RIVALS), each, strict=True)
    ]


def top_three(real: bool, fraction: float, share: float) -> list[Figure]:
    """A system that ties with the third best is among the best three."""
    figures = []
    for name, draw in _worlds(real).items():
        rng, found = seeded("top three", name, fraction), []
        for _ in range(max(2, round(400 * share))):
            table = draw(rng)
            means, budget = table.mean(axis=1).round(9), int(fraction * table.size)
            picks = ours(table, budget, rng, keep=3), bandits.even(table, 2 * budget, rng)[:3]
            found.append([(means[each] >= np.sort(means)[-3]).sum() for each in picks])
        (own, even), label = np.array(found).T, f"{name}, {fraction:.0%}"
        figures.append(rate(label, own, style=".2f", column="ours", least=even.mean()))
        figures.append(rate(label, even, style=".2f", column="even, with twice the budget"))
    return figures


def verdicts(scores: str, worse_by: float, share: float) -> list[Figure]:
    """200 candidates and a baseline on 500 items, at 10%. A candidate's mean is up to `worse_by` of 0.7 lower."""
    rng, improved, covered = seeded("race verdicts", scores, worse_by), [], []
    for _ in range(round(2000 * share)):
        factors = np.append(1, 1 - worse_by * rng.random(200))
        means = factors[:, None] * rng.beta(0.7, 0.3, 500)
        table = 1.0 * (rng.random(means.shape) < means) if scores == "0/1" else rng.exponential(means)
        verdict = raced(table, table.size // 10, rng, baseline_name="0").comparison
        improved.append(bool(verdict and verdict.verdict == "improved"))
        if verdict:
            truth = 0.7 * (factors[int(verdict.candidate_name)] - 1)
            covered.append(verdict.interval.low <= truth <= verdict.interval.high)
    label = f"{scores.capitalize()} scores, candidates {'a little worse' if worse_by else 'just as good'}"
    return [
        rate(label, improved, most=0.025, column="`improved`"),
        rate(label, covered, least=0.93, column="the interval covers"),
    ]


SECTIONS = {
    SIMULATED: [partial(regret, False, fraction) for fraction in BUDGETS],
    REAL: [partial(regret, True, fraction) for fraction in BUDGETS],
    VERDICTS: [partial(verdicts, scores, worse_by) for scores in ("0/1", "skewed") for worse_by in (0, 0.1)],
    TOP_THREE: [partial(top_three, False, fraction) for fraction in BUDGETS],
    f"{TOP_THREE} in real tables": [partial(top_three, True, fraction) for fraction in BUDGETS],
}
NEED_TABLES = REAL, f"{TOP_THREE} in real tables"
