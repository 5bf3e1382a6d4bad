"""The statistics that the bootstrap offers, and the columns that each needs."""

from enum import StrEnum
from typing import Any, Self

import numpy as np

from evalverdict.contract.checks import one_unit, same_length
from evalverdict.contract.fields import Flag, Ids, Label, Probability, ScoreList, ScoresOrLabels, as_id
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import Request, across_fields
from evalverdict.contract.statistics import (
    MEANS,
    OF_ONE_CLASS,
    OF_PREDICTIONS,
    QUANTILES,
    WITH_LABELS,
    ItemStatistic,
    StatisticRules,
)
from evalverdict.designs.ids import Vocabulary
from evalverdict.stats.clusters import Clusters


class Statistic(StrEnum):
    """What to compute on each resample. The conventions are NumPy's, SciPy's, scikit-learn's and sacreBLEU's."""

    MEAN = "mean"
    MEDIAN = "median"
    QUANTILE = "quantile"
    INTERQUARTILE_MEAN = "interquartile_mean"
    WEIGHTED_MEAN = "weighted_mean"
    RATIO = "ratio"
    F1 = "f1"
    MACRO_F1 = "macro_f1"
    GROUP_DIFFERENCE = "group_difference"
    ACCURACY = "accuracy"
    PRECISION = "precision"
    RECALL = "recall"
    BALANCED_ACCURACY = "balanced_accuracy"
    MCC = "mcc"
    AUC = "auc"
    AVERAGE_PRECISION = "average_precision"
    BLEU = "bleu"
    CHRF = "chrf"


NEEDS = {
    Statistic.QUANTILE: "quantile",
    Statistic.WEIGHTED_MEAN: "weights",
    Statistic.RATIO: "denominators",
    **{each: "labels" for each in Statistic if each in WITH_LABELS},
    Statistic.GROUP_DIFFERENCE: "groups",
}
_SHARED_COLUMNS = ("clusters", "weights", "denominators", "labels", "groups")


class BootstrapData(Request):
    scores: ScoresOrLabels | None = None
    """One system's scores. For a statistic of classes or texts, its predictions."""
    predictions: ScoresOrLabels | None = None
    """For a statistic of classes or texts: the same as `scores`, by the name that other routes use."""
    baseline: ScoresOrLabels | None = None
    """Instead of `scores`: the baseline's."""
    candidate: ScoresOrLabels | None = None
    """The candidate's. When paired, they are on the same items in the same order."""
    paired: Flag = True
    """If false, each side is resampled by itself. Other lists then hold the baseline's rows, then the candidate's."""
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
    labels: ScoresOrLabels | None = None
    """For a classifier's statistics: the true classes. For `bleu` and `chrf`: the references."""
    positive_label: Label | None = None
    """For f1, precision, recall, auc and average_precision: the class to find among all others. If not given, 1."""
    groups: ScoreList | None = None
    """For `group_difference`: 0 or 1 for each score. The statistic is group 1's mean minus group 0's."""

    def sides(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in ("scores", "predictions", "baseline", "candidate")}
        return {name: scores for name, scores in given.items() if scores is not None}

    def apart(self) -> list[Self]:
        """The data, or each unpaired side as if it were the only one. Sides of one size may share a list."""
        if self.paired:
            return [self]
        before, after = self.sides().values()
        given = {name: column for name in _SHARED_COLUMNS if (column := getattr(self, name)) is not None}
        alone = {"baseline": None, "candidate": None, "paired": True}
        return [
            self.model_copy(update=alone | {"scores": side} | {name: column[rows] for name, column in given.items()})
            for side, rows in ((before, slice(len(before))), (after, slice(-len(after), None)))
        ]

    @property
    def is_shared(self) -> bool:
        """Whether comparisons have the statistic too, and it is no mean."""
        return self.statistic in (WITH_LABELS | QUANTILES) - MEANS

    def shared_rules(self) -> StatisticRules:
        """A shared statistic as comparisons have it. This may read every row, to find the positive class."""
        positive = self.positive_label
        if positive is None and self.statistic in OF_ONE_CLASS and self._classes() == {"0", "100"}:
            positive = 100
        return StatisticRules(statistic=ItemStatistic(self.statistic), quantile=self.quantile, positive_label=positive)

    def _classes(self) -> set[str]:
        columns = [self.labels, *(self.sides().values() if self.statistic in OF_PREDICTIONS else ())]
        return set(map(str, set().union(*map(classes_of, columns))))

    def grouping(self) -> Clusters | None:
        """The clusters in the order of their ids, so that the order of the rows does not change the resamples."""
        if self.clusters is None:
            return None
        names = Vocabulary()
        codes = names.encode(self.clusters)
        return Clusters(np.argsort(np.argsort(np.array(names.ids(), object)))[codes])

    @across_fields
    def _check_needs(self) -> None:
        if list(self.sides()) not in (["scores"], ["predictions"], ["baseline", "candidate"]):
            raise Refusal.at("/scores", "Give either `scores`, or both `baseline` and `candidate`")
        if self.baseline is None:
            self.refuse_unused(["paired"], "`baseline` and `candidate`")
        if self.statistic not in OF_ONE_CLASS:
            self.refuse_unused(["positive_label"], "a statistic of one class, such as f1", "set `statistic`")
        for name, side in self.sides().items():
            if self.statistic not in OF_PREDICTIONS and (isinstance(side, list) or name == "predictions"):
                message = f"The statistic `{self.statistic}` takes numbers; for classes or texts, set `statistic`"
                raise Refusal.at(f"/{name}", message)
        needed = NEEDS.get(self.statistic)
        for name in dict.fromkeys(NEEDS.values()):
            if (getattr(self, name) is None) == (name == needed):
                fault = "needs this field; give it" if name == needed else "does not use this field; set `statistic`"
                raise Refusal.at(f"/{name}", f"The statistic `{self.statistic}` {fault}")

    @across_fields
    def _check_columns(self) -> None:
        (first_name, first), sizes = next(iter(self.sides().items())), list(map(len, self.sides().values()))
        for name in ("candidate",) * self.paired + _SHARED_COLUMNS:
            if (column := getattr(self, name)) is None:
                continue
            if self.paired:
                same_length(f"/{name}", column, first_name, first)
            elif len(column) != sum(sizes) and {len(column)} != set(sizes):
                message = f"Has {len(column):,} values; give the baseline's {sizes[0]:,}, then the other {sizes[1]:,}"
                raise Refusal.at(f"/{name}", message, "pairing_error")
            if name in {"weights", "denominators"} and column.min() < 0:
                raise Refusal.at(f"/{name}/{column.argmin()}", "Input should be at least 0")
        if self.labels is None:
            one_unit({f"/{name}": scores for name, scores in self.sides().items()}, of_a_rate=False)
        if any(side.weights is not None and not side.weights.any() for side in self.apart()):
            raise Refusal.at("/weights", "All weights are 0; give at least one a positive weight")
        if self.groups is not None and (other := (self.groups != 0) & (self.groups != 1)).any():
            raise Refusal.at(f"/groups/{other.argmax()}", "A group should be 0 or 1")
        if (
            self.statistic in OF_ONE_CLASS
            and self.positive_label is None
            and len(classes := self._classes() - {"1"}) > 1
            and classes != {"0", "100"}
        ):
            fix = "set `positive_label`, or use `macro_f1` for all classes"
            raise Refusal.at("/labels", f"`{self.statistic}` takes class 1 and one other class; {fix}")


def classes_of(column: Any) -> list[str | int]:
    """A column's values as ids, so that 1.0 is the class 1."""
    if isinstance(column, list):
        return column
    distinct, places = np.unique(column, return_inverse=True)
    names = [str(value) if (whole := as_id(value)) is None else whole for value in distinct.tolist()]
    return list(np.array(names, object)[places])
