"""Tests that stay valid however often one looks. Each e-value is a martingale under the null (Ville's inequality)."""

import math

import numpy as np
from scipy import special

from evalverdict.stats.detectable import clearing
from evalverdict.stats.difference import DifferenceTest
from evalverdict.stats.numerics import Bounds, Floats, find_root, first_true
from evalverdict.stats.ttest import TTest

_LARGEST_LOG = math.log(1e300)
# Shares of one's wealth to stake. The best stake is near mean / variance, so these span gaps from huge to 0.1 point.
_STAKES = (0.9, 0.7, 0.5, 0.35, 0.24, 0.16, 0.1, 0.06, 0.03, 0.012, 0.004)


def _evidence(log_e: float) -> tuple[float, float]:
    e_value = math.exp(min(log_e, _LARGEST_LOG))
    return e_value, 1 / max(e_value, 1.0)


def mixture_critical(alpha: float, n: float) -> float:
    """The t at which the mixture's e-value reaches 1 / alpha; infinite when no t does."""
    k = 1 + 4 * n
    excess = math.expm1((math.log(k) - 2 * math.log(alpha)) / n)
    return math.sqrt((n - 1) * excess / (1 - (1 + excess) / k)) if 1 + excess < k else math.inf


def fewest_pairs(alpha: float) -> int:
    """How many pairs the mixture needs before its interval is bounded."""
    return first_true(lambda n: mixture_critical(alpha, n) < math.inf, 2, 1000) or 1000


class MixtureT(TTest):
    """The t-test mixed over a N(0, 4) effect size (Lai 1976; Wang and Ramdas 2025)."""

    def __init__(self, fixed: TTest) -> None:
        n = fixed.degrees_of_freedom + 1
        super().__init__(fixed.difference, fixed.standard_error, n - 1, constant=fixed.constant, skewed=fixed.skewed)
        if self.statistic is not None:
            k, squared = 1 + 4 * n, min(abs(self.statistic), 1e100) ** 2 / (n - 1)
            log_e = n / 2 * (math.log1p(squared) - math.log1p(squared / k)) - math.log(k) / 2
            self.e_value, self.p_value = _evidence(log_e)

    def _critical(self, alpha: float, degrees_of_freedom: float) -> float:
        return mixture_critical(alpha, degrees_of_freedom + 1)

    def detectable_difference(self, alpha: float) -> float | None:
        return clearing(self.half_width_after(1.0, alpha), self.standard_error) if self.standard_error else None

    def size_to_bound(self, n: int, alpha: float) -> int:
        return math.ceil(fewest_pairs(alpha) * n / (self.degrees_of_freedom + 1))


class FixedBets(DifferenceTest):
    """The mean wealth of fixed bets for and against a mean, after Waudby-Smith and Ramdas (2024).

    It needs only independent differences within [-unit, unit]. Wealth is convex in the mean that is bet against, so
    the means that survive form an interval.
    """

    def __init__(self, differences: Floats, unit: float = 1.0) -> None:
        self._values, self._counts = np.unique(differences / unit, return_counts=True)
        self._n, self._unit = len(differences), unit
        self._mean = float((self._values * self._counts).sum() / self._n)
        self._variance = float(((self._values - self._mean) ** 2 * self._counts).sum() / self._n)
        self.difference = unit * self._mean
        self.standard_error = unit * math.sqrt(self._variance / self._n)
        self.e_value, self.p_value = _evidence(self._log_wealth(0.0))

    def _log_wealth(self, mean: float) -> float:
        # Each row is the gain on a stake of 1, at odds that make the worst possible difference lose exactly that.
        gains = (self._values - mean) / np.array([[1 + mean], [mean - 1]])
        logs = np.array([np.einsum("sv,v->s", np.log1p(stake * gains), self._counts) for stake in _STAKES])
        top = float(logs.max())
        return top + math.log(np.exp(logs - top).mean())

    def invert(self, alpha: float) -> Bounds:
        def end(limit: float) -> float:
            def excess(mean: float) -> float:
                # The root of the log is nearly a line in the mean, so that few steps are needed.
                return math.sqrt(max(self._log_wealth(mean), 0.0)) - math.sqrt(-math.log(alpha))

            far = limit * (1 - 1e-12)
            near = min(max(self._mean, -abs(far)), abs(far))
            if excess(far) <= 0:
                return limit
            return find_root(excess, min(near, far), max(near, far), 1e-10)

        return self._unit * end(-1.0), self._unit * end(1.0)

    def forecast_error(self) -> float:
        return self._unit * math.sqrt((self._variance + 1 / self._n) / self._n)

    def half_width_after(self, growth: float, alpha: float) -> float:
        # Bernstein's form of the best bet's growth. About three of the bets are near enough to the best to count.
        log_odds = math.log(2 * len(_STAKES) / 3 / alpha)
        return math.sqrt(2 * log_odds / growth) * self.forecast_error() + self._unit * log_odds / (3 * self._n * growth)


def size_to_settle(test: DifferenceTest, n: int, gain: float, bar: float, alpha: float, limit: int) -> int:
    """The total size that settles a verdict with 80% predictive probability, or `limit`.

    `gain` is the present estimate and `bar` the threshold, both in the test's unit. A verdict stays open while the
    estimate lies from one half-width under the bar up to the larger of the bar and the half-width.
    """
    error = test.forecast_error()

    def likely_settled(total: int) -> bool:
        half_width = test.half_width_after(total / n, alpha)
        drift = max(error * math.sqrt(1 - n / total), 1e-320)
        below, above = (bar - half_width - gain) / drift, (max(bar, half_width) - gain) / drift
        stays_open = special.stdtr(test.degrees_of_freedom, above) - special.stdtr(test.degrees_of_freedom, below)
        return bool(stays_open <= 0.2)

    return first_true(likely_settled, n + 1, limit, 4 * n) or limit
