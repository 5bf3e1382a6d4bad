"""The test for runs against a fixed target."""

from evalverdict.decision.evidence import Measurement
from evalverdict.designs.runs import Runs
from evalverdict.designs.traits import Trait
from evalverdict.methods.known_noise import with_known_noise
from evalverdict.methods.method import Method, Suits


class OneSampleT(Method):
    """The one-sample t-test (Student 1908).

    >>> found = judge(metric_spec=SCORE | {"target": 2}, candidate=runs(3, 5, 4, 6))
    >>> found.method, round(found.p_value, 4)  # scipy.stats.ttest_1samp
    ('one_sample_t', 0.0305)
    """

    name = "one_sample_t"
    words = "One-sample t-test against the target"
    suits = (
        Suits(Trait.RUNS, Trait.TARGET, Trait.PAIRED, also=[Trait.NOISE]),
        Suits(Trait.RUNS, Trait.TARGET, Trait.UNPAIRED, also=[Trait.NOISE, Trait.POOLED]),
    )

    def on_runs(self, runs: Runs) -> Measurement:
        return runs.measured(self.name, *with_known_noise(runs))
