"""Two independent proportions: the pooled z-test and Fisher's test, each with the interval that inverts it."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from evalverdict.stats.counts import CountTest, score_low_end
from evalverdict.stats.distributions import z_p_value
from evalverdict.stats.melded import Beta, difference_quantile
from evalverdict.stats.numerics import Numeric, at_most, find_root
from evalverdict.stats.sizes import Sizes


class Group(NamedTuple):
    """One side's count of successes among its items."""

    successes: int
    n: int

    @property
    def failures(self) -> int:
        """The items that did not succeed."""
        return self.n - self.successes

    @property
    def rate(self) -> float:
        """The part of the items that succeeded."""
        return self.successes / self.n

    def variance_at(self, rate: float) -> float:
        """The variance of the observed rate, if this is the true one."""
        return rate * (1 - rate) / self.n

    def likelihood_slope(self, rate: float) -> float:
        """The slope of the log-likelihood at this rate."""
        return self.successes / max(rate, 1e-30) - self.failures / max(1 - rate, 1e-30)


def pooled_z(baseline: Numeric, baseline_n: int, candidate: Numeric, candidate_n: int) -> Numeric:
    """The pooled z statistic of two counts of successes; 0 when everyone or no one succeeded."""
    total, successes = baseline_n + candidate_n, baseline + candidate
    variance = successes / total * ((total - successes) / total) * (1 / baseline_n + 1 / candidate_n)
    return (candidate / candidate_n - baseline / baseline_n) / np.sqrt(np.maximum(variance, 1e-300))


def fisher_p_value(baseline: Group, candidate: Group) -> float:
    """Twice the smaller hypergeometric tail.

    Terms come from the ratios of neighbours, outward from the mode: differences of log-gammas would lose six digits
    at a billion items. Past 40 SD (and 400 terms, for Poisson-like tables) they are below the smallest float.
    """
    total, successes = baseline.n + candidate.n, baseline.successes + candidate.successes
    mode = (candidate.n + 1) * (successes + 1) // (total + 2)
    reach = 400 + int(40 * math.sqrt(successes * (total - successes) * baseline.n * candidate.n / total**3))
    first, last = max(0, successes - baseline.n, mode - reach), min(candidate.n, successes, mode + reach)
    if not first <= candidate.successes <= last:
        return 0.0
    k = np.arange(first, last, dtype=float)
    rises = (candidate.n - k) * (successes - k) / ((k + 1) * (baseline.n - successes + k + 1))
    below, above = np.cumprod(1 / rises[: mode - first][::-1])[::-1], np.cumprod(rises[mode - first :])
    terms = np.concatenate([below, [1.0], above])
    at = candidate.successes - first
    return min(1.0, 2 * float(min(terms[: at + 1].sum(), terms[at:].sum()) / terms.sum()))


class _TwoProportions(CountTest):
    sizes: Sizes

    def __init__(self, baseline: Group, candidate: Group, unit: float = 1.0) -> None:
        self.baseline, self.candidate, self.unit = baseline, candidate, unit
        self.n = min(baseline.n, candidate.n)
        self.sizes = Sizes((baseline.n, candidate.n), (1, 1))
        self.difference = unit * (candidate.rate - baseline.rate)
        self.standard_error = unit * math.sqrt(sum(group.variance_at(group.rate) for group in (baseline, candidate)))

    def _sides(self, swapped: bool) -> tuple[Group, Group]:
        return (self.candidate, self.baseline) if swapped else (self.baseline, self.candidate)


class PooledZ(_TwoProportions):
    """The pooled z-test, with the interval of Mee (1984)."""

    def __init__(self, baseline: Group, candidate: Group) -> None:
        super().__init__(baseline, candidate)
        self.statistic = float(pooled_z(*baseline, *candidate))
        self.p_value = float(z_p_value(self.statistic))

    def _low_end(self, alpha: float, *, swapped: bool) -> float:
        baseline, candidate = self._sides(swapped)

        def variance_at(difference: float) -> float:
            # The likeliest rates are searched for: the cubic's closed form loses its digits near 0 and 1.
            def slope(rate: float) -> float:
                return baseline.likelihood_slope(rate) + candidate.likelihood_slope(rate + difference)

            low, high = max(0.0, -difference), min(1.0, 1 - difference)
            rate = low if slope(low) <= 0 else high if slope(high) >= 0 else find_root(slope, low, high)
            return baseline.variance_at(rate) + candidate.variance_at(rate + difference)

        return score_low_end(candidate.rate - baseline.rate, variance_at, alpha)


class FisherExact(_TwoProportions):
    """Fisher's exact test, with the melded interval of Fay, Proschan and Brittain (2015)."""

    def __init__(self, baseline: Group, candidate: Group, unit: float = 1.0) -> None:
        super().__init__(baseline, candidate, unit)
        self.p_value = fisher_p_value(baseline, candidate)

    def could_be_significant(self, growth: float, alpha: float) -> bool:
        smaller, larger = sorted(self.sizes.grown(growth).units)
        return bool(at_most(2 / special.binom(smaller + larger, smaller), alpha))

    def _low_end(self, alpha: float, *, swapped: bool) -> float:
        baseline, candidate = self._sides(swapped)
        lowest = Beta(candidate.successes, candidate.failures + 1)
        highest = Beta(baseline.successes + 1, baseline.failures)
        return difference_quantile(lowest, highest, alpha / 2)
