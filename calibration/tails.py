"""Medians and other quantiles of latencies, and of ratings that tie."""

import math

import numpy as np
from scipy import stats

from calibration.study import Study, Trial, answer, around, grid
from evalverdict import compare

# The correlation of the sides' logs, and how many times as slow the candidate is.
_DESIGNS = {
    "unpaired": (0.0, 1.2),
    "unpaired, equal": (0.0, 1.0),
    "paired": (0.7, 1.2),
    "paired, equal": (0.7, 1.0),
    "nearly the same items": (0.99, 1.05),
    "clusters of 5": (0.7, 1.2),
    "ratings from 1 to 5": (0.7, 1.5),
    "slow tail": (0.7, 1.0),
    "3 tasks": (0.7, 1.2),
}
_SPREAD, _STALLS = 0.5, 0.08


def _rating(latency: np.ndarray) -> np.ndarray:
    return np.clip(np.round(2.3 * latency), 1, 5)


def _true_quantile(design: str, level: float, times: float, stalls: bool) -> float:
    plain = times * stats.lognorm(_SPREAD).ppf(level)
    if stalls:
        points = np.geomspace(0.1, 200, 20_000)
        below = [1 - _STALLS, _STALLS] @ stats.lognorm(_SPREAD, scale=np.array([[1], [5]])).cdf(points)
        return float(np.interp(level, below, points))
    return float(_rating(plain)) if design.startswith("ratings") else plain


def latencies(rng: np.random.Generator, items: int, design: str) -> list[dict]:
    correlation, times = _DESIGNS[design]
    noise, columns = rng.normal(size=(2, items)), {}
    if design == "clusters of 5":
        columns["clusters"] = np.arange(items) // 5
        noise = (noise + rng.normal(size=(2, items))[:, columns["clusters"]]) / math.sqrt(2)
    if design == "3 tasks":
        columns["tasks"] = np.arange(items) % 3
    before = np.exp(_SPREAD * noise[0])
    after = times * np.exp(_SPREAD * (correlation * noise[0] + math.sqrt(1 - correlation**2) * noise[1]))
    if design == "slow tail":
        after *= np.where(rng.random(items) < _STALLS, 5, 1)
    return [{"scores": _rating(each) if design.startswith("ratings") else each} | columns for each in (before, after)]


def _bootstrap_error(rng: np.random.Generator, sides: list[dict], level: float, paired: bool) -> float:
    rows = rng.integers(len(sides[0]["scores"]), size=(2, 50, len(sides[0]["scores"])))
    before, after = (
        np.quantile(side["scores"][rows[0 if paired else place]], level, axis=1) for place, side in enumerate(sides)
    )
    return float(np.std(after - before, ddof=1))


def pairs(rng, items, quantile, design) -> Trial:
    sides, paired = latencies(rng, items, design), not design.startswith("unpaired")
    options = {"paired": paired, "average": "tasks" if design == "3 tasks" else None}
    found = compare(baseline=sides[0], candidate=sides[1], statistic="quantile", quantile=quantile, **options)
    textbook = around(found.difference, _bootstrap_error(rng, sides, quantile, paired))
    return answer(found, found.difference, found.interval, textbook), _TRUTHS[design, quantile]


# With fewer items, a higher quantile has no interval.
_SIZES = {50: (0.5, 0.9), 100: (0.95,), 300: (0.5, 0.95), 1000: (0.99,)}
_TRUTHS = {
    (design, level): _true_quantile(design, level, times, design == "slow tail")
    - _true_quantile(design, level, 1.0, False)
    for design, (_, times) in _DESIGNS.items()
    for levels in _SIZES.values()
    for level in levels
}
STUDIES = [
    Study(
        name="Quantiles: comparison",
        textbook="bootstrap's standard error",
        settings=[each for n, levels in _SIZES.items() for each in grid(items=[n], quantile=levels, design=_DESIGNS)],
        ordinary=lambda at: at["items"] == 300 and "paired" in at["design"],
        draw=pairs,
        trials=1500,
        least=0.93,
        most_width=1.15,
        tests=True,
        why_wide="Only 15 of 300 scores lie beyond p95, and the interval assumes nothing of the tail's shape.",
    )
]
