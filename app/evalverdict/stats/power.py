"""Power and sample sizes for two proportions and for paired means, and the split of a budget."""

import functools
import math
from collections.abc import Callable

import numpy as np
from scipy import special

from evalverdict.stats.distributions import t_test_power, z_critical
from evalverdict.stats.numerics import Floats, Ints, find_root


def proportion_spreads(rate: float, difference: float) -> tuple[float, float]:
    """The SD of one item's difference between two groups, without the change and with it."""
    other = min(max(rate + difference, 0.0), 1.0)
    middle = (rate + other) / 2
    return math.sqrt(2 * middle * (1 - middle)), math.sqrt(rate * (1 - rate) + other * (1 - other))


def unpaired_size(rate: float, difference: float, alpha: float, power: float) -> float:
    """Fleiss's formula, without continuity correction."""
    under_null, under_change = proportion_spreads(rate, difference)
    root = max(z_critical(alpha) * under_null + float(special.ndtri(power)) * under_change, 0.0) / abs(difference)
    return root * root


def unpaired_power(rate: float, difference: float, n: int, alpha: float) -> float:
    """The power of the pooled z-test with `n` items in each group."""
    under_null, under_change = proportion_spreads(rate, difference)
    margin = abs(difference) * math.sqrt(n) - z_critical(alpha) * under_null
    return float(special.ndtr(margin / max(under_change, 1e-200)))


def unpaired_detectable(rate: float, power_at: Callable[[float], float], power: float) -> float | None:
    """The smallest detectable gain; where no gain is large enough, the smallest detectable loss."""
    for room in (1 - rate, -rate):
        if room and power_at(room) >= power:
            ends = sorted([room * 1e-15, room])
            return find_root(lambda difference: power_at(difference) - power, *ends)
    return None


def means_size(effect: float, alpha: float, power: float) -> float:
    """`effect` is the difference in standard deviations."""
    root = (z_critical(alpha) + float(special.ndtri(power))) / max(effect, 1e-100)
    return root * root


@functools.lru_cache(1024)
def detectable_noncentrality(degrees_of_freedom: float, alpha: float, power: float) -> float:
    """How many standard errors a true difference must measure for a t-test to reach `power`."""
    high = 4.0
    while t_test_power(high, degrees_of_freedom, alpha) < power:
        high *= 4
    return find_root(lambda shift: t_test_power(shift, degrees_of_freedom, alpha) - power, 0.0, high, 1e-11)


def variance_components(scores: Floats, item_of: Ints) -> tuple[float, float]:
    """The between-item and within-item variances, by moments. The first is negative when noise swamps it."""
    counts = np.bincount(item_of)
    means = np.bincount(item_of, scores) / counts
    within = float(((scores - means[item_of]) ** 2).sum() / (len(scores) - len(counts)))
    return float(means.var(ddof=1) - within * (1 / counts).mean()), within


def budget_variance(between: float, within: float, items: Ints, samples: Ints) -> Floats:
    """The variance of a mean over that many items, with that many samples of each."""
    return (between + within / samples) / items


def best_samples_per_item(between: float, within: float, calls: int, max_items: int) -> int:
    """Tries the most samples that each number of items allows; a tie goes to the fewest samples."""
    small = np.arange(1, math.isqrt(calls) + 1)
    samples = np.unique(np.concatenate([small, calls // small, [calls // max_items]]))
    variances = budget_variance(between, within, np.minimum(calls // samples, max_items), samples)
    return int(samples[np.argmax(variances <= variances.min() * (1 + 1e-14))])
