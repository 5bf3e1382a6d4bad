"""Macro averages and ratios of scores on items."""

import math

import numpy as np
from scipy import special

from calibration.items import BANK
from calibration.study import Study, Trial, answer, grid
from evalverdict import ComparisonRequest, MeanRequest, compare, mean_interval, parse

RESAMPLES = 1000
SIZES = {
    "5 of 200": [200] * 5,
    "20 to 2,000": [20, 60, 200, 600, 2000],
    "40 of 5": [5] * 40,
    "40 of 2": [2] * 40,
    "3 beside 500": [3, 500],
    "1 beside 4 of 100": [1, 100, 100, 100, 100],
    "1 beside 200": [1, 200],
}


def resampled(rng: np.random.Generator, sizes: list[int]) -> np.ndarray:
    """Resamples x items: the stratified bootstrap draws each task's items from that task alone."""
    sizes = np.array(sizes)
    offsets = (rng.random((RESAMPLES, sizes.sum()), np.float32) * sizes.repeat(sizes)).astype(np.intp)
    return (sizes.cumsum() - sizes).repeat(sizes) + np.minimum(offsets, sizes.repeat(sizes) - 1)


def percentiles(statistics: np.ndarray) -> tuple[float, float]:
    return tuple(np.quantile(statistics, [0.025, 0.975]))


def _macro_bootstrap(rng: np.random.Generator, values: np.ndarray, sizes: list[int]) -> tuple[float, float]:
    """The values are -1, 0 and 1, so a resample of a task is a draw of their three counts."""
    tasks = np.repeat(np.arange(len(sizes)), sizes)
    counts = np.bincount(3 * tasks + values.astype(int) + 1, minlength=3 * len(sizes)).reshape(-1, 3)
    drawn = rng.multinomial(sizes, counts / np.array(sizes)[:, None], (RESAMPLES, len(sizes)))
    return percentiles(((drawn[..., 2] - drawn[..., 0]) / sizes).mean(axis=1))


def _suite(rng, tasks: str, accuracy: float, better: bool) -> tuple[np.ndarray, np.ndarray, dict]:
    """Both sides' answers and true macro averages. Tasks differ in difficulty, and the smallest is the hardest."""
    sizes = SIZES[tasks]
    labels = np.repeat(np.arange(len(sizes)), sizes)
    errors = (1 - accuracy) * np.linspace(1.5, 0.5, len(sizes))
    accuracies = 1 - np.array([errors / 0.75 if better else errors, errors])
    margins = BANK.margins([0.5, 0.5], 1, len(labels), rng)[0] + BANK.spread * special.ndtri(accuracies)[:, labels]
    return (margins > 0).astype(float), accuracies.mean(axis=1), {"tasks": labels}


def macro_mean(rng, items, tasks, accuracy) -> Trial:
    (_, right), (_, truth), columns = _suite(rng, tasks, accuracy, False)
    result = mean_interval(parse(MeanRequest, {"scores": right, "average": "tasks", **columns}))
    return answer(result, result.estimate, result.interval, _macro_bootstrap(rng, right, SIZES[tasks])), truth


def macro_comparison(rng, items, tasks, accuracy, better) -> Trial:
    right, truths, columns = _suite(rng, tasks, accuracy, better)
    baseline, candidate = ({"scores": side, **columns} for side in right)
    result = compare(parse(ComparisonRequest, {"baseline": baseline, "candidate": candidate, "average": "tasks"}))
    textbook = _macro_bootstrap(rng, right[1] - right[0], SIZES[tasks])
    return answer(result, result.difference, result.interval, textbook), truths[1] - truths[0]


def _word_errors(rng, items: int, weight_sd: float, rates: list[float]) -> tuple[np.ndarray, np.ndarray]:
    """Each system's error rate on utterances of lognormal length. Some are harder, for all systems or for one."""
    words = np.ceil(rng.lognormal(math.log(15), weight_sd, items))
    hardness = rng.uniform(0, 2, items) * rng.uniform(0.5, 1.5, (len(rates), items))
    return rng.binomial(words.astype(int), np.array(rates)[:, None] * hardness) / words, words


def _ratio_bootstrap(rng: np.random.Generator, values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    drawn = resampled(rng, [len(values)])
    return percentiles((values * weights)[drawn].sum(axis=1) / weights[drawn].sum(axis=1))


def ratio_mean(rng, items, weight_sd) -> Trial:
    (scores,), words = _word_errors(rng, items, weight_sd, [0.15])
    result = mean_interval(parse(MeanRequest, {"scores": scores, "weights": words}))
    return answer(result, result.estimate, result.interval, _ratio_bootstrap(rng, scores, words)), 0.15


def ratio_comparison(rng, items, weight_sd, better) -> Trial:
    rates = [0.18 if better else 0.15, 0.15]
    scores, words = _word_errors(rng, items, weight_sd, rates)
    baseline, candidate = ({"scores": side, "weights": words} for side in scores)
    result = compare(parse(ComparisonRequest, {"baseline": baseline, "candidate": candidate}))
    textbook = _ratio_bootstrap(rng, scores[1] - scores[0], words)
    return answer(result, result.difference, result.interval, textbook), rates[1] - rates[0]


def _suites(**axes) -> list[dict]:
    return [{"items": sum(SIZES[at["tasks"]])} | at for at in grid(tasks=SIZES, **axes)]


def _ordinary_suite(at: dict) -> bool:
    return at["items"] >= 200 and min(SIZES[at["tasks"]]) >= 5 and at["accuracy"] <= 0.9


def _ordinary_ratio(at: dict) -> bool:
    return at["items"] >= 100 and at["weight_sd"] <= 0.5


_BOOTSTRAP, _RATIOS = "stratified percentile bootstrap", {"items": (30, 100, 500), "weight_sd": (0.5, 1, 2)}
STUDIES = [
    Study(
        name="Macro average: mean",
        textbook=_BOOTSTRAP,
        settings=_suites(accuracy=(0.7, 0.9, 0.98)),
        ordinary=_ordinary_suite,
        draw=macro_mean,
    ),
    Study(
        name="Macro average: comparison",
        textbook=_BOOTSTRAP,
        settings=[*_suites(accuracy=(0.7,), better=(False, True)), *_suites(accuracy=(0.97,), better=(True,))],
        ordinary=_ordinary_suite,
        draw=macro_comparison,
        tests=True,
    ),
    Study(
        name="Weights: mean",
        textbook="percentile bootstrap",
        settings=grid(**_RATIOS),
        ordinary=_ordinary_ratio,
        draw=ratio_mean,
    ),
    Study(
        name="Weights: comparison",
        textbook="percentile bootstrap",
        settings=grid(**_RATIOS, better=(False, True)),
        ordinary=_ordinary_ratio,
        draw=ratio_comparison,
        tests=True,
    ),
]
