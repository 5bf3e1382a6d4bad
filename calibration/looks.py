"""Loops that look 15 times, at each design whose sequential test is only approximate."""

from collections.abc import Callable
from functools import partial

import numpy as np

from calibration import classifiers, tails
from calibration.figures import Figure, rate
from calibration.study import seeded
from evalverdict import Verdict, compare, judge_suite

TITLE, LOOKS = "Looks at any design", 15
_LOGNORMAL_MEAN, _LOGNORMAL_SD = np.exp(0.5), np.sqrt(np.e * (np.e - 1))
Look = Callable[[int], Verdict]


def _sides(rng: np.random.Generator, scores: str, n: int, gain: float) -> np.ndarray:
    """A steady baseline, and a candidate that alone has the long tail. `gain` is in the candidate's SDs."""
    if scores == "0/1":
        return (rng.random((2, n)) < [[0.9], [0.9 + gain / 10]]).astype(float)
    if scores.startswith("rare"):
        # A perfect score one time in 20, against a steady low one.
        sides = np.array([rng.choice([0, 0.05, 0.1], n), rng.random(n) < 0.05 + 0.22 * gain])
        return sides if scores == "rare" else 5 + 10 * sides
    noise = rng.normal(size=n) if scores == "normal" else (rng.lognormal(size=n) - _LOGNORMAL_MEAN) / _LOGNORMAL_SD
    return 10 + np.array([0.2 * rng.normal(size=n), noise + gain])


def _on_items(sides: list[dict[str, np.ndarray]], step: int, **options: object) -> Look:
    def look(count: int) -> Verdict:
        baseline, candidate = ({name: column[: step * count] for name, column in side.items()} for side in sides)
        return compare(baseline=baseline, candidate=candidate, sequential=True, **options)

    return look


def _items(rng: np.random.Generator, scores: str, gain: float, kind: str) -> Look:
    n = 10 * LOOKS
    columns = {
        "weights": {"weights": rng.lognormal(0, 0.7, n)},
        "tasks": {"tasks": np.tile([0, 0, 0, 0, 0, 1, 1, 1, 2, 2], LOOKS)},
    }.get(kind, {})
    options = {"average": "tasks"} if kind == "tasks" else {"paired": kind != "unpaired"}
    return _on_items([{"scores": own} | columns for own in _sides(rng, scores, n, gain)], 10, **options)


def _clusters(rng: np.random.Generator, scores: str, gain: float, kind: str) -> Look:
    """Ten clusters a look, of 1 to 6 items that score alike."""
    clusters = np.arange(10 * LOOKS).repeat(np.tile([1, 1, 2, 2, 3, 3, 3, 4, 5, 6], LOOKS))
    sides = [{"scores": own[clusters], "clusters": clusters} for own in _sides(rng, scores, 10 * LOOKS, gain)]
    return _on_items(sides, 30, paired=kind == "paired")


def _judge(rng: np.random.Generator, scores: str, gain: float) -> Look:
    """A look has 40 items, of which a random 10 have labels. The judge favours the candidate."""
    n = 40 * LOOKS
    labelled, sides = rng.permuted(np.tile(np.arange(40) < 10, (LOOKS, 1)), axis=1).ravel(), []
    for bias, labels in zip((0, 0.5), _sides(rng, scores, n, gain), strict=True):
        judged = labels + labels.std() * (rng.normal(size=n) + bias)
        sides.append({"scores": judged, "human_scores": np.ma.MaskedArray(labels, ~labelled)})
    return _on_items(sides, 40)


def _suite(rng: np.random.Generator, scores: str, gain: float, tasks: int, aggregate: str = "mean") -> Look:
    """One more seed a look, from the second."""
    sides = _sides(rng, scores, tasks * (LOOKS + 1), gain)
    if aggregate != "mean":
        # Sides of unlike shape have unlike interquartile means.
        sides[0] = _sides(rng, scores, len(sides[0]), 0)[1]
    baseline, candidate = (
        [{"task": at % tasks, "metrics": {"score": score}} for at, score in enumerate(own.tolist())] for own in sides
    )
    spec = {"name": "score", "direction": "higher_is_better", "improvement_threshold": 0}
    rules = {"metric_spec": spec, "paired": False, "sequential": True, "aggregate": aggregate}
    return lambda count: judge_suite(
        rules, baseline=baseline[: tasks * (count + 1)], candidate=candidate[: tasks * (count + 1)]
    )


def _classifiers(rng: np.random.Generator, statistic: str, gain: float) -> Look:
    sides = classifiers.drawn(rng, 30 * LOOKS, statistic, "ordinary" if gain else "equal")
    return _on_items(sides, 30, statistic=statistic)


def _tail(rng: np.random.Generator, design: str, gain: float) -> Look:
    sides = tails.latencies(rng, 30 * LOOKS, design if gain else f"{design}, equal")
    return _on_items(sides, 30, statistic="quantile", quantile=0.9, paired=design == "paired")


_ANY, _UNBOUNDED = ("normal", "skewed", "0/1", "rare"), ("normal", "skewed")
_DESIGNS = {
    "Unbounded scores": (partial(_items, kind="plain"), (*_UNBOUNDED, "rare, unbounded")),
    "Unbounded, in clusters": (partial(_clusters, kind="paired"), ("skewed",)),
    "Weights": (partial(_items, kind="weights"), _ANY),
    "Average over 3 tasks": (partial(_items, kind="tasks"), _ANY),
    "Unpaired items": (partial(_items, kind="unpaired"), _ANY),
    "Unpaired clusters": (partial(_clusters, kind="unpaired"), ("skewed", "0/1")),
    "A judge with labels": (_judge, _ANY),
    "Unpaired suite of 3 tasks": (partial(_suite, tasks=3), _UNBOUNDED),
    "Unpaired suite of 12 tasks": (partial(_suite, tasks=12), ("skewed",)),
    "Its interquartile mean": (partial(_suite, tasks=12, aggregate="interquartile_mean"), ("skewed",)),
    "Classifiers": (_classifiers, ("macro_f1", "auc")),
    "p90": (_tail, ("paired", "unpaired")),
}


def _first_verdict(look: Look) -> str:
    verdicts = (look(count).verdict for count in range(1, LOOKS + 1))
    return next((verdict for verdict in verdicts if verdict != "noise"), "noise")


def looks(design: str, scores: str, share: float) -> list[Figure]:
    rng, draw, label = seeded(TITLE, design, scores), _DESIGNS[design][0], f"{design}: {scores}"
    false = [_first_verdict(draw(rng, scores, 0.0)) != "noise" for _ in range(round(1000 * share))]
    found = [_first_verdict(draw(rng, scores, 1.0)) == "improved" for _ in range(round(200 * share))]
    return [rate(label, false, most=0.06, column="false verdicts"), rate(label, found, column="a gain is found")]


TASKS = [partial(looks, design, scores) for design, (_, kinds) in _DESIGNS.items() for scores in kinds]
