"""The bootstrap's default interval. Resamples hold only what was seen, so on few scores they are too alike."""

import math

import numpy as np

from evalverdict.analyses.intervals.bootstrap_statistics import BootstrapData, Statistic, positive_class
from evalverdict.analyses.mean import bounds_of
from evalverdict.designs.item_set import ItemSet
from evalverdict.designs.items import Items
from evalverdict.designs.system import System
from evalverdict.methods.choice import measure
from evalverdict.stats.bootstrap import Bootstrap, Resampled
from evalverdict.stats.distributions import z_critical
from evalverdict.stats.mcnemar import ScoreMcNemar
from evalverdict.stats.moments import correlation, moments, unbiased_skewness
from evalverdict.stats.numerics import Bounds, shared_pass_mark
from evalverdict.stats.order_statistics import difference_bounds, quantile_bounds
from evalverdict.stats.proportion import wilson
from evalverdict.stats.skew import widened_t

_FEWEST_UNITS, _FEWEST_IN_A_GROUP = 3, 6


def of_quantile(data: BootstrapData, found: Bootstrap, alpha: float) -> Bounds | None:
    level, sides = 0.5 if data.quantile is None else data.quantile, list(data.sides().values())
    clusters = data.grouping()
    each = [quantile_bounds(scores, level, alpha, clusters) for scores in sides]
    if len(each) == 1 or each[0] is None or each[1] is None:
        return each[0] and each[-1]
    before, after = (float(np.quantile(scores, level)) for scores in sides)
    below = [(scores <= estimate).astype(float) for scores, estimate in zip(sides, (before, after), strict=True)]
    together = correlation(*((flags, moments(flags)) for flags in below)) or 0.0
    return _hull(difference_bounds((before, each[0]), (after, each[1]), together), found)


def widened(data: BootstrapData | None, statistic: Resampled, found: Bootstrap, alpha: float) -> Bounds | None:
    """The percentile interval, widened to hold one that allows for small samples. `data` is None for any function."""
    if found.bounds is None:
        return None
    if data is not None and data.statistic in {Statistic.MEAN, Statistic.WEIGHTED_MEAN}:
        return _hull(_of_mean(data, alpha), found)
    if data is not None and data.statistic is Statistic.F1 and data.scores is not None and data.clusters is None:
        return _hull(_of_f1(data, alpha), found)
    if found.constant or statistic.units < _FEWEST_UNITS:
        return None
    if data is not None and data.groups is not None and np.bincount(data.groups > 0).min() < _FEWEST_IN_A_GROUP:
        return None
    # A caller's function may be slow, and need not be smooth enough for the jackknife.
    bounds = _hull(_by_moments(statistic, found, alpha, jackknife=data is not None), found)
    if bounds is not None and data is not None and data.statistic in {Statistic.F1, Statistic.MACRO_F1}:
        return max(bounds[0], -1.0 if data.scores is None else 0.0), min(bounds[1], 1.0)
    return bounds


def _hull(bounds: Bounds | None, found: Bootstrap) -> Bounds | None:
    if bounds is None or found.bounds is None:
        return None
    return min(bounds[0], found.bounds[0]), max(bounds[1], found.bounds[1])


def _of_mean(data: BootstrapData, alpha: float) -> Bounds | None:
    """The interval of a mean or a difference of means, as their own routes give it."""
    sides = list(data.sides().values())
    item_set = ItemSet(len(sides[0]), data.grouping())
    first, *others = (System(None, scores, item_set, weights=data.weights) for scores in sides)
    if not others:
        return bounds_of(first, alpha)
    if (unit := shared_pass_mark(first.mark, others[0].mark)) is None:
        return bounds_of(System(None, sides[1] - sides[0], item_set, weights=data.weights), alpha)
    items = Items(first, others[0])
    if items.table is None:
        return measure(items).test.bounds(alpha)
    # The exact interval would be over a tenth wider than the percentiles on ordinary data.
    return ScoreMcNemar(items.table.candidate_only, items.table.baseline_only, len(sides[0]), unit).bounds(alpha)


def _of_f1(data: BootstrapData, alpha: float) -> Bounds | None:
    """F1 is 2J/(1 + J), where J is the proportion of hits among the items that are positive by either account."""
    assert data.scores is not None
    assert data.labels is not None
    positive = positive_class([data.scores, data.labels])
    predicted, true = data.scores == positive, data.labels == positive
    if not (n := int((predicted | true).sum())):
        return None
    low, high = map(float, wilson((predicted & true).sum() / n, n, z_critical(alpha)))
    return 2 * low / (1 + low), 2 * high / (1 + high)


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def _by_moments(statistic: Resampled, found: Bootstrap, alpha: float, *, jackknife: bool) -> Bounds | None:
    """A t interval that allows for skew; None if leaving one unit out leaves the statistic undefined."""
    assert found.estimate is not None
    assert found.standard_error is not None
    n = statistic.units
    error, degrees, skewness = found.standard_error * math.sqrt(n / (n - 1)), n - 1.0, found.skewness
    if jackknife:
        left_out = statistic.jackknife()
        if not np.abs(left_out).max() < 1e250:
            return None
        spread = moments(left_out)
        error = max(error, spread.sd * (n - 1) / math.sqrt(n))
        skewness = -unbiased_skewness(left_out, spread) / math.sqrt(n)
        if spread.sd:
            # Satterthwaite's degrees for a variance, which are few when a few units carry most of it.
            kurtosis = float((((left_out - spread.mean) / spread.sd) ** 4).mean()) * (n / (n - 1)) ** 2
            degrees = min(degrees, max(2 * n / max(kurtosis - 1, 1), 2))
    return widened_t(found.estimate, error, degrees, skewness, alpha)
