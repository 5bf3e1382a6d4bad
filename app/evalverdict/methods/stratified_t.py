"""The test for an average over tasks, of items or of unpaired runs."""

from evalverdict.designs.traits import Trait
from evalverdict.methods.influence_t import InfluenceT
from evalverdict.methods.method import ANY_SCORES, EITHER_PAIRING, Suits


class StratifiedT(InfluenceT):
    """The t-test that sums the tasks' own variances, on Satterthwaite's (1946) degrees of freedom.

    >>> old, new = ({"scores": each, "tasks": list("aabbb")} for each in ([2] * 5, [2, 4, 4, 5, 6]))
    >>> found = compare(baseline=old, candidate=new, average="tasks")
    >>> found.method, round(found.difference, 9)  # the mean of 1 and 3
    ('stratified_t', 2.0)
    """

    name = "stratified_t"
    words = "Stratified t, which sums the tasks' own variances"
    suits = (
        Suits(Trait.ITEMS, Trait.STRATA, also=[*EITHER_PAIRING, *ANY_SCORES, Trait.REPLICATES, Trait.WEIGHTS]),
        Suits(Trait.SUITE, Trait.UNPAIRED, also=[Trait.TARGET]),
    )
