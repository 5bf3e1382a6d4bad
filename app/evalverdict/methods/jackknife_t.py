"""The test for a statistic of predictions and labels, such as F1, AUC or BLEU."""

import math
from collections.abc import Sequence

import numpy as np

from evalverdict.decision.evidence import Measurement
from evalverdict.designs.items import Items
from evalverdict.designs.summarised import FEWEST_UNITS, Summarised
from evalverdict.designs.system import System
from evalverdict.designs.traits import Trait
from evalverdict.methods.influence_t import InfluenceT
from evalverdict.methods.method import EITHER_PAIRING, Suits
from evalverdict.stats.influence import ONE_PAIR
from evalverdict.stats.numerics import Floats, Ints
from evalverdict.stats.ttest import TTest
from evalverdict.stats.unseen import Mistakes

ANY_ITEMS = (*EITHER_PAIRING, Trait.GROUPED, Trait.REPLICATES, Trait.STRATA)


def summarised(systems: Sequence[System]) -> list[Summarised]:
    """Every system of a request has the same statistic."""
    return [system for system in systems if isinstance(system, Summarised)]


class JackknifeT(InfluenceT):
    """The t-test on each item's jackknife influence (Tukey 1958), with an error for the mistakes that were not drawn.

    >>> side = {"labels": [1, 1, 1, 1, 0, 0, 0, 0]}
    >>> old, new = (side | {"predictions": each} for each in ([1, 1, 0, 0, 1, 0, 0, 0], [1, 1, 1, 1, 1, 0, 0, 0]))
    >>> found = compare(baseline=old, candidate=new, statistic="f1")
    >>> found.method, round(found.difference, 4)  # 8/9 - 4/7
    ('jackknife_t', 0.3175)
    """

    name = "jackknife_t"
    words = "t on each item's jackknife influence, allowing for mistakes that were not drawn"
    suits = (Suits(Trait.ITEMS, Trait.STATISTIC, also=ANY_ITEMS),)

    def item_test(self, items: Items) -> TTest:
        test = super().item_test(items)
        if test.standard_error is None:
            return test
        if not items.paired:
            return test.guarded(math.hypot(*(side.unseen_error for side in summarised(items.sides))))
        (guard,) = self.guards(items.sides, *ONE_PAIR, np.array([0.0 if test.constant else test.standard_error]))
        return test.guarded(guard)

    def guards(self, systems: Sequence[System], first: Ints, second: Ints, errors: Floats) -> Floats:
        own, differing = summarised(systems), np.zeros(len(first))
        if len(texts := [each.texts for each in own if each.texts is not None]):
            differing[:] = [
                np.count_nonzero(~np.isclose(texts[one], texts[other], 1e-12, 0))
                for one, other in zip(first, second, strict=True)
            ]
        steps, rooms = np.array([each.mistakes for each in own]).T
        larger = np.where(steps[first] ** 2 * rooms[first] > steps[second] ** 2 * rooms[second], first, second)
        return np.asarray(Mistakes(steps[larger], rooms[larger]).unseen_error(errors, differing, own[0].n_units))

    def measured(self, method: str, items: Items, test: TTest) -> Measurement:
        # Twice the items are likely to have the rare class that these lack.
        fewest = max(FEWEST_UNITS, 2 * min(side.n_units for side in items.sides))
        return items.measured(method, test, fewest_units=fewest, needed=summarised(items.sides)[0].needed)
