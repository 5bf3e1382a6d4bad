"""The sequential test for paired scores from 0 to 1, which is exact at any size."""

from evalverdict.decision.evidence import Measurement
from evalverdict.designs.items import Items
from evalverdict.designs.traits import Trait
from evalverdict.methods.method import Method, Suits
from evalverdict.stats.sequential import FixedBets


class SequentialBets(Method):
    """The mean wealth of fixed bets on the differences, after Waudby-Smith and Ramdas (2024).

    >>> found = compare(baseline=[0] * 12, candidate=[1] * 12, sequential=True)
    >>> found.method, found.e_value > 20
    ('sequential_bets', True)
    """

    name = "sequential_bets"
    words = "A mixture of fixed bets, valid however often you look"
    suits = tuple(
        Suits(Trait.ITEMS, Trait.PAIRED, Trait.SEQUENTIAL, scores, also=[Trait.GROUPED])
        for scores in (Trait.ZERO_ONE, Trait.BOUNDED)
    )

    def on_items(self, items: Items) -> Measurement:
        bets = FixedBets(items.candidate.unit_means - items.baseline.unit_means, items.pass_mark or 1.0)
        return items.measured(self.name, bets, by_cluster=True)
