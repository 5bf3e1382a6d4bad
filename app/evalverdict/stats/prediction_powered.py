"""A few trusted labels, fitted to a judge's scores, and their influences on the fit's mean.

This is the survey's regression estimator, which prediction-powered inference reaches by tuning its weight on the
judge (Angelopoulos, Duchi and Zrnic 2023; Mozer 2026, arXiv:2603.19160).
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from evalverdict.stats.influence import Estimate
from evalverdict.stats.moments import norm
from evalverdict.stats.numerics import ROUNDING, Floats, Numeric, magnitude_of, smallest_gap
from evalverdict.stats.satterthwaite import Error, combined_degrees

# A label with all but this much leverage lies on the line whatever its value, and shows nothing of its noise.
_ALONE = 1e-9
# With this part of the labels off the line, the residuals show their own noise: see the study "Judge: ratings".
_RARE = 0.25


def length_of(influences: Floats) -> float:
    """The root of the sum of squares, which is the standard error if they are independent."""
    return norm(influences, magnitude_of(influences))


class Line:
    """The least-squares line. Under 3 labels, or ones that the judge scored alike, show no slope.

    The line is then flat, or has the slope of `wider`. Many tasks' flat lines would all err the same way.
    `magnitude` is that of all the judge's scores, which sets what counts as alike.
    """

    def __init__(self, scores: Floats, labels: Floats, weights: Floats, magnitude: float, wider: "Line | None") -> None:
        self.labels, self.weights = labels, weights / weights.sum()
        self._centre, self._level = self._mean(scores), self._mean(labels)
        spread = length_of(np.sqrt(self.weights) * (scores - self._centre))
        self._spread: float = spread if len(labels) > 2 and spread > ROUNDING * magnitude else math.inf
        self._standard = self._standardised(scores)
        self._slope: float = float((self.weights * self._standard * (labels - self._level)).sum())
        if wider is not None and self._spread == math.inf:
            self._spread, self._slope = wider._spread, wider._slope
        self._residuals = labels - self.at(scores)
        self._freedom = 1 - self.weights * (1 + self._standard**2)

    def _mean(self, values: Floats) -> float:
        return float(values[0] + (self.weights * (values - values[0])).sum())

    def _standardised(self, scores: Numeric) -> Numeric:
        return (scores - self._centre) / self._spread

    def at(self, scores: Floats) -> Floats:
        """The labels that the line foretells for these scores."""
        return np.asarray(self._level + self._slope * self._standardised(scores))

    def _pulls(self, score: float) -> Floats:
        """Each label's weight in the line's value at this score."""
        return np.asarray(self.weights * (1 + self._standardised(score) * self._standard))

    @cached_property
    def deviations(self) -> Floats:
        """The residuals, corrected for their leverage (HC2: MacKinnon and White 1985)."""
        return np.where(self._freedom > _ALONE, self._residuals / np.sqrt(np.maximum(self._freedom, _ALONE)), 0.0)

    def influences(self, score: float) -> Floats:
        """Each label's influence on the line's value at this score."""
        return self._pulls(score) * self.deviations

    def hidden_error(self, score: float) -> float:
        """The error that comes from a label which alone sets the slope. It is taken to be as noisy as the others."""
        alone = self._freedom <= _ALONE
        noise = length_of(self.deviations) / math.sqrt(int((~alone).sum()) or 1)
        return noise * length_of(self._pulls(score) * alone)

    def influences_without_judge(self) -> Floats:
        """Each label's influence on the labels' own mean."""
        return np.asarray(self.weights * (self.labels - self._level) / np.sqrt(np.maximum(1 - self.weights, _ALONE)))

    def rare_step(self) -> float:
        """The step of coarse labels that nearly all lie on the line, so that a miss may not have been drawn; else 0."""
        step = smallest_gap([self.labels], ROUNDING * magnitude_of(self.labels))
        return step if np.mean(np.abs(self._residuals) >= step / 2) < _RARE else 0.0


def unseen_error(sizes: Floats) -> float:
    """The error of two misses that were not drawn. `sizes` are what a miss at each label would move the estimate by.

    For n labels that weigh alike, with a step of 1, its square is 2/n².
    """
    largest = magnitude_of(sizes)
    squares = (sizes / (largest or 1.0)) ** 2
    return largest and largest * math.sqrt(2 * (squares**2).sum() / squares.sum())


@dataclass(frozen=True, eq=False, kw_only=True)
class Corrected(Estimate):
    """A judge's mean, corrected by the labels that are its `values`."""

    of_cells: Floats
    unshared_error: float
    """The error that no cell's influence shows, and that no partner shares."""
    label_degrees: Floats
    """The labels' degrees of freedom in each stratum, and last in the whole, since strata may share clusters."""
    fewest_labels: int
    has_enough: bool
    has_skewed_misses: bool

    @property
    def testable(self) -> bool:
        return self.has_enough

    @property
    def concentration(self) -> float:
        return 1 / max(self.fewest_labels, 1)

    @property
    def degrees(self) -> float:
        return float(self.label_degrees[-1])

    def influences(self) -> Floats:
        return self.of_cells

    def error_of_squares(
        self, squares: Floats, whole: Numeric, unit: float, partners: Iterable[Self] | None = None
    ) -> Error:
        unshared: Numeric = self.unshared_error
        degrees = self.label_degrees
        if others := list(partners or ()):
            unshared = np.hypot(unshared, [other.unshared_error for other in others])
            degrees = np.minimum(degrees, [other.label_degrees for other in others])
        combined = combined_degrees(squares, degrees[..., :-1], degrees[..., -1])
        return Error(np.hypot(unit * np.sqrt(whole), unshared), np.minimum(combined, degrees[..., -1]))

    def skewed(self, influences: Floats, *partners: Self) -> bool:
        return any(side.has_skewed_misses for side in (self, *partners))
