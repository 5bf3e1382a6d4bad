"""One system's scores once they are checked and aligned, with the summaries that every analysis of them needs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from evalverdict.contract.scale import Scale, logs
from evalverdict.designs.answers import Answers
from evalverdict.designs.item_set import ItemSet
from evalverdict.designs.replicates import Replicates
from evalverdict.designs.traits import Trait, Traits
from evalverdict.stats.averaging import Averaging
from evalverdict.stats.clusters import Clusters, effective_size
from evalverdict.stats.influence import Estimate
from evalverdict.stats.moments import Moments, moments, unbiased_skewness
from evalverdict.stats.numerics import Bounds, Flags, Floats, Ints, pass_mark, shared_pass_mark
from evalverdict.stats.satterthwaite import Error, with_replicates

OVER_TASKS = " over tasks"


@dataclass(frozen=True, eq=False)
class System:
    """One system's scores on a set of items."""

    name: str | None
    scores: Floats
    item_set: ItemSet
    item_of: Ints | None = None
    """Each score's item, counted from 0; None when there is one score an item, in the items' order."""
    replicates: Replicates | None = None
    metrics: dict[str, Floats] = field(default_factory=dict)
    weights: Floats | None = None
    """Each score's weight."""
    scale: Scale = Scale.LINEAR
    """The scale that `scores` are on. Logs are never 0/1 scores, whatever their values."""
    known_mark: float | None = None
    """The pass mark of the system which this is a task of. A task without a pass could not tell 0/1 from 0/100."""
    labels: Floats | None = None
    """Each score's trusted label, or NaN."""
    filled: Flags | None = None
    """With labels: the scores that were missing, and count as they stand whatever the judge's scale."""
    answers: Answers | None = None

    @property
    def corrected(self) -> bool:
        """Whether the estimate is a judge's, corrected by a few labels."""
        return False

    @property
    def in_logs(self) -> bool:
        return self.scale is Scale.LOG

    def on_items(self, item_set: ItemSet) -> "System":
        return replace(self, item_set=item_set)

    def on_scale(self, scale: Scale, pointer: str) -> "System":
        return (
            self if scale is Scale.LINEAR else replace(self, scores=logs(self.scores, lambda _: pointer), scale=scale)
        )

    def scored_by(self, column: str | None) -> "System":
        """The system by a further column, or by its own answers, which are NaN where they were missing.

        The weights are the scores' own: a latency does not count by the words of its answer.
        """
        scores = self.answers.scored(self.scores) if column is None and self.answers else self.metrics[column or ""]
        return replace(self, scores=scores, metrics={}, weights=None, labels=None, filled=None)

    @cached_property
    def task_rows(self) -> list[Ints]:
        """The scores of each task. Where a task has one score an item, they are in the items' order."""
        tasks, item_of, parts = (
            self.item_set.tasks,
            self.item_of,
            [items for items, _ in self.item_set.of_tasks.values()],
        )
        if tasks is None or item_of is None:
            return parts
        split = zip(Clusters(tasks.groups.of_item[item_of]).split(), parts, strict=True)
        return [rows if len(rows) > len(items) else rows[item_of[rows].argsort()] for rows, items in split]

    @cached_property
    def of_tasks(self) -> dict[str, "System"]:
        """Each task as a system of that name, without the further columns."""
        parts = zip(self.item_set.of_tasks.items(), self.task_rows, strict=True)
        return {name: self._part(name, rows, *part) for (name, part), rows in parts}

    def _part(self, name: str, rows: Ints, items: Ints, item_set: ItemSet) -> "System":
        item_of = None
        if self.item_of is not None and len(rows) > len(items):
            item_of = np.searchsorted(items, self.item_of[rows])
        replicates = self.replicates and Replicates(
            self.replicates.ids, self.replicates.of_score[rows], np.arange(len(rows)) if item_of is None else item_of
        )
        weights = None if self.weights is None else self.weights[rows]
        filled, scores = None if self.filled is None else self.filled[rows], self.scores[rows]
        columns, answers = (item_of, replicates), self.answers and self.answers.select(rows)
        return System(name, scores, item_set, *columns, {}, weights, self.scale, self.mark, None, filled, answers)

    @property
    def clusters(self) -> Clusters | None:
        return self.item_set.clusters

    @cached_property
    def item_weights(self) -> Floats | None:
        """The mean of each item's samples' weights; None unless some scores weigh more than others."""
        if self.weights is None or self.weights.min() == self.weights.max():
            return None
        return self._by_item(self.weights)

    def _by_item(self, values: Floats) -> Floats:
        return values if self.item_of is None else np.bincount(self.item_of, values) / np.bincount(self.item_of)

    @cached_property
    def _relative_weights(self) -> Floats | None:
        """Each sample's weight over its item's. The samples of an item without weight count alike."""
        if self.item_of is None or self.weights is None or self.item_weights is None:
            return None
        of_item = self.item_weights[self.item_of]
        return np.divide(self.weights, of_item, out=np.ones(self.n_scores), where=of_item > 0)

    @cached_property
    def item_means(self) -> Floats:
        if self._relative_weights is None:
            return self._by_item(self.scores)
        return np.clip(self._by_item(self._relative_weights * self.scores), self.scores.min(), self.scores.max())

    @property
    def unit_means(self) -> Floats:
        """The means of the independent units: clusters, or else items."""
        return self.item_means if self.clusters is None else self.clusters.means(self.item_means)

    @cached_property
    def summary(self) -> Moments:
        """The moments of the item means, each counted alike."""
        return moments(self.item_means)

    @cached_property
    def spread(self) -> Moments:
        """The moments of the values that show how much items differ."""
        return self.summary

    @cached_property
    def weighed(self) -> Moments:
        """The moments of `spread`, with the estimate as their mean."""
        return self.spread._replace(mean=self.estimate)

    @cached_property
    def magnitude(self) -> float:
        """The size that sets what counts as rounding."""
        return self.scale.magnitude(self.summary, self.spread)

    @property
    def stratified(self) -> bool:
        return self.item_set.stratified

    @property
    def average(self) -> str:
        """What the estimate is, in words."""
        return "mean" if self.even else "mean" + OVER_TASKS if self.stratified else "weighted mean"

    @cached_property
    def traits(self) -> Traits:
        """What sets it apart from a list of independent scores that weigh alike."""
        holding = {
            Trait.GROUPED: self.grouped,
            Trait.REPLICATES: self.n_replicates > 1,
            Trait.WEIGHTS: self.item_weights is not None,
            Trait.STRATA: self.stratified,
            Trait.LABELS: self.corrected,
            Trait.FOLDS: self.item_set.folds is not None,
        }
        return frozenset(trait for trait, holds in holding.items() if holds)

    @property
    def limits(self) -> Bounds:
        """The values that the estimate can take, where its kind alone says so."""
        return -math.inf, math.inf

    @property
    def bounded(self) -> bool:
        """Whether all its scores, as they were given, lie from 0 to 1."""
        return (
            not (self.in_logs or self.corrected or self.item_set.folds)
            and self.scores.min() >= 0
            and self.scores.max() <= 1
        )

    @property
    def has_unequal_clusters(self) -> bool:
        return self.clusters is not None and self.clusters.sizes.min() < self.clusters.sizes.max()

    @cached_property
    def even(self) -> bool:
        """Whether every item weighs alike in the estimate."""
        return self.item_weights is None and not self.stratified

    @cached_property
    def averaging(self) -> Averaging:
        return self.item_set.averaging(self.item_weights)

    @cached_property
    def estimate(self) -> float:
        return self.summary.mean if self.even else self.averaging.estimate(self.item_means)

    @cached_property
    def as_estimate(self) -> Estimate:
        return Estimate(self.estimate, self.item_means, self.averaging, self.item_set.overlap)

    @cached_property
    def mark(self) -> float | None:
        return None if self.scale is Scale.LOG or self.item_set.folds else self.known_mark or pass_mark(self.scores)

    @property
    def n_scores(self) -> int:
        return len(self.scores)

    @property
    def n_units(self) -> int:
        return self.item_set.n_items if self.clusters is None else self.clusters.count

    @property
    def plain(self) -> bool:
        """Whether the item means are independent and weigh alike, so that their moments say everything."""
        return self.even and self.clusters is None

    @property
    def testable(self) -> bool:
        return self.averaging.testable

    @property
    def concentration(self) -> float:
        return self.averaging.concentration

    @property
    def grouped(self) -> bool:
        return self.item_of is not None or self.clusters is not None or self.n_replicates > 1

    @cached_property
    def influences(self) -> Floats:
        """Each cell's influence on this system's own estimate."""
        return self.as_estimate.influences()

    @cached_property
    def item_error(self) -> Error:
        """The error from the choice of items alone; 0 when too few units cannot show it."""
        if not self.testable:
            return Error(0.0, 1)
        if self.plain and not self.corrected:
            return Error(self.item_set.overlap * self.summary.standard_error, self.n_units - 1)
        return self.as_estimate.error(self.influences)

    @property
    def rate(self) -> float:
        return min(1.0, self.estimate / (self.mark or 1.0))

    def effective_size(self, standard_error: float) -> float:
        """How many independent 0/1 scores would have this standard error."""
        efficiency = 1.0 if self.even else self.averaging.efficiency
        sizes = efficiency * self.n_scores, self.n_units if self.even else 1 / self.concentration
        return float(effective_size(self.rate, standard_error / (self.mark or 1.0), *sizes))

    @cached_property
    def replicate_means(self) -> Floats:
        if self.replicates is None:
            return np.empty(0)
        if self.even:
            return self.replicates.means(self.scores)
        weights = self.averaging.weights if self.item_of is None else self.averaging.weights[self.item_of]
        relative = self._relative_weights
        return self.replicates.means(self.scores, weights if relative is None else weights * relative)

    @property
    def n_replicates(self) -> int:
        return 0 if self.replicates is None else len(self.replicates.ids)

    def shares_replicates(self, other: "System") -> bool:
        return bool(self.replicates and other.replicates and self.replicates.sorted_ids == other.replicates.sorted_ids)

    @cached_property
    def replicate_error(self) -> Error:
        if self.n_replicates < 2:
            return Error(0.0, math.inf)
        return Error(moments(self.replicate_means).standard_error, self.n_replicates - 1)

    @cached_property
    def error(self) -> Error:
        return with_replicates(self.item_error, self.replicate_error) if self.n_replicates > 1 else self.item_error

    @property
    def standard_error(self) -> float:
        return float(self.error.standard_error)

    @property
    def skewness(self) -> float:
        """The estimate's skewness. What replicates add to its error is taken to be symmetric."""
        if self.plain:
            of_items = unbiased_skewness(self.item_means, self.summary) / math.sqrt(self.summary.n)
        else:
            of_items = self.averaging.skewness(self.influences)
        return (
            of_items * (self.item_error.standard_error / self.standard_error) ** 3
            if self.n_replicates > 1
            else of_items
        )


def pass_mark_of(systems: Sequence[System]) -> float | None:
    """What a pass is worth, if all these systems' estimates are pass rates."""
    return shared_pass_mark(*(system.mark for system in systems))


def shared_tasks(systems: Sequence[System]) -> list[str]:
    """The tasks on which every system has a figure."""
    return [task for task in systems[0].of_tasks if all(task in system.of_tasks for system in systems)]


def average_of(systems: Sequence[System]) -> str:
    """What these systems' estimates are, in words."""
    return next((system.average for system in systems if system.average != "mean"), "mean")
