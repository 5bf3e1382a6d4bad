"""One system's scores once they are checked and aligned, with the summaries that every analysis of them needs."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from evalverdict.contract.scale import Scale, logs
from evalverdict.scores.replicates import Replicates
from evalverdict.stats.clusters import Clusters, clustered_wilson, effective_size, robust_standard_error
from evalverdict.stats.distributions import t_critical, z_critical
from evalverdict.stats.moments import Moments, moments
from evalverdict.stats.numerics import Bounds, Floats, Ints, pass_mark
from evalverdict.stats.proportion import wilson


@dataclass(frozen=True, eq=False)
class System:
    name: str | None
    scores: Floats
    item_of: Ints | None = None
    """Each score's item, counted from 0; None when there is one score an item, in the items' order."""
    clusters: Clusters | None = None
    replicates: Replicates | None = None
    metrics: dict[str, Floats] = field(default_factory=dict)
    scale: Scale = Scale.LINEAR
    """The scale that `scores` are on. Logs are never 0/1 scores, whatever their values."""

    def on_scale(self, scale: Scale, pointer: str) -> "System":
        return (
            self if scale is Scale.LINEAR else replace(self, scores=logs(self.scores, lambda _: pointer), scale=scale)
        )

    @cached_property
    def item_means(self) -> Floats:
        if self.item_of is None:
            return self.scores
        return np.bincount(self.item_of, self.scores) / np.bincount(self.item_of)

    @property
    def unit_means(self) -> Floats:
        """The means of the independent units: clusters, or else items."""
        return self.item_means if self.clusters is None else self.clusters.means(self.item_means)

    @cached_property
    def summary(self) -> Moments:
        return moments(self.item_means)

    @cached_property
    def mark(self) -> float | None:
        return None if self.scale is Scale.LOG else pass_mark(self.scores)

    @property
    def n_scores(self) -> int:
        return len(self.scores)

    @property
    def n_units(self) -> int:
        return self.summary.n if self.clusters is None else self.clusters.count

    @property
    def concentration(self) -> float:
        return 1 / self.summary.n if self.clusters is None else self.clusters.concentration

    @property
    def grouped(self) -> bool:
        return self.item_of is not None or self.clusters is not None or self.n_replicates > 1

    @cached_property
    def item_error(self) -> float:
        """The standard error from the choice of items alone; 0 when one unit cannot show it."""
        if self.clusters is None or self.n_units < 2:
            return self.summary.standard_error if self.n_units > 1 else 0.0
        return float(robust_standard_error(self.item_means, self.clusters))

    @property
    def rate(self) -> float:
        return min(1.0, self.summary.mean / (self.mark or 1.0))

    @cached_property
    def effective_size(self) -> float:
        return float(effective_size(self.rate, self.item_error / (self.mark or 1.0), self.n_scores, self.n_units))

    @cached_property
    def replicate_means(self) -> Floats:
        return np.empty(0) if self.replicates is None else self.replicates.means(self.scores)

    @property
    def n_replicates(self) -> int:
        return 0 if self.replicates is None else len(self.replicates.ids)

    def shares_replicates(self, other: "System") -> bool:
        return bool(self.replicates and other.replicates and self.replicates.sorted_ids == other.replicates.sorted_ids)

    @cached_property
    def replicate_error(self) -> float:
        return moments(self.replicate_means).standard_error if self.replicates else 0.0

    @property
    def standard_error(self) -> float:
        return math.hypot(self.item_error, self.replicate_error)

    @property
    def replicate_degrees(self) -> float:
        """The most degrees of freedom that the replicates allow."""
        return self.n_replicates - 1 if self.n_replicates > 1 else math.inf

    def bounds(self, alpha: float) -> Bounds | None:
        units = int(min(self.n_units, self.replicate_degrees + 1))
        unit = self.mark or 1.0
        if self.mark is not None and not self.grouped:
            low, high = wilson(self.rate, self.n_scores, z_critical(alpha))
        elif units < 2:
            return None
        elif self.mark is not None:
            low, high = clustered_wilson(
                self.rate, self.standard_error / unit, self.n_scores, self.n_units, units - 1, alpha
            )
        else:
            half_width = t_critical(alpha, units - 1) * self.standard_error
            return self.summary.mean - half_width, self.summary.mean + half_width
        return unit * float(low), unit * float(high)
