"""Running the test that suits two systems' scores."""

import math
from dataclasses import dataclass, field, replace

from evalverdict.contract import caveats
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.scale import Scale
from evalverdict.contract.text import listing
from evalverdict.scores.choice import Kind, choose_paired
from evalverdict.scores.paired_table import PairedTable, paired_table
from evalverdict.scores.system import System
from evalverdict.stats.clusters import boundary_variance, robust_standard_error
from evalverdict.stats.difference import DifferenceTest
from evalverdict.stats.mcnemar import ExactMcNemar
from evalverdict.stats.moments import Moments, moments
from evalverdict.stats.numerics import shared_pass_mark
from evalverdict.stats.sequential import FixedBets, MixtureT
from evalverdict.stats.ttest import TTest, Untested, paired_t, welch_t
from evalverdict.stats.two_proportions import FisherExact, Group


@dataclass
class ItemTest:
    test: DifferenceTest
    method: str
    table: PairedTable | None = None
    item_only: TTest | None = None
    by_cluster: bool = False
    """Whether clusters, not items, weigh the same."""
    fewest_units: int = 2
    extra: list[Caveat] = field(default_factory=list)

    @property
    def warnings(self) -> list[Caveat]:
        return caveats.of_test(self.test, f"{self.fewest_units} independent items or clusters") + self.extra

    def summary(self, system: System) -> Moments:
        """Of one system, as this test weighs it."""
        return moments(system.unit_means) if self.by_cluster else system.summary

    def standard_error(self, system: System) -> float:
        return self.summary(system).standard_error if self.by_cluster else system.standard_error


def magnitude(baseline: System, candidate: System) -> float:
    return baseline.scale.magnitude(baseline.summary, candidate.summary)


def paired_test(baseline: System, candidate: System, *, paired_replicates: bool = False) -> ItemTest:
    choice = choose_paired(Kind.of(baseline), Kind.of(candidate))
    if choice.unit is None:
        by_item = paired_t(baseline.item_means, candidate.item_means, magnitude(baseline, candidate), baseline.clusters)
    elif choice.exact:
        table = paired_table(baseline.scores, candidate.scores)
        test = ExactMcNemar(table.candidate_only, table.baseline_only, baseline.n_scores, choice.unit)
        return ItemTest(test, choice.method, table)
    else:
        by_item = _guarded_t(baseline, candidate, choice.unit, choice.fewest_units)
    chosen = ItemTest(by_item, choice.method, fewest_units=choice.fewest_units)
    return _with_replicates(chosen, by_item, baseline, candidate, paired_replicates)


def _guarded_t(baseline: System, candidate: System, unit: float, fewest_units: int) -> TTest:
    differences = candidate.item_means - baseline.item_means
    difference = paired_t(baseline.item_means, candidate.item_means, unit).difference
    if baseline.n_units < fewest_units:
        return Untested(difference, fewest_units / baseline.n_units)
    guard = boundary_variance(baseline.concentration, min(baseline.effective_size, candidate.effective_size))
    error = math.hypot(robust_standard_error(differences, baseline.clusters), unit * math.sqrt(guard))
    return TTest(difference, error, baseline.n_units - 1)


def unpaired_test(baseline: System, candidate: System) -> ItemTest:
    unit = shared_pass_mark(baseline.mark, candidate.mark)
    if unit is not None and not baseline.grouped and not candidate.grouped:
        first, second = (Group(int((side.scores != 0).sum()), side.n_scores) for side in (baseline, candidate))
        return ItemTest(FisherExact(first, second, unit), "exact_two_proportions")
    test = welch_t(baseline.unit_means, candidate.unit_means, magnitude(baseline, candidate))
    advice = "It is taken to be at least as noisy as the other. Give it 5 or more independent items or clusters."
    few = caveats.few_runs((baseline.n_units, candidate.n_units), advice)
    chosen = _by_cluster(ItemTest(test, "welch_t", extra=few), baseline, candidate)
    chosen = _with_replicates(chosen, test, baseline, candidate, paired=False)
    return chosen if chosen.item_only is None else replace(chosen, method="replicate_t")


def sequential_test(baseline: System, candidate: System, *, guardrail: bool) -> ItemTest:
    if max(baseline.n_replicates, candidate.n_replicates) > 1:
        message = "More items do not average out the choice of replicates; fix one replicate, or plan a fixed size"
        raise Refusal.at("/sequential", message)
    unit = shared_pass_mark(baseline.mark, candidate.mark)
    if unit is None and guardrail:
        test = MixtureT(paired_t(baseline.unit_means, candidate.unit_means, magnitude(baseline, candidate)))
        return _by_cluster(ItemTest(test, "sequential_t"), baseline, candidate)
    sides = (baseline, candidate)
    if unit is None and (
        baseline.scale is Scale.LOG or any(side.scores.min() < 0 or side.scores.max() > 1 for side in sides)
    ):
        message = "For items it needs scores from 0 to 1 on the linear scale; divide by the largest possible score"
        raise Refusal.at("/sequential", message)
    bets = FixedBets(candidate.unit_means - baseline.unit_means, unit or 1.0)
    plain = unit is not None and not baseline.grouped and not candidate.grouped
    table = paired_table(baseline.scores, candidate.scores) if plain else None
    return _by_cluster(ItemTest(bets, "sequential_bets", table), baseline, candidate)


def _by_cluster(chosen: ItemTest, *sides: System) -> ItemTest:
    if any(side.clusters is not None and side.clusters.sizes.min() < side.clusters.sizes.max() for side in sides):
        message = (
            "This test weighs every cluster alike, whatever its size, and so do the verdict's means. "
            "A paired test of a fixed size weighs every item alike."
        )
        chosen.by_cluster = True
        chosen.extra.append(caveat("clusters_weigh_alike", message))
    return chosen


def _with_replicates(chosen: ItemTest, by_item: TTest, baseline: System, candidate: System, paired: bool) -> ItemTest:
    """Example sets are a random factor: another draw of them would move the score on all items at once."""
    errors = [_matched_error(baseline, candidate)] if paired else [baseline.replicate_error, candidate.replicate_error]
    degrees = min(baseline.replicate_degrees, candidate.replicate_degrees)
    if degrees < math.inf and by_item.standard_error is not None:
        chosen.test = by_item.revised(
            math.hypot(by_item.standard_error, *errors), min(degrees, by_item.degrees_of_freedom)
        )
        chosen.item_only = by_item
    return chosen


def _matched_error(baseline: System, candidate: System) -> float:
    first, second = baseline.replicates, candidate.replicates
    if first is None or second is None:
        raise Refusal.at("/paired_replicates", "Needs `replicates` on both sides; give them, or leave it out")
    if not baseline.shares_replicates(candidate):
        message = f"Only one side has replicate {listing(sorted({*first.ids} ^ {*second.ids}))}; use the same on both"
        raise Refusal.at("/paired_replicates", message, "pairing_error")
    return moments(candidate.replicate_means[second.by_id] - baseline.replicate_means[first.by_id]).standard_error
