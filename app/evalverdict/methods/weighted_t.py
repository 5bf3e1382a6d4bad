"""The test for scores that have weights, such as errors a word."""

from evalverdict.designs.traits import Trait
from evalverdict.methods.influence_t import InfluenceT
from evalverdict.methods.method import ANY_SCORES, EITHER_PAIRING, Suits


class WeightedT(InfluenceT):
    """The t-test on a ratio of sums, with the delta method's influences (Bell and McCaffrey 2002).

    >>> side = {"weights": [1, 1, 2]}
    >>> found = compare(baseline=side | {"scores": [2, 2, 2]}, candidate=side | {"scores": [3, 5, 6]})
    >>> found.method, found.difference  # (1 + 3 + 2 x 4) / 4
    ('weighted_t', 3.0)
    """

    name = "weighted_t"
    words = "t on a ratio of sums, with the delta method's standard error"
    suits = (Suits(Trait.ITEMS, Trait.WEIGHTS, also=[*EITHER_PAIRING, *ANY_SCORES, Trait.REPLICATES]),)
