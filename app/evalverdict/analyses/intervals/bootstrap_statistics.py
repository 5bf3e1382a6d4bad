"""The statistics that the bootstrap offers, and the columns that each needs."""

from collections.abc import Callable
from enum import StrEnum

import numpy as np

from evalverdict.contract.checks import one_unit, same_length
from evalverdict.contract.fields import Ids, Probability, ScoreList
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import Request, across_fields
from evalverdict.designs.ids import Vocabulary
from evalverdict.stats import sum_statistics
from evalverdict.stats.clusters import Clusters
from evalverdict.stats.count_statistics import (
    AnyFunction,
    CountStatistic,
    InterquartileMean,
    MacroF1,
    OfCounts,
    Quantile,
)
from evalverdict.stats.numerics import Floats
from evalverdict.stats.sum_statistics import SumStatistic


class Statistic(StrEnum):
    """What to compute on each resample. The conventions are NumPy's, SciPy's and scikit-learn's defaults."""

    MEAN = "mean"
    MEDIAN = "median"
    QUANTILE = "quantile"
    INTERQUARTILE_MEAN = "interquartile_mean"
    WEIGHTED_MEAN = "weighted_mean"
    RATIO = "ratio"
    F1 = "f1"
    MACRO_F1 = "macro_f1"
    GROUP_DIFFERENCE = "group_difference"


NEEDS = {
    Statistic.QUANTILE: "quantile",
    Statistic.WEIGHTED_MEAN: "weights",
    Statistic.RATIO: "denominators",
    Statistic.F1: "labels",
    Statistic.MACRO_F1: "labels",
    Statistic.GROUP_DIFFERENCE: "groups",
}
_OF_SUMS: dict[Statistic, Callable[[Floats, Floats], SumStatistic]] = {
    Statistic.WEIGHTED_MEAN: sum_statistics.weighted_mean,
    Statistic.RATIO: sum_statistics.ratio,
    Statistic.F1: sum_statistics.f1,
    Statistic.GROUP_DIFFERENCE: sum_statistics.group_difference,
}


class BootstrapData(Request):
    scores: ScoreList | None = None
    """One system's scores; for `f1` and `macro_f1`, its predicted classes."""
    baseline: ScoreList | None = None
    """Instead of `scores`: the baseline's."""
    candidate: ScoreList | None = None
    """The candidate's, on the same items in the same order."""
    statistic: Statistic = Statistic.MEAN
    """What to compute."""
    clusters: Ids | None = None
    """Each score's cluster. Whole clusters are then drawn."""
    quantile: Probability | None = None
    """For `quantile`: which one, such as 0.95."""
    weights: ScoreList | None = None
    """For `weighted_mean`: each score's weight, 0 or more."""
    denominators: ScoreList | None = None
    """For `ratio`: the scores' sum is divided by the sum of these, each 0 or more."""
    labels: ScoreList | None = None
    """For `f1` and `macro_f1`: the true classes. Class 1 is the positive."""
    groups: ScoreList | None = None
    """For `group_difference`: 0 or 1 for each score. The statistic is group 1's mean minus group 0's."""

    def sides(self) -> dict[str, Floats]:
        given = {"scores": self.scores, "baseline": self.baseline, "candidate": self.candidate}
        return {name: scores for name, scores in given.items() if scores is not None}

    def grouping(self) -> Clusters | None:
        """The clusters in the order of their ids, so that the order of the rows does not change the resamples."""
        if self.clusters is None:
            return None
        names = Vocabulary()
        codes = names.encode(self.clusters)
        return Clusters(np.argsort(np.argsort(np.array(names.ids(), object)))[codes])

    @across_fields
    def _check_needs(self) -> None:
        if list(self.sides()) not in (["scores"], ["baseline", "candidate"]):
            raise Refusal.at("/scores", "Give either `scores`, or both `baseline` and `candidate`")
        needed = NEEDS.get(self.statistic)
        for name in dict.fromkeys(NEEDS.values()):
            if (getattr(self, name) is None) == (name == needed):
                fault = "needs this field; give it" if name == needed else "does not use this field; set `statistic`"
                raise Refusal.at(f"/{name}", f"The statistic `{self.statistic}` {fault}")

    @across_fields
    def _check_columns(self) -> None:
        first_name, first = next(iter(self.sides().items()))
        for name in ("candidate", "clusters", "weights", "denominators", "labels", "groups"):
            if (column := getattr(self, name)) is None:
                continue
            same_length(f"/{name}", column, first_name, first)
            if name in {"weights", "denominators"} and column.min() < 0:
                raise Refusal.at(f"/{name}/{column.argmin()}", "Input should be at least 0")
        one_unit({f"/{name}": scores for name, scores in self.sides().items()}, of_a_rate=False)
        if self.weights is not None and not self.weights.any():
            raise Refusal.at("/weights", "All weights are 0; give at least one a positive weight")
        if self.groups is not None and (other := (self.groups != 0) & (self.groups != 1)).any():
            raise Refusal.at(f"/groups/{other.argmax()}", "A group should be 0 or 1")
        if self.statistic is Statistic.F1 and self.labels is not None:
            positive_class([*self.sides().values(), self.labels])


def positive_class(columns: list[Floats]) -> float:
    classes = set(np.unique(np.concatenate(columns))[:3].tolist())
    if classes == {0, 100}:
        return 100
    if len(classes - {1}) > 1:
        raise Refusal.at("/labels", "`f1` takes class 1 and one other class; use `macro_f1` for more")
    return 1


def _sum_statistic(data: BootstrapData) -> SumStatistic:
    sides = list(data.sides().values())
    if data.statistic is Statistic.MEAN:
        return sum_statistics.mean(sides[0] if len(sides) == 1 else sides[1] - sides[0])
    column = getattr(data, NEEDS[data.statistic])
    if data.statistic is Statistic.F1:
        positive = positive_class([*sides, column])
        *sides, column = ((values == positive).astype(float) for values in (*sides, column))
    build = _OF_SUMS[data.statistic]
    if len(sides) == 2 and data.statistic is Statistic.F1:
        return build(sides[1], column).minus(build(sides[0], column))
    # The others are linear in the scores.
    return build(sides[0] if len(sides) == 1 else sides[1] - sides[0], column)


def build_statistic(
    data: BootstrapData, function: Callable[[Floats], float] | None = None
) -> SumStatistic | CountStatistic:
    clusters = data.grouping()
    if function is None and (data.statistic is Statistic.MEAN or data.statistic in _OF_SUMS):
        statistic = _sum_statistic(data)
        return statistic if clusters is None else statistic.by_cluster(clusters)

    def of_counts(scores: Floats, labels: Floats) -> OfCounts:
        if function is not None:
            return AnyFunction(scores, function)
        if data.statistic is Statistic.MACRO_F1:
            return MacroF1(scores, labels)
        if data.statistic is Statistic.INTERQUARTILE_MEAN:
            return InterquartileMean(scores)
        return Quantile(scores, 0.5 if data.quantile is None else data.quantile)

    return CountStatistic(of_counts, list(data.sides().values()), data.labels, clusters)
