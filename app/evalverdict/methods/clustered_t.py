"""The test for paired items that are sampled several times, or come in clusters."""

from evalverdict.designs.traits import Trait
from evalverdict.methods.influence_t import InfluenceT
from evalverdict.methods.method import ANY_SCORES, Suits


class ClusteredT(InfluenceT):
    """The t-test with cluster-robust (CR2) errors and their own degrees of freedom (Bell and McCaffrey 2002).

    >>> side = {"clusters": [1, 1, 2, 2, 3, 3]}
    >>> found = compare(baseline=side | {"scores": [2] * 6}, candidate=side | {"scores": [2, 4, 3, 5, 4, 6]})
    >>> found.method, round(found.p_value, 4)  # scipy.stats.ttest_1samp on the clusters' mean gains
    ('clustered_t', 0.0742)
    """

    name = "clustered_t"
    words = "t on item means, with standard errors that allow for repeats and clusters"
    suits = (Suits(Trait.ITEMS, Trait.PAIRED, Trait.GROUPED, also=ANY_SCORES),)
