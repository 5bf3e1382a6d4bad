"""The test for a median or another quantile."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

from evalverdict.contract.limits import Limits, Workload
from evalverdict.contract.text import counted
from evalverdict.decision.evidence import Measurement
from evalverdict.designs.items import Items, Pairs
from evalverdict.designs.traits import Trait
from evalverdict.methods.jackknife_t import ANY_ITEMS, JackknifeT, summarised
from evalverdict.methods.method import Method, Suits
from evalverdict.stats.numerics import Floats
from evalverdict.stats.order_statistics import OrderTest
from evalverdict.stats.ttest import TTest, Untested


class OrderStatistics(Method):
    """The interval of a difference of quantiles, built from each side's order statistics (Donner and Zou 2012).

    >>> found = compare(baseline=list(range(9)), candidate=list(range(20, 27)), statistic="median", paired=False)
    >>> found.method, found.difference, found.verdict.value
    ('order_statistics', 19.0, 'improved')
    """

    name = "order_statistics"
    words = "Order statistics, which assume nothing of the scores' distribution"
    suits: ClassVar[tuple[Suits, ...]] = (Suits(Trait.ITEMS, Trait.QUANTILE, also=ANY_ITEMS),)

    def scale(self, items: Items) -> Callable[[float], TTest]:
        """The test of a statistic that is standard normal under no change."""
        return lambda z: TTest(z, 1.0, math.inf)

    def on_items(self, items: Items) -> Measurement:
        measured, sides = JackknifeT().on_items(items), summarised(items.sides)
        by_influence, alpha = measured.test, items.spec.significance_threshold
        assert isinstance(by_influence, TTest)
        test = OrderTest(
            by_influence, [side.quantiles for side in sides], _shrinkage(items, by_influence), self.scale(items)
        )
        if by_influence.p_value is not None and test.invert(alpha) is not None:
            return replace(measured, method=self.name, test=test, item_only=None)
        size = test.size_to_bound(measured.n, alpha)
        needed = f"{counted(size, measured.noun)}, as fewer give the {sides[0].rules.statistic_in_words} no bound"
        return replace(
            items.measured(self.name, Untested(test.difference, size / measured.n), needed=needed), fewest=size
        )

    def p_values(self, pairs: Pairs, limits: Limits) -> Floats:
        top = summarised(pairs.systems)[0]
        seconds = len(pairs.first) * (1e-3 + 2e-3 * len(top.parts) + 5e-8 * top.n_scores)
        limits.admit(Workload(seconds, "send fewer systems, or set `baseline_name`"))
        return super().p_values(pairs, limits)


def _shrinkage(items: Items, by_influence: TTest) -> float:
    """What pairing leaves of the error. The allowance for unseen items may undo its gain, and no more."""
    apart = math.hypot(*(side.standard_error for side in items.sides))
    if not items.paired or not by_influence.standard_error or not all(side.standard_error for side in items.sides):
        return 1.0
    baseline, candidate = (side.as_estimate for side in items.sides)
    seen = baseline.error(candidate.minus(baseline)[1]).standard_error
    return float(min(by_influence.standard_error, max(seen, apart)) / apart)
