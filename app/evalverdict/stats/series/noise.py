"""The noise of a series: AR(1) from point to point, with a slow wander on top where a long series shows one."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from evalverdict.stats.numerics import Floats, Numeric
from evalverdict.stats.series.levels import Level, Points, gain, merged

MOST_CORRELATION = 0.9
_CORRELATIONS = np.linspace(0, MOST_CORRELATION, 61)[1::2]
_REST = 1 - _CORRELATIONS
_MEMORIES = -np.log(_REST)
# The prior falls as (1 - correlation) to this power. A flat one leaves a short series almost no power.
_PRIOR = 2
# A level that is noisier than the rest at this significance is judged by its own noise.
_NOISIER = 0.02
# So is one in a spell with this many times the usual variance. That figure is a median of few jumps, worth 8 degrees.
_ROUGH, _ROUGH_DEGREES = 2.5, 8
_WANDER_BLOCK, _FEWEST_BLOCKS = 50, 8
# Steps under this many SDs could be wander, but for the strongest few.
_SMALL_STEP, _SPARED_STEPS = 1.25, 3
# Wander adds at most this share of a point's variance to a difference, so that it cannot hide a step of a few SDs.
_MOST_WANDER = 0.25


class Autoregression(NamedTuple):
    """An AR(1) process."""

    variance: float
    correlation: float

    def variance_of_mean(self, n: int) -> float:
        rho = self.correlation
        return self.variance * ((1 + rho) / (1 - rho) * n - 2 * rho * (1 - rho**n) / (1 - rho) ** 2) / n**2

    def covariance_of_means(self, first: int, second: int, gap: int) -> float:
        """For two stretches of these lengths, with `gap` points between them."""
        rho = self.correlation
        return self.variance * rho ** (gap + 1) * (1 - rho**first) * (1 - rho**second) / (1 - rho) ** 2 / first / second


class Uncertainty(NamedTuple):
    """A standard error, and how well it is known."""

    error: float
    degrees_of_freedom: float


class SerialNoise:
    """What the residuals about some levels tell of the noise."""

    def __init__(self, points: Points, levels: Sequence[Level], least_sd: float) -> None:
        self.degrees_of_freedom = max(points.n - len(levels) - 1, 1)
        residuals = points.residuals(levels)
        if residuals.dot(residuals) <= self.degrees_of_freedom * least_sd**2:
            # The noise of rounding stands in, which has no memory.
            processes = [Autoregression(least_sd**2, 0.0)] * 2
        else:
            processes = _plausible_processes(residuals, levels, self.degrees_of_freedom, least_sd)
        self.processes = processes
        """Two that lie an SD to each side of the likeliest. How far their errors differ is the doubt about memory."""
        self.variance = math.sqrt(self.processes[0].variance * self.processes[1].variance)
        self.wander = 0.0
        """The variance that wander adds to a mean or a difference, for each point that it spans."""
        if points.n >= _FEWEST_BLOCKS * _WANDER_BLOCK:
            self.wander = self._wander_in(points.residuals(self._without_small_steps(levels)))

    def of_mean(self, level: Level) -> Uncertainty:
        scale, doubt = self._own(level)
        variances = [scale * process.variance_of_mean(level.n) for process in self.processes]
        return self._uncertainty(variances, level.n, doubt)

    def of_difference(self, before: Level, after: Level) -> Uncertainty:
        """For two levels, which need not be neighbours."""
        (first, first_doubt), (second, second_doubt) = self._own(before), self._own(after)
        m, n, gap = before.n, after.n, after.start - before.stop
        variances = [
            first * process.variance_of_mean(m)
            + second * process.variance_of_mean(n)
            - 2 * math.sqrt(first * second) * process.covariance_of_means(m, n, gap)
            for process in self.processes
        ]
        share = first / m / (first / m + second / n)
        return self._uncertainty(variances, m + gap + n, share**2 * first_doubt + (1 - share) ** 2 * second_doubt)

    def long_run_variance(self, before: Level, after: Level) -> float:
        """What a point of unit weight adds to a long sum's variance, by the longer memory and the noisier level."""
        variance, rho = self.processes[-1]
        return (
            variance
            * (1 + rho)
            / (1 - rho)
            * max(self._own(each)[0] * each.weight / each.n for each in (before, after))
        )

    def _own(self, level: Level) -> tuple[float, float]:
        """How many times the series' variance a level's points have, and the inverse of that figure's own degrees."""
        degrees, ratio, roughness = level.n - 1, level.squares / self.variance, level.n / level.weight
        if roughness > _ROUGH:
            return roughness * max(ratio / max(degrees, 1), 1), 1 / max(degrees, _ROUGH_DEGREES)
        if ratio <= degrees or special.chdtrc(degrees, ratio) > _NOISIER:
            return roughness, 0.0
        return roughness * ratio / degrees, 1 / degrees

    def _uncertainty(self, variances: list[float], span: int, doubt: float) -> Uncertainty:
        """Satterthwaite's degrees of freedom: the log of a variance with d of them has a variance of 2 / d."""
        wander = min(self.wander * span, _MOST_WANDER * self.variance)
        low, high = (math.log(variance + wander) for variance in variances)
        degrees = 1 / (1 / self.degrees_of_freedom + (high - low) ** 2 / 8 + doubt)
        return Uncertainty(math.exp((low + high) / 4), max(degrees, 1.0))

    def _without_small_steps(self, levels: Sequence[Level]) -> list[Level]:
        small = [
            (gain(before, after), after.start)
            for before, after in itertools.pairwise(levels)
            if (after.mean - before.mean) ** 2 < _SMALL_STEP**2 * self.variance
        ]
        doubtful, coarse = {cut for _, cut in sorted(small)[:-_SPARED_STEPS]}, list[Level]()
        for level in levels:
            coarse.append(merged(coarse.pop(), level) if level.start in doubtful else level)
        return coarse

    def _wander_in(self, residuals: Floats) -> float:
        """How much more the means of neighbouring blocks differ than AR(1) explains, less that figure's own error."""
        block, sums = _WANDER_BLOCK, np.concatenate([[0.0], residuals.cumsum()])
        differences = (sums[2 * block :] - 2 * sums[block:-block] + sums[: -2 * block]) / block
        expected = sum(each.variance_of_mean(block) for each in self.processes)
        # The relative error of the variance of overlapping differences of blocks of independent points.
        error = math.sqrt(4 * block / 3 / len(differences))
        return max(float(differences.var()) - expected * (1 + error), 0.0) / (2 * block)


def _plausible_processes(
    residuals: Floats, levels: Sequence[Level], degrees: int, least_sd: float
) -> list[Autoregression]:
    """From the restricted likelihood of the correlation, with each level as a process of its own."""
    n, sizes = len(residuals), np.array([level.n for level in levels])
    # A drift would pass for correlation, and hide itself. So the slope that the levels share is taken out.
    times = np.arange(n) - np.array([(level.start + level.stop - 1) / 2 for level in levels]).repeat(sizes)
    spread = float(times.dot(times))
    residuals = residuals - times * (times.dot(residuals) / spread)
    jumps = residuals[1:] - residuals[:-1]
    jumps[[level.stop - 1 for level in levels[:-1]]] = 0
    squares, variation = float(residuals.dot(residuals)), float(jumps.dot(jumps))
    ends = sum(residuals.item(level.start) ** 2 + residuals.item(level.stop - 1) ** 2 for level in levels)
    # A series that is a straight line has nothing left but rounding.
    if (shortfall := degrees * least_sd**2 - squares) > 0:
        squares, variation = squares + shortfall, variation + 2 * shortfall

    def innovations(rho: Numeric, rest: Numeric) -> Numeric:
        return rest * (rest * squares + rho * ends) + rho * variation

    time_ends = sum((level.n - 1) ** 2 for level in levels) / 2
    of_slope = _REST * (_REST * spread + _CORRELATIONS * time_ends) + _CORRELATIONS * (n - len(levels))
    of_means = np.add.reduce(np.log((sizes[:, None] * _REST + 2 * _CORRELATIONS) / (1 + _CORRELATIONS)))
    deviance = degrees * np.log(innovations(_CORRELATIONS, _REST)) + np.log(of_slope) + of_means
    deviance += 2 * _PRIOR * _MEMORIES
    posterior = np.exp((deviance[deviance.argmin()] - deviance) / 2)
    total = float(np.add.reduce(posterior))
    mean = float(posterior.dot(_MEMORIES)) / total
    sd = math.sqrt(float(posterior.dot((_MEMORIES - mean) ** 2)) / total)
    rests = math.exp(-max(mean - sd, 0.0)), math.exp(-mean - sd)
    return [Autoregression(innovations(1 - rest, rest) / degrees / (rest * (2 - rest)), 1 - rest) for rest in rests]
