"""The test for the folds of cross-validation."""

from dataclasses import replace

from evalverdict.decision.evidence import Measurement
from evalverdict.designs.items import Items
from evalverdict.designs.runs import Runs
from evalverdict.designs.traits import Trait
from evalverdict.methods.influence_t import InfluenceT
from evalverdict.methods.known_noise import with_known_noise
from evalverdict.methods.method import EITHER_PAIRING, Suits
from evalverdict.stats.folds import overlap
from evalverdict.stats.ttest import TTest, welch_t


class CorrectedT(InfluenceT):
    """The t-test that allows for the training data which folds share (Nadeau and Bengio 2003).

    >>> found = compare(baseline=[3, 5, 4, 6], candidate=[4, 7, 7, 8], folds=4)
    >>> found.method, round(found.p_value, 4)  # t = 2 / sqrt(2/3 x (1/4 + 1/3)), on 3 degrees
    ('corrected_t', 0.0491)
    """

    name = "corrected_t"
    words = "Corrected t-test for cross-validation, of Nadeau and Bengio (2003)"
    suits = (
        Suits(Trait.RUNS, Trait.FOLDS, also=[*EITHER_PAIRING, Trait.TARGET]),
        Suits(Trait.ITEMS, Trait.FOLDS, also=[*EITHER_PAIRING, Trait.STRATA]),
    )

    def on_items(self, items: Items) -> Measurement:
        # The systems' own estimates hold the correction, so that their intervals and a leaderboard have it too.
        return _of_folds(super().on_items(items), items.paired)

    def on_runs(self, runs: Runs) -> Measurement:
        assert runs.folds is not None
        before, after = runs.baseline, runs.candidate
        if runs.paired or runs.spec.target is not None:
            plain, _ = with_known_noise(runs)
        else:
            plain = welch_t(before.values, after.values, runs.magnitude, in_logs=runs.in_logs)
        assert isinstance(plain, TTest)
        factor = overlap(max(before.tested.n, after.tested.n), runs.folds)
        test = plain.revised(plain.standard_error and factor * plain.standard_error, plain.degrees_of_freedom)
        test.side_errors = factor * before.tested.standard_error, factor * after.tested.standard_error
        return _of_folds(runs.measured(self.name, test, []), runs.paired or runs.spec.target is not None)


def _of_folds(measured: Measurement, paired: bool) -> Measurement:
    noun = "fold" if paired else "unpaired fold"
    data = measured.data.replace("item", "fold").replace("run", "fold")
    return replace(measured, noun=noun, data=data, grows=False)
