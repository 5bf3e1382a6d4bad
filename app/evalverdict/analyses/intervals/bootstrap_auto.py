"""The bootstrap's default interval. Resamples hold only what was seen, so on few scores they are too alike."""

import math
from dataclasses import replace

import numpy as np

from evalverdict.analyses.intervals.bootstrap_data import BootstrapData
from evalverdict.analyses.intervals.bootstrap_statistics import OF_MEANS
from evalverdict.analyses.mean import bounds_of
from evalverdict.contract.statistics import QUANTILES, StatisticRules
from evalverdict.designs.items import Items
from evalverdict.designs.summarised import with_statistic
from evalverdict.designs.system import System
from evalverdict.methods.choice import measure
from evalverdict.stats.bootstrap import Bootstrap, Resampled
from evalverdict.stats.mcnemar import ScoreMcNemar
from evalverdict.stats.moments import moments, unbiased_skewness
from evalverdict.stats.numerics import Bounds, shared_pass_mark
from evalverdict.stats.skew import widened_t

_FEWEST_UNITS, _FEWEST_IN_A_GROUP = 3, 6


def widened(
    data: BootstrapData | None, systems: list[System], statistic: Resampled, found: Bootstrap, alpha: float
) -> Bounds | None:
    """The percentile interval, widened to hold one that allows for small samples. `data` is None for any function."""
    if found.bounds is None:
        return None
    if data is not None and data.statistic in OF_MEANS:
        return hull(_of_mean(systems, alpha), found)
    if data is not None and data.is_shared:
        bounds = _of_statistic(systems, data.shared_rules(), alpha)
        return bounds if data.statistic in QUANTILES and len(systems) == 1 else hull(bounds, found)
    if found.constant or statistic.units < _FEWEST_UNITS:
        return None
    if data is not None and data.groups is not None and np.bincount(data.groups > 0).min() < _FEWEST_IN_A_GROUP:
        return None
    # A caller's function may be slow, and need not be smooth enough for the jackknife.
    return hull(_by_moments(statistic, found, alpha, jackknife=data is not None), found)


def hull(bounds: Bounds | None, found: Bootstrap) -> Bounds | None:
    if bounds is None or found.bounds is None:
        return None
    return min(bounds[0], found.bounds[0]), max(bounds[1], found.bounds[1])


def of_unpaired(sides: list[tuple[float | None, Bounds | None]]) -> Bounds | None:
    """The interval of a difference, from each side's estimate and interval (Donner and Zou 2012)."""
    (before, old), (after, new) = sides
    if before is None or after is None or old is None or new is None:
        return None
    below, above = math.hypot(after - new[0], old[1] - before), math.hypot(new[1] - after, before - old[0])
    return after - before - below, after - before + above


def _of_mean(systems: list[System], alpha: float) -> Bounds | None:
    """The interval of a mean or a difference of means, as their own routes give it."""
    first, *others = systems
    if not others:
        return bounds_of(first, alpha)
    if (unit := shared_pass_mark(first.mark, others[0].mark)) is None:
        return bounds_of(replace(first, scores=others[0].scores - first.scores), alpha)
    items = Items(first, others[0])
    if items.table is None:
        return measure(items).test.bounds(alpha)
    # The exact interval would be over a tenth wider than the percentiles on ordinary data.
    return ScoreMcNemar(items.table.candidate_only, items.table.baseline_only, first.n_scores, unit).bounds(alpha)


def _of_statistic(systems: list[System], rules: StatisticRules, alpha: float) -> Bounds | None:
    """The interval of a statistic or a difference, as their own routes give it."""
    first, *others = (with_statistic(system, rules, "") for system in systems)
    if not others:
        return bounds_of(first, alpha)
    items = Items(first, others[0])
    items.spec = items.spec.model_copy(update={"significance_threshold": alpha})
    return measure(items).test.bounds(alpha)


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
