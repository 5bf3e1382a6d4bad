"""The test for paired runs, and for paired continuous scores."""

from evalverdict.decision.evidence import Measurement
from evalverdict.designs.runs import Runs
from evalverdict.designs.traits import Trait
from evalverdict.methods.influence_t import InfluenceT
from evalverdict.methods.known_noise import with_known_noise
from evalverdict.methods.method import Suits


class PairedT(InfluenceT):
    """The t-test on the differences (Student 1908).

    >>> found = compare(baseline=[3, 5, 4, 6], candidate=[4, 7, 7, 8])
    >>> found.method, round(found.p_value, 4)  # scipy.stats.ttest_rel
    ('paired_t', 0.0163)
    """

    name = "paired_t"
    words = "Paired t-test"
    suits = Suits(Trait.RUNS, Trait.PAIRED, also=[Trait.NOISE]), Suits(Trait.ITEMS, Trait.PAIRED, also=[Trait.BOUNDED])

    def on_runs(self, runs: Runs) -> Measurement:
        return runs.measured(self.name, *with_known_noise(runs))
