"""The test for unpaired runs or scores whose sides may differ in their noise."""

from evalverdict.contract.caveats import few_runs
from evalverdict.decision.evidence import Measurement
from evalverdict.designs.items import Items
from evalverdict.designs.runs import Runs
from evalverdict.designs.traits import Trait
from evalverdict.methods.influence_t import add_replicates
from evalverdict.methods.method import ANY_SCORES, Method, Suits
from evalverdict.stats.ttest import welch_t


class WelchT(Method):
    """Welch's (1947) test. On items it takes the means of the clusters, or of each item's samples.

    >>> found = compare(baseline=[3, 5, 4, 6], candidate=[4, 7, 7, 8], paired=False)
    >>> found.method, round(found.p_value, 4)  # scipy.stats.ttest_ind(equal_var=False)
    ('welch_t', 0.1175)
    """

    name = "welch_t"
    words = "Welch's t-test"
    suits = Suits(Trait.RUNS, Trait.UNPAIRED), Suits(Trait.ITEMS, Trait.UNPAIRED, also=ANY_SCORES)

    def on_runs(self, runs: Runs) -> Measurement:
        test = welch_t(runs.baseline.values, runs.candidate.values, runs.magnitude, in_logs=runs.in_logs)
        advice = "If both sides are about as noisy, set `pooled`, which can judge even one run. Otherwise add runs."
        return runs.measured(self.name, test, few_runs((runs.baseline.tested.n, runs.candidate.tested.n), advice))

    def on_items(self, items: Items) -> Measurement:
        test = welch_t(items.baseline.unit_means, items.candidate.unit_means, items.magnitude, in_logs=items.in_logs)
        advice = "It is taken to be at least as noisy as the other. Give it 5 or more independent items or clusters."
        few = few_runs((items.baseline.n_units, items.candidate.n_units), advice)
        return add_replicates(items.measured(self.name, test, warnings=few, by_cluster=True), test, items)
