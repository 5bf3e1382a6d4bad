"""A classifier's statistics, on populations whose true figures scikit-learn works out."""

import math
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy import special, stats
from sklearn import metrics

from calibration.study import Study, Trial, answer, around, grid
from evalverdict import compare, mean_interval
from evalverdict.stats.statistics import confusion, ranking

OF_CLASSES = {
    "f1": (confusion.F1, metrics.f1_score),
    "precision": (confusion.Precision, metrics.precision_score),
    "recall": (confusion.Recall, metrics.recall_score),
    "macro_f1": (confusion.MacroF1, partial(metrics.f1_score, average="macro")),
    "balanced_accuracy": (confusion.BalancedAccuracy, metrics.balanced_accuracy_score),
    "mcc": (confusion.Matthews, metrics.matthews_corrcoef),
}
OF_RANKINGS = {
    "auc": (ranking.AreaUnderCurve, metrics.roc_auc_score),
    "average_precision": (ranking.AveragePrecision, metrics.average_precision_score),
}
STATISTICS = OF_CLASSES | OF_RANKINGS
_OF_ALL_CLASSES = ("macro_f1", "balanced_accuracy", "mcc")


class Population(NamedTuple):
    positives: float
    classes: tuple[float, ...]
    """The shares of the classes, for a statistic of all of them."""
    errors: tuple[float, float]
    """The baseline's and the candidate's share of mistakes."""
    alike: float = 0.5
    """The share of the items on which both systems have the same luck."""


_EVEN, _RARE = (0.4, (0.3, 0.3, 0.2, 0.2)), (0.06, (0.8, 0.12, 0.05, 0.03))
POPULATIONS = {
    "ordinary": Population(*_EVEN, (0.3, 0.22)),
    "equal": Population(*_EVEN, (0.25, 0.25)),
    "rare classes": Population(*_RARE, (0.12, 0.07)),
    "near-perfect": Population(*_EVEN, (0.04, 0.005)),
    "rare and near-perfect": Population(*_RARE, (0.02, 0.003)),
    "seldom disagree": Population(*_EVEN, (0.17, 0.14), 1.0),
    "rare and seldom disagree": Population(*_RARE, (0.1, 0.08), 1.0),
    "far apart": Population(*_EVEN, (0.4, 0.03)),
    "20 classes": Population(0.15, tuple(1 / np.arange(1, 21) / (1 / np.arange(1, 21)).sum()), (0.3, 0.15)),
}


def _shares(statistic: str, population: Population) -> np.ndarray:
    own = population.classes if statistic in _OF_ALL_CLASSES else (1 - population.positives, population.positives)
    return np.array(own)


def _confusions(shares: np.ndarray, errors: float) -> np.ndarray:
    """True x predicted chances. A rarer class is missed more often, and mistakes go to the likelier classes."""
    missed = errors / np.sqrt(shares) / np.sqrt(shares).sum()
    return np.where(np.eye(len(shares)), 1 - missed[:, None], np.outer(missed / (1 - shares), shares))


def _separation(errors: float) -> float:
    """The distance between two normal classes that a threshold halfway confuses so often."""
    return -2 * float(special.ndtri(errors))


@cache
def _truth(statistic: str, kind: str, side: int) -> float:
    shares, errors = _shares(statistic, POPULATIONS[kind]), POPULATIONS[kind].errors[side]
    if statistic in OF_CLASSES:
        true, given = np.indices((len(shares),) * 2).reshape(2, -1)
        chances = shares[:, None] * _confusions(shares, errors)
    else:
        points = np.linspace(-9, 15, 200_001)
        true, given = np.repeat([0, 1], len(points)), np.tile(points, 2)
        chances = shares[:, None] * stats.norm.pdf(points, [[0], [_separation(errors)]])
    return float(STATISTICS[statistic][1](true, given, sample_weight=chances.ravel()))


def _of_cluster(rng: np.random.Generator, values: np.ndarray, size: int) -> np.ndarray:
    """Half of the items take the value of their cluster's first."""
    return np.where(rng.random(len(values)) < 0.5, values[np.arange(len(values)) // size * size], values)


def drawn(rng: np.random.Generator, items: int, statistic: str, kind: str, size: int = 1) -> list[dict]:
    """Both systems' columns, in clusters of `size`."""
    population = POPULATIONS[kind]
    shares, shared = _shares(statistic, population), rng.random(items) < population.alike
    labels = _of_cluster(rng, rng.choice(len(shares), items, p=shares), size)
    luck, wrong = (np.where(shared, each[0], each) for each in rng.random((2, 2, items)))
    sides = []
    for errors, own, pick in zip(population.errors, luck, wrong, strict=True):
        own = _of_cluster(rng, own, size)
        if statistic in OF_RANKINGS:
            sides.append({"scores": special.ndtri(own) + _separation(errors) * labels})
            continue
        others = np.where(np.eye(len(shares)), 0, shares)[labels].cumsum(axis=1)
        mistaken = (others < pick[:, None] * others[:, -1:]).sum(axis=1)
        sides.append({"predictions": np.where(own < _confusions(shares, errors).diagonal()[labels], labels, mistaken)})
    return [side | {"labels": labels} | ({"clusters": np.arange(items) // size} if size > 1 else {}) for side in sides]


def _defined(rng: np.random.Generator, *setting: object) -> list[dict]:
    """A draw with one class is refused, and so claims nothing."""
    while True:
        if np.ptp((sides := drawn(rng, *setting))[0]["labels"]):
            return sides


def _influences(statistic: str, side: dict) -> np.ndarray:
    labels = side["labels"] == 1 if statistic in OF_RANKINGS else side["labels"]
    return STATISTICS[statistic][0](side.get("predictions", side.get("scores")), labels).influences()


def pairs(rng, items, statistic, kind, design="paired") -> Trial:
    size, paired = 5 if design == "clusters of 5" else 1, design != "unpaired"
    baseline, candidate = _defined(rng, items, statistic, kind, size)
    candidate = candidate if paired else _defined(rng, items, statistic, kind)[1]
    found = compare(baseline=baseline, candidate=candidate, statistic=statistic, paired=paired)
    before, after = (_influences(statistic, side) for side in (baseline, candidate))
    textbook = around(found.difference, math.hypot(*(after - before if paired else (*before, *after))))
    truth = _truth(statistic, kind, 1) - _truth(statistic, kind, 0)
    return answer(found, found.difference, found.interval, textbook), truth


def alone(rng, items, statistic, kind) -> Trial:
    side = _defined(rng, items, statistic, kind)[1]
    found = mean_interval(**side, statistic=statistic)
    textbook = around(found.estimate, math.hypot(*_influences(statistic, side)))
    return answer(found, found.estimate, found.interval, textbook), _truth(statistic, kind, 1)


def _is_ordinary(setting: dict) -> bool:
    return setting["items"] >= 300 and setting["kind"] in {"ordinary", "equal"}


_SHARED = {"textbook": "plain jackknife", "ordinary": _is_ordinary, "least": 0.93}
STUDIES = [
    Study(
        name="Classifiers: comparison",
        settings=grid(items=(50, 100, 300), statistic=STATISTICS, kind=POPULATIONS),
        draw=pairs,
        most_width=1.15,
        tests=True,
        **_SHARED,
    ),
    Study(
        name="Classifiers: other designs",
        settings=grid(
            items=(50, 300),
            statistic=("f1", "macro_f1", "auc"),
            kind=("equal", "rare classes", "near-perfect", "20 classes"),
            design=("unpaired", "clusters of 5"),
        ),
        draw=pairs,
        tests=True,
        **_SHARED,
    ),
    Study(
        name="Classifiers: one system",
        settings=grid(
            items=(50, 300), statistic=STATISTICS, kind=("ordinary", "rare classes", "near-perfect", "20 classes")
        ),
        draw=alone,
        **_SHARED,
    ),
]
