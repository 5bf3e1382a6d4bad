"""Items that are not independent: their groups, and the effective size of 0/1 scores (Miller 2024)."""

import numpy as np

from evalverdict.stats.distributions import t_critical
from evalverdict.stats.numerics import ROUNDING, Floats, Ints, Numeric
from evalverdict.stats.proportion import wilson


class Clusters:
    """Which items belong together. Methods work along the last axis, so they serve many trials or systems at once."""

    def __init__(self, labels: Ints) -> None:
        _, self.of_item, self.sizes = np.unique(labels, return_inverse=True, return_counts=True)
        self.count = len(self.sizes)
        self._order = np.argsort(self.of_item, kind="stable")
        self._starts = np.cumsum(self.sizes) - self.sizes
        self._in_order = bool((np.diff(self.of_item) >= 0).all())

    @property
    def members(self) -> Ints:
        """One item of each cluster."""
        return np.asarray(self._order[self._starts])

    def split(self) -> list[Ints]:
        """The items of each cluster, in their order."""
        return np.split(self._order, self._starts[1:])

    def totals(self, values: Floats) -> Floats:
        """The sum of the values in each cluster."""
        ordered = values if self._in_order else values[..., self._order]
        return ordered if self.count == len(self.of_item) else np.add.reduceat(ordered, self._starts, axis=-1)

    def means(self, values: Floats) -> Floats:
        """The mean of the values in each cluster."""
        return self.totals(values) / self.sizes


def effective_size(rate: Numeric, standard_error: Numeric, n_scores: float, n_units: float) -> Numeric:
    """How many independent 0/1 scores would be as precise; the number of units when the data show no spread."""
    spread = rate * (1 - rate)
    measured = np.minimum(n_scores, spread / np.maximum(standard_error**2, 1e-300))
    return np.where(np.minimum(standard_error, spread) > ROUNDING, measured, n_units)


def cautious_size(rate: Numeric, size: Numeric, n_units: float) -> Numeric:
    """An effective size that allows for a unit unlike the others, which may not have been drawn.

    The allowance fades as the rarer outcome is seen. Its factor is that of the study "Clusters: mean".
    """
    unseen = 0.5 / n_units * 3 / (3 + size * np.minimum(rate, 1 - rate))
    spread = rate * (1 - rate)
    return np.maximum(size * spread / (spread + unseen), np.minimum(size, n_units))


def clustered_wilson(
    rate: Numeric, standard_error: Numeric, n_scores: float, n_units: float, degrees_of_freedom: float, alpha: float
) -> tuple[Numeric, Numeric]:
    """Wilson's interval at the effective size, with t for z, after Korn and Graubard (1998)."""
    size = cautious_size(rate, effective_size(rate, standard_error, n_scores, n_units), n_units)
    return wilson(rate, size, t_critical(alpha, degrees_of_freedom))
