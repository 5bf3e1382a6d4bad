"""What aligned systems share: their items, with the clusters and the tasks of those."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evalverdict.stats.averaging import Averaging, Even
from evalverdict.stats.clusters import Clusters
from evalverdict.stats.folds import overlap
from evalverdict.stats.numerics import Flags, Floats, Ints


@dataclass(frozen=True, eq=False)
class Tasks:
    names: list[str]
    """The tasks' names, in the order met."""
    groups: Clusters
    weights: Floats | None = None
    """The weight of each task in a macro average; None when every item weighs alike."""

    def keeping(self, items: Flags) -> "Tasks":
        left = np.unique(self.groups.of_item[items])
        weights = None if self.weights is None else self.weights[left]
        return Tasks([self.names[task] for task in left], Clusters(self.groups.of_item[items]), weights)


@dataclass(frozen=True, eq=False)
class ItemSet:
    n_items: int
    clusters: Clusters | None = None
    tasks: Tasks | None = None
    folds: int | None = None
    """The k of k-fold cross-validation, if the items are its folds."""

    @property
    def overlap(self) -> float:
        """What the folds' shared training data multiply an error by. The folds of different tasks share none."""
        if self.folds is None:
            return 1.0
        return overlap(
            int(self.tasks.groups.sizes.max()) if self.tasks and self.stratified else self.n_items, self.folds
        )

    @property
    def stratified(self) -> bool:
        return self.tasks is not None and self.tasks.weights is not None and len(self.tasks.names) > 1

    @property
    def weightless(self) -> bool:
        """Whether only tasks with a weight of 0 are left, so that there is nothing to average."""
        return self.tasks is not None and self.tasks.weights is not None and not self.tasks.weights.any()

    def averaging(self, weights: Floats | None) -> Averaging:
        return self._unweighted if weights is None else self._averaging(weights)

    @cached_property
    def _unweighted(self) -> Averaging:
        return Even(self.n_items) if self.clusters is None and not self.stratified else self._averaging(None)

    def _averaging(self, weights: Floats | None) -> Averaging:
        if self.tasks is None or not self.stratified:
            return Averaging(self.n_items, self.clusters, weights)
        return Averaging(self.n_items, self.clusters, weights, self.tasks.groups, self.tasks.weights)

    def with_other_average(self) -> "ItemSet":
        """The same items, averaged over items if these are averaged over tasks, and else over equal tasks."""
        assert self.tasks is not None
        alike = np.ones(len(self.tasks.names)) if self.tasks.weights is None else None
        return replace(self, tasks=replace(self.tasks, weights=alike))

    def keeping(self, items: Flags) -> "ItemSet":
        return ItemSet(int(items.sum()), self._clusters_of(items), self.tasks and self.tasks.keeping(items), self.folds)

    @cached_property
    def of_tasks(self) -> dict[str, tuple[Ints, "ItemSet"]]:
        """Each task's items, and their set as if there were no others."""
        by_task = zip(self.tasks.names, self.tasks.groups.split(), strict=True) if self.tasks else ()
        return {
            name: (items, ItemSet(len(items), self._clusters_of(items), None, self.folds)) for name, items in by_task
        }

    def _clusters_of(self, items: Flags | Ints) -> Clusters | None:
        return None if self.clusters is None else Clusters(self.clusters.of_item[items])
