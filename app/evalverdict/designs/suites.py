"""A design whose units are independent runs on several tasks. Each task is a stratum."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from evalverdict.contract import caveats
from evalverdict.decision.evidence import Measurement
from evalverdict.designs.items import Items
from evalverdict.designs.system import System
from evalverdict.designs.traits import Trait
from evalverdict.stats.difference import DifferenceTest
from evalverdict.stats.influence import Estimate
from evalverdict.stats.interquartile import interquartile_mean


@dataclass(frozen=True, eq=False, kw_only=True)
class Aggregated(System):
    """One side's runs as items of their tasks, or a target as one item. Runs are never 0/1 scores."""

    cut: float | None = None
    """The part that an interquartile mean cuts from each end."""
    mark = None
    even = False

    @cached_property
    def as_estimate(self) -> Estimate:
        if self.cut is None:
            return Estimate.of(self.scores, self.averaging)
        return interquartile_mean(self.scores, self.averaging, self.cut)

    @cached_property
    def estimate(self) -> float:
        return self.as_estimate.value


class UnpairedSuite(Items):
    """Both sides' runs on the same tasks. What a loop adds is a run on every task, so sizes count those of one."""

    def data_traits(self) -> set[Trait]:
        return {Trait.SUITE}

    def units_to_grow(self) -> list[float]:
        return [int(tasks.groups.sizes.min()) for side in self.sides if (tasks := side.item_set.tasks)]

    def needed(self, fewest_units: int) -> str:
        return "2 runs a side on some task, and better 3 on each"

    def measured(self, method: str, test: DifferenceTest, **details: Any) -> Measurement:
        measured, sizes = super().measured(method, test, **details), self.units_to_grow()
        if test.p_value is not None and (tasks := self.candidate.item_set.tasks):
            alone = np.any([side.averaging.alone for side in self.sides if side.item_set.tasks], axis=0)
            measured.warnings += caveats.small_tasks([tasks.names[task] for task in np.flatnonzero(alone)], "run")
        sides = sizes[0] if self.spec.target is None else math.inf, sizes[-1]
        return replace(measured, n=int(min(sizes)), noun="unpaired seed", fewest=3, sides=sides, patience=0.0)
