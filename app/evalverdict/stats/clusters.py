"""Items that are not independent: cluster-robust standard errors and effective sizes (Miller 2024)."""

import numpy as np

from evalverdict.stats.distributions import t_critical
from evalverdict.stats.numerics import ROUNDING, Floats, Ints, Numeric, magnitude_of, safe_unit
from evalverdict.stats.proportion import wilson


class Clusters:
    """Which items belong together. Methods work along the last axis, so they serve many trials or systems at once."""

    def __init__(self, labels: Ints) -> None:
        _, self.of_item, self.sizes = np.unique(labels, return_inverse=True, return_counts=True)
        self.count = len(self.sizes)
        self._order = np.argsort(self.of_item, kind="stable")
        self._starts = np.cumsum(self.sizes) - self.sizes

    @property
    def concentration(self) -> float:
        """The sum of each cluster's squared share of the items: 1 / count when they are of one size."""
        return float(((self.sizes / len(self.of_item)) ** 2).sum())

    def totals(self, values: Floats) -> Floats:
        return np.add.reduceat(values[..., self._order], self._starts, axis=-1)

    def means(self, values: Floats) -> Floats:
        return self.totals(values) / self.sizes


def robust_standard_error(item_means: Floats, clusters: Clusters | None = None) -> Numeric:
    """The CR1 standard error of the mean. Without clusters it is the sample SD over sqrt(n)."""
    residuals = item_means - item_means.mean(axis=-1, keepdims=True)
    totals = residuals if clusters is None else clusters.totals(residuals)
    count = totals.shape[-1]
    unit = safe_unit(magnitude_of(totals))
    totals /= unit
    return unit * np.sqrt(count / (count - 1) * np.einsum("...i,...i", totals, totals)) / item_means.shape[-1]


def effective_size(rate: Numeric, standard_error: Numeric, n_scores: int, n_units: int) -> Numeric:
    """How many independent 0/1 scores would be as precise; the number of units when the data show no spread."""
    spread = rate * (1 - rate)
    measured = np.minimum(n_scores, spread / np.maximum(standard_error**2, 1e-300))
    return np.where(standard_error > ROUNDING * np.sqrt(spread), measured, n_units)


def clustered_wilson(
    rate: Numeric, standard_error: Numeric, n_scores: int, n_units: int, degrees_of_freedom: int, alpha: float
) -> tuple[Numeric, Numeric]:
    """Wilson's interval at the effective size, with t for z, after Korn and Graubard (1998)."""
    return wilson(rate, effective_size(rate, standard_error, n_scores, n_units), t_critical(alpha, degrees_of_freedom))


def boundary_variance(concentration: float, smaller_effective_size: Numeric) -> Numeric:
    """Added to the variance of a difference of 0/1 means, which near 100% is often estimated as nearly zero."""
    return 2 * concentration / smaller_effective_size
