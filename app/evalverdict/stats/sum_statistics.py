"""Statistics that are functions of a few totals, which makes their bootstrap and jackknife cheap."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evalverdict.stats.clusters import Clusters
from evalverdict.stats.numerics import Floats, Numeric, safe_unit
from evalverdict.stats.resampling import distinct_units, resampled_totals


@dataclass(frozen=True)
class SumStatistic:
    """A statistic that is a function of a few totals over the units."""

    columns: Floats
    """Quantities x units."""
    combine: Callable[[Floats, int], Numeric]
    """From the quantities' totals and the number of units to the statistic; not finite where that is undefined."""

    @property
    def units(self) -> int:
        """The number of independent items or clusters."""
        return int(self.columns.shape[1])

    def estimate(self) -> float:
        """The statistic on the data as they are."""
        return float(self.combine(self.columns.sum(axis=1), self.units))

    def replicates(self, resamples: int, rng: np.random.Generator) -> Floats:
        """The statistic on each resample."""
        return np.asarray(self.combine(resampled_totals(self.columns, resamples, rng), self.units))

    def jackknife(self) -> Floats:
        """The statistic without each unit in turn."""
        return np.asarray(self.combine(self.columns.sum(axis=1, keepdims=True) - self.columns, self.units - 1))

    def distinct(self) -> int:
        """The number of units that differ from one another."""
        return len(distinct_units(self.columns)[1])

    def by_cluster(self, clusters: Clusters) -> "SumStatistic":
        """The same statistic, with whole clusters as its units."""
        with_sizes = np.vstack([clusters.totals(self.columns), clusters.sizes])
        return SumStatistic(with_sizes, lambda totals, _: self.combine(totals[:-1], totals[-1]))


def mean(scores: Floats) -> SumStatistic:
    """The mean of the scores."""
    return SumStatistic(scores[None, :], lambda totals, n: totals[0] / n)


def ratio(scores: Floats, denominators: Floats) -> SumStatistic:
    """The sum of the scores over that of the denominators."""
    return SumStatistic(np.vstack([scores, denominators]), lambda totals, _: totals[0] / totals[1])


def weighted_mean(scores: Floats, weights: Floats) -> SumStatistic:
    """The mean of the scores by their weights."""
    weights = weights / safe_unit(float(weights.max()))
    return ratio(scores * weights, weights)


def group_difference(scores: Floats, groups: Floats) -> SumStatistic:
    """The mean of the group marked 1, minus that of the group marked 0."""
    columns = np.vstack([scores * groups, scores * (1 - groups), groups])
    return SumStatistic(columns, lambda totals, n: totals[0] / totals[2] - totals[1] / (n - totals[2]))
