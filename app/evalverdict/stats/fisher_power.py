"""The power of Fisher's exact test on two groups of one size, and the size that reaches a given power."""

import math

import numpy as np
from scipy import special

from evalverdict.stats.binomial import chances_of, likely_counts
from evalverdict.stats.distributions import z_critical
from evalverdict.stats.numerics import Floats, at_least, at_most, first_true
from evalverdict.stats.power import proportion_spreads, unpaired_size

# Past this variance of a group's count, the normal curve with a continuity correction stands in for the sum.
_EXACT_UP_TO = 1000


def _count_variance(rate: float, difference: float, n: int) -> float:
    return n * proportion_spreads(rate, difference)[0] ** 2 / 2


def _critical_counts(totals: Floats, n: int, alpha: float, reach: int) -> Floats:
    """For each total of successes, the fewest in the leading group that are significant."""
    counts, total = np.ceil(totals / 2)[:, None] + np.arange(reach), totals[:, None]
    rises = np.maximum(n - counts, 0) * np.maximum(total - counts, 0) / ((counts + 1) * (n - total + counts + 1))
    terms = np.cumprod(np.column_stack([np.ones(len(totals)), rises]), axis=1)
    tails = terms[:, ::-1].cumsum(axis=1)[:, ::-1]
    # The hypergeometric is symmetric here, and an even total has one middle term that both halves share.
    whole = 2 * tails[:, :1] - (total % 2 == 0)
    return np.asarray(counts[:, 0] + (~at_most(2 * tails / whole, alpha)).sum(axis=1))


def power_at(rate: float, difference: float, n: int, alpha: float) -> float:
    """The power with `n` items in each group."""
    variance, critical = _count_variance(rate, difference, n), z_critical(alpha)
    if variance > _EXACT_UP_TO:
        under_null, under_change = proportion_spreads(rate, difference)
        bar, lead = critical * under_null + 1 / math.sqrt(n), abs(difference) * math.sqrt(n)
        return float(special.ndtr(np.array([lead - bar, -lead - bar]) / max(under_change, 1e-200)).sum())
    rates = rate, min(max(rate + difference, 0.0), 1.0)
    first, second = (likely_counts(n, n, each) for each in rates)
    totals = np.arange(first[0] + second[0], first[-1] + second[-1] + 1)
    needed = _critical_counts(totals, n, alpha, int((critical + 7) * math.sqrt(variance) + critical**2 + 12))
    significant = np.maximum.outer(first, second) >= needed[np.add.outer(*(np.arange(len(c)) for c in (first, second)))]
    chances = np.outer(chances_of(first, n, rates[0]), chances_of(second, n, rates[1]))
    return min(1.0, float(chances[significant].sum()))


def required_size(rate: float, difference: float, alpha: float, power: float, limit: int) -> int | None:
    """The fewest items in each group that reach `power`; None if that is over `limit`."""

    def reaches(n: int) -> bool:
        return bool(at_least(power_at(rate, difference, n, alpha), power))

    size = first_true(reaches, 1, limit, int(min(unpaired_size(rate, difference, alpha, power), limit)))
    if size is None or (variance := _count_variance(rate, difference, size)) > _EXACT_UP_TO:
        return size
    # Power rises in a sawtooth, and an earlier tooth may already reach the target.
    return next(filter(reaches, range(max(1, size - 12 - int(3 * math.sqrt(variance))), size)), size)
