"""How values are averaged, and each cell's influence on the average: for means, ratios and macro averages alike.

The estimate is a weighted sum of values. Strata, such as tasks, are fixed, so a value's residual is its distance from
its own stratum's mean. A cell is a cluster's part of one stratum, or one item where there are no clusters.
"""

import math
from functools import cached_property

import numpy as np

from evalverdict.stats.clusters import Clusters
from evalverdict.stats.moments import misleading_skew, moments, unbiased_skewness
from evalverdict.stats.numerics import ROUNDING, Floats, Ints, Numeric, magnitude_of, safe_unit
from evalverdict.stats.satterthwaite import Error, combined_degrees

# A cell with all but this much of its stratum's weight is the stratum's mean, and shows nothing of its noise.
_ALONE = 5e-7


def _bell_mccaffrey(leverages: Floats, starts: Ints) -> Floats:
    """The degrees of freedom of each stratum's CR2 variance (Bell and McCaffrey 2002): G - 1 for G equal cells."""
    odds = leverages**2 / np.maximum(1 - leverages, _ALONE)
    crossed = np.maximum(np.add.reduceat(odds, starts) ** 2 - np.add.reduceat(odds**2, starts), 0)
    return np.asarray(np.maximum(1 / (np.add.reduceat(leverages**2, starts) + crossed), 1))


class Averaging:
    """How n values become one estimate. `weights` hold within a stratum, and `stratum_weights` between the strata."""

    def __init__(
        self,
        n: int,
        clusters: Clusters | None = None,
        weights: Floats | None = None,
        strata: Clusters | None = None,
        stratum_weights: Floats | None = None,
    ) -> None:
        self.clusters, self._strata = clusters, strata
        self.even = weights is None and strata is None
        self._stratum_of = np.zeros(n, np.intp) if strata is None else strata.of_item
        given = np.ones(n) if weights is None else weights
        self._within = given / np.bincount(self._stratum_of, given)[self._stratum_of]
        between = np.ones(strata.count if strata else 1) if stratum_weights is None else stratum_weights
        self._between = between / between.sum()
        self.weights = self._within if strata is None else self._within * self._between[self._stratum_of]
        self._cells = clusters
        if strata is not None:
            units = np.arange(n) if clusters is None else clusters.of_item
            self._cells = Clusters(self._stratum_of * n + units)
        self._cell_stratum = self._stratum_of if self._cells is None else self._stratum_of[self._cells.members]
        self.n_cells = len(self._cell_stratum)
        self.starts = np.searchsorted(self._cell_stratum, np.arange(len(between)))
        """Where each stratum's cells begin."""
        self._counts = np.diff(self.starts, append=self.n_cells)
        self._leverages = self.of_cells(self._within)
        alone = np.maximum.reduceat(self._leverages, self.starts) > 1 - _ALONE
        self.alone, self._measured = alone & (self._between > 0), ~alone & (self._between > 0)
        self.spanned = None
        """The cells' clusters, if a cluster has cells in several strata."""
        if clusters is not None and self._cells is not None and self._cells.count > clusters.count:
            self.spanned = Clusters(clusters.of_item[self._cells.members])

    def of_cells(self, values: Floats) -> Floats:
        """The totals of the cells."""
        return values if self._cells is None else self._cells.totals(values)

    def of_units(self, values: Floats) -> Floats:
        """The totals of the independent units: clusters, or else items."""
        return values if self.clusters is None else self.clusters.totals(values)

    @property
    def testable(self) -> bool:
        """Whether any stratum that counts has cells to show its noise."""
        return bool(self._measured.any())

    @cached_property
    def concentration(self) -> float:
        """The sum of each unit's squared share of the estimate: 1 / G for G equal units."""
        return float((self.of_units(self.weights) ** 2).sum())

    @cached_property
    def efficiency(self) -> float:
        """The part of the items that would do as well if they weighed alike (Kish 1965)."""
        return 1.0 if self.even else float(1 / (len(self.weights) * (self.weights**2).sum()))

    @cached_property
    def degrees(self) -> float:
        """The degrees of freedom of a variance over all units, as if there were no strata."""
        return float(_bell_mccaffrey(self.of_units(self.weights), np.zeros(1, np.intp))[0])

    @cached_property
    def _stratum_degrees(self) -> Floats:
        return _bell_mccaffrey(self._leverages, self.starts)

    def estimate(self, values: Floats) -> float:
        """The weighted average, which rounding cannot take outside the values."""
        return float(np.clip((self.weights * values).sum(), values.min(), values.max()))

    def residuals(self, values: Floats) -> Floats:
        """Each value's distance from its stratum's mean, times its weight."""
        # Taking one value off first keeps the digits of values with a large offset.
        shifted = values - values[0]
        means = self._stratum_means(shifted)
        return np.asarray(self.weights * (shifted - (means if self._strata is None else means[self._stratum_of])))

    def _stratum_means(self, values: Floats) -> Floats:
        parts = self._within * values
        return np.array([parts.sum()]) if self._strata is None else self._strata.totals(parts)

    @cached_property
    def _shrinkage(self) -> Floats:
        return np.sqrt(np.maximum(1 - self._leverages, _ALONE))

    def influences(self, values: Floats) -> Floats:
        """Each cell's influence on the estimate, corrected for its leverage (CR2)."""
        influences: Floats = self.of_cells(self.residuals(values)) / self._shrinkage
        if self.alone.any():
            # A stratum of one cell has no mean but its own, so it is held against the other strata.
            gaps = self._stratum_means(values - self.estimate(values))
            of_stratum = self._between * gaps / np.maximum(1 - self._between, _ALONE)
            # Its other cells, if it has any, have no weight.
            lone = self.alone[self._cell_stratum]
            influences[lone] = (of_stratum[self._cell_stratum] * (self._leverages > 0.5))[lone]
        return influences

    def unit_influences(self, influences: Floats) -> Floats:
        """The influences of the independent units, from those of their cells."""
        return influences if self.spanned is None else self.spanned.totals(influences)

    def skewed(self, influences: Floats) -> bool:
        """Whether the influences are too skewed for t. Strata of unlike noise are first brought to one scale."""
        units = self.unit_influences(influences)
        if self._strata is not None and self.spanned is None:
            units = influences / safe_unit(magnitude_of(influences))
            spreads = np.sqrt(np.add.reduceat(units**2, self.starts) / self._counts)
            varied = (self._measured & (spreads > ROUNDING * spreads.max()))[self._cell_stratum]
            units = units[varied] / spreads[self._cell_stratum][varied]
        return len(units) > 0 and misleading_skew(units, moments(units))

    def skewness(self, influences: Floats) -> float:
        """The estimate's skewness. Influences are taken per unit of weight, or the heaviest alone would set it."""
        weights = self.unit_influences(self.of_cells(self.weights))
        counted = weights > ROUNDING * weights.max()
        values, weights = self.unit_influences(influences)[counted] / weights[counted], weights[counted]
        return unbiased_skewness(values, moments(values)) * float((weights**3).sum() / (weights**2).sum() ** 1.5)

    def sums_of_squares(self, influences: Floats) -> tuple[Floats, Numeric]:
        """The sums of the squared influences: each stratum's, and that of the whole units."""
        squares = np.add.reduceat(influences**2, self.starts)
        return squares, squares.sum() if self.spanned is None else (self.unit_influences(influences) ** 2).sum()

    def error_of_squares(self, squares: Floats, whole: Numeric) -> Error:
        """The error from `sums_of_squares`, of which there may be a row for each of many pairs."""
        degrees = self._stratum_degrees
        if len(degrees) == 1:
            return Error(np.sqrt(whole), degrees[0])
        if self.alone.any() and self.testable:
            # Such a stratum is taken to be at least as noisy as the rest, whose noise is pooled.
            pooled_degrees = degrees[self._measured].sum()
            concentrations = np.add.reduceat(self._leverages**2, self.starts) * self._between**2
            of_one_cell = squares[..., self._measured] / np.maximum(concentrations[self._measured], 1e-300)
            pooled = (of_one_cell * degrees[self._measured]).sum(axis=-1, keepdims=True) / pooled_degrees
            added = self.alone * np.maximum(pooled * concentrations - squares, 0)
            squares, whole = squares + added, whole + added.sum(axis=-1)
            degrees = np.where(self.alone, pooled_degrees, degrees)
        combined = combined_degrees(squares, degrees, self.degrees)
        # Strata that share clusters are not independent, and together know no more than those clusters do.
        return Error(np.sqrt(whole), combined if self.spanned is None else np.minimum(combined, self.degrees))

    @cached_property
    def _says(self) -> Floats:
        """How far the variance rests on an item of each unit. They sum to 1."""
        says = (self.weights if self.clusters is None else self.clusters.means(self.weights)) ** 2
        return np.asarray(says / says.sum())

    def fading(self, differing: Numeric) -> Numeric:
        """The factor 3/(3 + K) x (1 - K/G), if K of the G units along the last axis differ. They count by weight."""
        part = np.minimum(np.einsum("...u,u", differing, self._says), 1.0)
        return 3 / (3 + part / (self._says**2).sum()) * (1 - part)


class Even(Averaging):
    """The plain mean of independent values. It needs no arrays of its own, which for a million values saves time."""

    def __init__(self, n: int) -> None:
        self.clusters = self._strata = self._cells = self.spanned = None
        self.even, self.n_cells, self.starts, self.alone = True, n, np.zeros(1, np.intp), np.array([n == 1])
        self.weights = self._within = np.broadcast_to(1 / n, n)
        self._measured, self._stratum_degrees = ~self.alone, np.array([max(n - 1.0, 1.0)])
        self.concentration, self.degrees = 1 / n, max(n - 1.0, 1.0)

    def estimate(self, values: Floats) -> float:
        return float(values[0] + (values - values[0]).sum() / self.n_cells)

    def influences(self, values: Floats) -> Floats:
        shifted: Floats = values - values[0]
        shifted -= shifted.sum() / self.n_cells
        shifted /= math.sqrt(self.n_cells * self.degrees)
        return shifted
