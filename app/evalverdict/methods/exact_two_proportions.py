"""The test for 0/1 scores on different items."""

from evalverdict.decision.evidence import Measurement
from evalverdict.designs.items import Items
from evalverdict.designs.traits import Trait
from evalverdict.methods.method import Method, Suits
from evalverdict.stats.two_proportions import FisherExact, Group


class TwoProportions(Method):
    """Fisher's exact test, with the interval that inverts it (Fay, Proschan and Brittain 2015).

    >>> found = compare(baseline=[0] * 5, candidate=[1] * 5, paired=False)
    >>> found.method, round(found.p_value, 5)  # 2 / C(10, 5)
    ('exact_two_proportions', 0.00794)
    """

    name = "exact_two_proportions"
    words = "Fisher's exact test, with the melded interval of Fay, Proschan and Brittain (2015)"
    suits = (Suits(Trait.ITEMS, Trait.UNPAIRED, Trait.ZERO_ONE),)

    def on_items(self, items: Items) -> Measurement:
        baseline, candidate = (Group(int((side.scores != 0).sum()), side.n_scores) for side in items.sides)
        return items.measured(self.name, FisherExact(baseline, candidate, items.pass_mark or 1.0))
