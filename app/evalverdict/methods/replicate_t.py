"""The test for items that were scored under several example sets, wordings or orders."""

from dataclasses import replace

from evalverdict.decision.evidence import Measurement
from evalverdict.designs.items import Items
from evalverdict.designs.traits import Trait
from evalverdict.methods.influence_t import InfluenceT
from evalverdict.methods.method import ANY_SCORES, EITHER_PAIRING, Suits
from evalverdict.methods.welch_t import WelchT


class ReplicateT(InfluenceT):
    """The test on items, with the replicates' variance added on Satterthwaite's (1946) degrees of freedom.

    >>> side = {"items": [1, 2, 3] * 2, "replicates": ["a"] * 3 + ["b"] * 3}
    >>> found = compare(baseline=side | {"scores": [2] * 6}, candidate=side | {"scores": [3, 4, 5, 5, 6, 7]})
    >>> found.method, found.interval.low < found.item_only_interval.low
    ('replicate_t', True)
    """

    name = "replicate_t"
    words = "t on item means, with example sets as a random factor"
    suits = (Suits(Trait.ITEMS, Trait.REPLICATES, also=EITHER_PAIRING + ANY_SCORES),)

    def on_items(self, items: Items) -> Measurement:
        return super().on_items(items) if items.paired else replace(WelchT().on_items(items), method=self.name)
