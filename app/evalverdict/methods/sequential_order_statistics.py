"""The sequential test for a median or another quantile."""

from collections.abc import Callable

from evalverdict.designs.items import Items
from evalverdict.designs.traits import Trait
from evalverdict.methods.method import EITHER_PAIRING, Suits
from evalverdict.methods.order_statistics import OrderStatistics
from evalverdict.stats.sequential import MixtureT
from evalverdict.stats.ttest import TTest

# The mixture is tuned for no fewer units, which order statistics need at its critical value anyway.
_FEWEST_UNITS = 20


class SequentialOrderStatistics(OrderStatistics):
    """Order statistics at the critical value of the Gaussian mixture (Lai 1976).

    >>> found = compare(baseline=list(range(30)), candidate=list(range(50, 80)), statistic="median", max_n=100)
    >>> found.method, found.next_step.action.value
    ('sequential_order_statistics', 'adopt')
    """

    name = "sequential_order_statistics"
    words = "Order statistics at a level that is valid however often you look"
    suits = (Suits(Trait.ITEMS, Trait.QUANTILE, Trait.SEQUENTIAL, also=[*EITHER_PAIRING, Trait.GROUPED, Trait.STRATA]),)

    def scale(self, items: Items) -> Callable[[float], TTest]:
        units = max(min(side.n_units for side in items.sides), _FEWEST_UNITS)
        return lambda z: MixtureT(TTest(z, 1.0, units - 1))
