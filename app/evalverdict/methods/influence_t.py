"""The t-test on influences, which every method for a smooth statistic of items is."""

import math
from collections.abc import Sequence

import numpy as np

from evalverdict.contract.limits import Limits, Workload
from evalverdict.decision.evidence import Measurement
from evalverdict.designs.items import Items, Pairs
from evalverdict.designs.system import System
from evalverdict.designs.traits import Trait
from evalverdict.designs.weaknesses import few_replicates
from evalverdict.methods.boundary import paired_guards, unpaired_guard
from evalverdict.methods.method import Method
from evalverdict.stats.distributions import t_p_value
from evalverdict.stats.influence import ONE_PAIR, Estimate, errors_of_all, paired_influence_t, unpaired_influence_t
from evalverdict.stats.moments import moments
from evalverdict.stats.numerics import Floats, Ints
from evalverdict.stats.satterthwaite import Error, with_replicates
from evalverdict.stats.ttest import TTest, Untested


class InfluenceT(Method):
    """A method that only has to say what a system's estimate is. Pairing, clusters and leaderboards come from here."""

    def estimate_of(self, system: System) -> Estimate:
        return system.as_estimate

    def on_items(self, items: Items) -> Measurement:
        by_item = self.item_test(items)
        return add_replicates(self.measured(self.name, items, by_item), by_item, items)

    def measured(self, method: str, items: Items, test: TTest) -> Measurement:
        return items.measured(method, test, fewest_units=items.fewest_units)

    def item_test(self, items: Items) -> TTest:
        """The test that takes the replicates as fixed."""
        test = self._paired(items) if items.paired else self.unpaired(items)
        if items.pass_mark is None:
            return test
        if items.paired and items.baseline.n_units < items.fewest_units:
            return Untested(test.difference, items.fewest_units / items.baseline.n_units)
        if test.standard_error is None:
            return test
        if items.paired:
            (guard,) = paired_guards(items.sides, *ONE_PAIR, constant=test.constant)
        else:
            guard = math.hypot(*map(unpaired_guard, items.sides))
        # For 0/1 scores the guard takes the place of the allowances for rounding and skew.
        return test.guarded(items.pass_mark * guard)

    def _paired(self, items: Items) -> TTest:
        baseline, candidate = map(self.estimate_of, items.sides)
        return paired_influence_t(baseline, candidate, items.magnitude, in_logs=items.in_logs)

    def unpaired(self, items: Items) -> TTest:
        sides = list(map(self.estimate_of, items.sides if items.spec.target is None else [items.candidate]))
        difference = items.candidate.estimate - items.baseline.estimate
        return unpaired_influence_t(sides, difference, items.magnitude, items.units_to_grow(), in_logs=items.in_logs)

    def guards(self, systems: Sequence[System], first: Ints, second: Ints, errors: Floats) -> Floats:
        """What each pair's error lacks for the outcomes that were not drawn."""
        mark = Items(systems[first[0]], systems[second[0]]).pass_mark
        return mark * paired_guards(systems, first, second) if mark else np.zeros(len(first))

    def p_values(self, pairs: Pairs, limits: Limits) -> Floats:
        systems, design, p_values = pairs.systems, pairs.design(0), np.full(len(pairs.first), math.nan)
        estimates, n_units = list(map(self.estimate_of, systems)), design.baseline.n_units
        testable = np.array([each.testable and n_units >= design.fewest_units for each in estimates])
        if not len(tested := np.flatnonzero(testable[pairs.first] & testable[pairs.second])):
            return p_values
        first, second, differences = pairs.first[tested], pairs.second[tested], pairs.differences[tested]
        seconds = 4e-9 * len(tested) * n_units * bool(design.pass_mark or Trait.STATISTIC in design.baseline.traits)
        limits.admit(Workload(seconds, "send fewer systems, or set `baseline_name`"))
        (errors, degrees), alike = errors_of_all(estimates, first, second, max(each.magnitude for each in systems))
        errors = np.hypot(errors, self.guards(systems, first, second, errors))
        replicates = np.array([system.replicate_error for system in systems])
        of_sides = Error(*replicates[first].T), Error(*replicates[second].T)
        errors, degrees = with_replicates(Error(errors, degrees), *of_sides)
        p_values[tested] = t_p_value(differences / np.where(alike, np.inf, errors), degrees)
        singly = tested[alike & (differences != 0)]
        seconds += len(singly) * (3e-4 + 1e-7 * design.baseline.summary.n)
        limits.admit(Workload(seconds, "many systems differ by a constant; send fewer, or set `baseline_name`"))
        p_values[singly] = [self.on_items(pairs.design(pair)).test.p_value for pair in singly]
        return p_values


def add_replicates(measured: Measurement, by_item: TTest, items: Items) -> Measurement:
    """Example sets are a random factor: another draw of them would move the score on all items at once."""
    if by_item.standard_error is None or all(side.n_replicates < 2 for side in items.sides):
        return measured
    errors = [side.replicate_error for side in items.sides]
    if items.paired_replicates:
        before, after = (side.replicate_means[side.replicates.by_id] for side in items.sides if side.replicates)
        errors = [Error(moments(after - before).standard_error, len(after) - 1)]
    error, degrees = with_replicates(Error(by_item.standard_error, by_item.degrees_of_freedom), *errors)
    measured.test, measured.item_only = by_item.revised(float(error), float(degrees)), by_item
    measured.warnings += few_replicates(*(each.degrees_of_freedom for each in errors))
    return measured
