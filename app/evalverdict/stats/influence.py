"""An estimate, its influences and its degrees of freedom: the one way to a t-test for any smooth statistic.

A statistic says what each cell's influence is. Clusters, pairing and all the pairs of a leaderboard follow from that.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from evalverdict.stats.averaging import Averaging
from evalverdict.stats.clusters import Clusters
from evalverdict.stats.numerics import ROUNDING, Flags, Floats, Ints, Numeric, magnitude_of, safe_unit
from evalverdict.stats.rounding import rounding_sd, written_sd
from evalverdict.stats.satterthwaite import Error, satterthwaite
from evalverdict.stats.sizes import Sizes
from evalverdict.stats.ttest import TTest, beyond_rounding

ONE_PAIR = np.array([0]), np.array([1])
"""The places of a baseline and a candidate in a list of the two."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """A weighted mean of values. Another statistic is a subclass with its own influences."""

    value: float
    values: Floats
    averaging: Averaging
    error_factor: float = 1.0
    degrees_factor: float = 1.0
    """The two factors allow for an estimate that is not the values' own average, as a trimmed mean is not."""

    @classmethod
    def of(cls, values: Floats, averaging: Averaging) -> Self:
        """The average of these values."""
        return cls(averaging.estimate(values), values, averaging)

    @property
    def testable(self) -> bool:
        """Whether there are enough units to show the noise."""
        return self.averaging.testable

    @property
    def concentration(self) -> float:
        """One over the number of equal units that the estimate is worth."""
        return self.averaging.concentration

    @property
    def degrees(self) -> float:
        """The degrees of freedom where the values show no noise."""
        return self.averaging.degrees

    def influences(self) -> Floats:
        """How far each cell moves the estimate. Their squares sum to its variance."""
        return self.averaging.influences(self.values)

    def minus(self, other: Self) -> tuple[float, Floats]:
        """The difference from an estimate on the same cells, with its influences."""
        if type(self) is not Estimate or other.averaging is not self.averaging:
            return self.value - other.value, self.influences() - other.influences()
        # Two plain means differ by the mean of the differences, which keeps the digits of values with a large offset.
        differences = self.values - other.values
        return self.averaging.estimate(differences), self.averaging.influences(differences)

    def error(self, influences: Floats | None = None) -> Error:
        """The error of this estimate by itself. `influences` are its own, if they are at hand."""
        influences = self.influences() if influences is None else influences
        unit = safe_unit(magnitude_of(influences))
        error, degrees = self.error_of_squares(*self.averaging.sums_of_squares(influences / unit), unit)
        return Error(float(error), float(degrees))

    def error_of_squares(
        self, squares: Floats, whole: Numeric, unit: float, partners: Iterable[Self] | None = None
    ) -> Error:
        """The error from sums of squared influences, in `unit`s. With `partners`, there is a row for each."""
        error, degrees = self.averaging.error_of_squares(squares, whole)
        return Error(self.error_factor * unit * error, np.maximum(self.degrees_factor * degrees, 1.0))

    def skewed(self, influences: Floats, *partners: Self) -> bool:
        """Whether these influences, its own or those of a difference, are too skewed for t."""
        return self.averaging.skewed(influences)


def by_side(estimates: Sequence[Estimate], first: Ints, second: Ints) -> Iterator[tuple[int, Ints, Ints]]:
    """Each estimate's place, its pairs and its partners. A pair comes twice if its sides are averaged differently."""
    alike = all(each.averaging is estimates[0].averaging for each in estimates)
    for own, other in [(first, second)] if alike else [(first, second), (second, first)]:
        for pairs in Clusters(own).split() if len(own) > 1 else ONE_PAIR[:1]:
            yield int(own[pairs[0]]), pairs, other[pairs]


def _paired_errors(
    estimates: Sequence[Estimate], first: Ints, second: Ints, squares: Floats, whole: Floats, unit: float
) -> Error:
    """The error of each pair. Where its sides have weights of their own, the more cautious one decides."""
    errors, degrees = np.zeros(len(first)), np.full(len(first), math.inf)
    for own, pairs, others in by_side(estimates, first, second):
        partners = (estimates[other] for other in others)
        found = estimates[own].error_of_squares(squares[pairs], whole[pairs], unit, partners)
        errors[pairs] = np.maximum(errors[pairs], found.standard_error)
        degrees[pairs] = np.minimum(degrees[pairs], found.degrees_of_freedom)
    return Error(errors, degrees)


def errors_of_all(estimates: Sequence[Estimate], first: Ints, second: Ints, magnitude: float) -> tuple[Error, Flags]:
    """The errors of many pairs from matrix products, and which pairs are too alike for those to keep their digits."""
    averaging, unit = estimates[0].averaging, safe_unit(magnitude)
    influences = np.empty((len(estimates), averaging.n_cells))
    for row, estimate in zip(influences, estimates, strict=True):
        row[:] = estimate.influences() / unit

    def of_differences(rows: Floats) -> Floats:
        products = rows @ rows.T
        return np.maximum(products[first, first] + products[second, second] - 2 * products[first, second], 0.0)

    squares = np.column_stack([of_differences(own) for own in np.split(influences, averaging.starts[1:], axis=1)])
    whole = squares.sum(axis=1) if averaging.spanned is None else of_differences(averaging.unit_influences(influences))
    found = _paired_errors(estimates, first, second, squares, whole, unit)
    apart = np.einsum("sc,sc->s", influences, influences)
    rounding = (1e3 * ROUNDING * magnitude / unit) ** 2 * max(each.concentration for each in estimates)
    return found, found.standard_error <= unit * np.sqrt(1e-5 * (apart[first] + apart[second]) + rounding)


def paired_influence_t(baseline: Estimate, candidate: Estimate, magnitude: float, *, in_logs: bool) -> TTest:
    """The t-test of two estimates on the same cells. `magnitude` sets what counts as rounding."""
    sides, (difference, influences) = (baseline, candidate), candidate.minus(baseline)
    difference = beyond_rounding(difference, ROUNDING * magnitude)
    if not (baseline.testable and candidate.testable):
        return TTest(difference, None, 0)
    unit = safe_unit(magnitude)
    squares, whole = baseline.averaging.sums_of_squares(influences if unit == 1 else influences / unit)
    (error,), (degrees,) = _paired_errors(sides, *ONE_PAIR, squares[None], whole[None], unit)
    test = TTest(difference, float(error), float(degrees), skewed=baseline.skewed(influences, candidate))
    return at_least_rounding(test, sides, magnitude, in_logs=in_logs)


def at_least_rounding(test: TTest, sides: Sequence[Estimate], magnitude: float, *, in_logs: bool) -> TTest:
    """The same test, unless it saw no noise: that of rounding the sides' values then stands in."""
    tolerance, spread = ROUNDING * magnitude, math.sqrt(max(side.concentration for side in sides))
    if (test.standard_error or 0.0) > spread * tolerance / 2:
        return test
    error = spread * sides[-1].error_factor * rounding_sd([side.values for side in sides], tolerance, in_logs=in_logs)
    return TTest(test.difference, error, min(side.degrees for side in sides), constant=True)


def unpaired_influence_t(
    sides: Sequence[Estimate], difference: float, magnitude: float, units: Sequence[float], *, in_logs: bool
) -> TTest:
    """Welch's test on the sides' own errors. One side is held against a target. `units` are what a loop would grow."""
    difference = beyond_rounding(difference, ROUNDING * magnitude)
    if not all(side.testable for side in sides):
        return TTest(difference, None, 0)
    influences = [side.influences() for side in sides]
    errors = [side.error(own) for side, own in zip(sides, influences, strict=True)]
    error, degrees = map(float, satterthwaite(*errors))
    spread = math.sqrt(sum(side.concentration for side in sides))
    if error <= spread * ROUNDING * magnitude / 2:
        noise = written_sd(np.concatenate([side.values for side in sides]), difference, in_logs=in_logs)
        return TTest(
            difference, spread * noise * sides[-1].error_factor, min(side.degrees for side in sides), constant=True
        )
    skewed = any(side.skewed(own) for side, own in zip(sides, influences, strict=True))
    test = TTest(difference, error, degrees, skewed=skewed)
    variances = (count * (own.standard_error / error) ** 2 for count, own in zip(units, errors, strict=True))
    test.sizes = Sizes(tuple(units), tuple(variances))
    return test
