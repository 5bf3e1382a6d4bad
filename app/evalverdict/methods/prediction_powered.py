"""The test for a model judge's scores, corrected by people's labels on a few items."""

import math

from evalverdict.decision.evidence import Measurement
from evalverdict.designs.items import Items
from evalverdict.designs.judged import FEWEST_LABELS, Judged
from evalverdict.designs.label_weaknesses import labels_needed
from evalverdict.designs.system import System
from evalverdict.designs.traits import Trait
from evalverdict.methods.influence_t import InfluenceT
from evalverdict.methods.method import EITHER_PAIRING, Suits
from evalverdict.stats.influence import at_least_rounding
from evalverdict.stats.numerics import ROUNDING
from evalverdict.stats.prediction_powered import Corrected
from evalverdict.stats.ttest import TTest, Untested, beyond_rounding

_ANY_AVERAGE = Trait.GROUPED, Trait.REPLICATES, Trait.WEIGHTS, Trait.STRATA


class PredictionPowered(InfluenceT):
    """The t-test on the regression estimator (Angelopoulos, Duchi and Zrnic 2023; Mozer 2026).

    >>> old = {"scores": [1, 2, 3, 4, 5, 9], "human_scores": [2, 4, 6, 8, 10, None]}
    >>> found = compare(baseline=old, candidate=old | {"human_scores": [3, 5, 7, 9, 11, None]})
    >>> found.method, round(found.baseline_mean, 9)  # people give twice the judge's mean of 4
    ('prediction_powered', 8.0)
    """

    name = "prediction_powered"
    words = "Prediction-powered inference: the judge's scores, corrected by a line through the labels"
    suits = (Suits(Trait.ITEMS, Trait.LABELS, also=EITHER_PAIRING + _ANY_AVERAGE),)

    def estimate_of(self, system: System) -> Corrected:
        # Alignment gives every system labels, or none.
        assert isinstance(system, Judged)
        return system.as_corrected

    def item_test(self, items: Items) -> TTest:
        test = super().item_test(items)
        fewest = min(self.estimate_of(side).fewest_labels for side in items.sides)
        return Untested(test.difference, FEWEST_LABELS / max(fewest, 1)) if test.p_value is None else test

    def unpaired(self, items: Items) -> TTest:
        sides = list(map(self.estimate_of, items.sides))
        difference = beyond_rounding(sides[1].value - sides[0].value, ROUNDING * items.magnitude)
        if not all(side.testable for side in sides):
            return TTest(difference, None, 0)
        errors, degrees = zip(*(side.item_error for side in items.sides), strict=True)
        skewed = any(side.has_skewed_misses for side in sides)
        test = TTest(difference, math.hypot(*errors), min(degrees), skewed=skewed)
        return at_least_rounding(test, sides, items.magnitude, in_logs=items.in_logs)

    def measured(self, method: str, items: Items, test: TTest) -> Measurement:
        units = (FEWEST_LABELS * side.n_units / max(self.estimate_of(side).fewest_labels, 1) for side in items.sides)
        needed = f"{labels_needed(items.baseline)}, on each side"
        return items.measured(method, test, fewest_units=math.ceil(max(units)), needed=needed)
