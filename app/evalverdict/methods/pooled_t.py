"""The test for unpaired runs whose sides are about as noisy."""

from evalverdict.decision.evidence import Measurement
from evalverdict.designs.runs import Runs
from evalverdict.designs.traits import Trait
from evalverdict.methods.known_noise import with_known_noise
from evalverdict.methods.method import Method, Suits


class PooledT(Method):
    """The two-sample t-test (Student 1908), in which a known `noise` counts as one more sample.

    >>> found = judge(metric_spec=SCORE, baseline=runs(3, 5, 4, 6), candidate=runs(9), paired=False, pooled=True)
    >>> found.method, round(found.p_value, 4)  # scipy.stats.ttest_ind
    ('pooled_t', 0.0526)
    """

    name = "pooled_t"
    words = "t-test with the noise of both sides pooled"
    suits = (Suits(Trait.RUNS, Trait.UNPAIRED, also=[Trait.POOLED, Trait.NOISE]),)

    def on_runs(self, runs: Runs) -> Measurement:
        return runs.measured(self.name, *with_known_noise(runs))
