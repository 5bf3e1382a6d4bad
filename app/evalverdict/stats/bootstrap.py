"""Percentile and BCa intervals (Efron 1987) from any statistic that can be resampled."""

import functools
import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from scipy import special

from evalverdict.stats.distributions import z_critical
from evalverdict.stats.moments import moments, skewness
from evalverdict.stats.numerics import ROUNDING, Bounds, Floats, magnitude_of

_UNBOUNDED = 1e250


class Resampled(Protocol):
    """A statistic that can be worked out again on resampled data."""

    @property
    def units(self) -> int:
        """The number of independent items or clusters."""

    def estimate(self) -> float:
        """The statistic on the data as they are."""

    def replicates(self, resamples: int, rng: np.random.Generator) -> Floats:
        """The statistic on each resample."""

    def jackknife(self) -> Floats:
        """The statistic without each unit in turn."""


class Kept:
    """A statistic that keeps its resamples, so that they can be read twice."""

    def __init__(self, statistic: Resampled) -> None:
        self.units, self.estimate, self.jackknife = statistic.units, statistic.estimate, statistic.jackknife
        self.replicates = functools.cache(statistic.replicates)


class Apart(NamedTuple):
    """The candidate's statistic minus the baseline's, each resampled by itself."""

    baseline: Resampled
    candidate: Resampled

    @property
    def units(self) -> int:
        """The units of the smaller side."""
        return min(side.units for side in self)

    def estimate(self) -> float:
        """The difference on the data as they are."""
        return self.candidate.estimate() - self.baseline.estimate()

    def replicates(self, resamples: int, rng: np.random.Generator) -> Floats:
        """The difference on each pair of resamples."""
        return -self.baseline.replicates(resamples, rng) + self.candidate.replicates(resamples, rng)

    def jackknife(self) -> Floats:
        """How leaving out each unit moves the difference, on the scale of its own side's influences."""
        moves = -self.baseline.jackknife(), self.candidate.jackknife()
        return np.concatenate([(each - each.mean()) * (1 - 1 / len(each)) for each in moves])


@dataclass(frozen=True)
class Bootstrap:
    """What the resamples showed. The estimate is None where the statistic is undefined."""

    estimate: float | None
    standard_error: float | None = None
    bounds: Bounds | None = None
    accelerated: bool = False
    constant: bool = False
    skewed: bool = False
    undefined: int = 0
    """How many resamples had no finite value."""
    skewness: float = 0.0
    """The skewness of the resamples."""


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def bootstrap(
    statistic: Resampled, resamples: int, alpha: float, rng: np.random.Generator, *, bca: bool, magnitude: float = 0.0
) -> Bootstrap:
    """`magnitude` is the size of the data where that, and not the statistic's own size, sets what is rounding."""
    estimate = statistic.estimate()
    if not abs(estimate) < _UNBOUNDED:
        return Bootstrap(None)
    if statistic.units < 2:
        return Bootstrap(estimate)
    replicates = statistic.replicates(resamples, rng)
    finite = replicates[np.abs(replicates) < _UNBOUNDED]
    undefined = resamples - len(finite)
    if len(finite) < 2:
        return Bootstrap(estimate, undefined=undefined)
    tolerance = ROUNDING * max(magnitude, abs(estimate))
    if not undefined and magnitude_of(finite - estimate) <= tolerance:
        return Bootstrap(estimate, 0.0, (estimate, estimate), accelerated=bca, constant=True)
    # A ratio over zero is larger than any other and keeps its place in the tail; 0/0 has no place.
    ranked = replicates[~np.isnan(replicates)].clip(-1e300, 1e300)
    levels = _bca_levels(ranked - estimate, statistic.jackknife(), alpha, tolerance) if bca else None
    low, high = np.quantile(ranked, levels or (alpha / 2, 1 - alpha / 2)).tolist()
    bounds = (low, high) if max(-low, high) < _UNBOUNDED else None
    spread = moments(finite)
    # Cochran's rule, n < 25 g², is a skewness of 0.2 in the mean. Less than three standard errors could be chance.
    skew = skewness(finite, spread)
    skewed = abs(skew) > max(0.2, 3 * math.sqrt(6 / len(finite)))
    return Bootstrap(
        estimate, spread.sd, bounds, accelerated=levels is not None, skewed=skewed, undefined=undefined, skewness=skew
    )


def _bca_levels(deviations: Floats, jackknife: Floats, alpha: float, tolerance: float) -> Bounds | None:
    """The corrected levels, or None where they are undefined. Ties with the estimate count half, as in SciPy."""
    below = np.count_nonzero(deviations < -tolerance) + np.count_nonzero(deviations <= tolerance)
    bias = float(special.ndtri(below / (2 * len(deviations))))
    influence = jackknife.mean() - jackknife
    largest = magnitude_of(influence)
    if not (math.isfinite(bias) and math.isfinite(largest) and np.ptp(jackknife) > 0):
        return None
    influence /= largest
    acceleration = float((influence**3).sum() / (6 * (influence**2).sum() ** 1.5))
    shifts = (bias - z_critical(alpha), bias + z_critical(alpha))
    if any(acceleration * shift >= 1 for shift in shifts):
        return None
    low, high = (float(special.ndtr(bias + shift / (1 - acceleration * shift))) for shift in shifts)
    return low, high
