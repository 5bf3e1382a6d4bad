"""What one side alone has must count as much as what both have. References: SciPy, and docs/methods.md."""

import numpy as np
import pytest
from scipy import stats

from tests.helpers import ask, close, codes, comparison, ends
from tests.references import wealth

SIDES = ["baseline", "candidate"]
RNG = np.random.default_rng(21)
ONCE, THRICE = (RNG.random(20) < 0.5).astype(float), (RNG.random((20, 3)) < 0.7).astype(float)
GRADED = RNG.random(20)
REPEATED = {"scores": THRICE.ravel(), "items": np.arange(20).repeat(3)}
SINGLE = {"scores": ONCE, "items": np.arange(20)}


def sides(side, special, other):
    return {name: special if name == side else other for name in SIDES}


def towards(side):
    """The sign that turns this side's lead into the difference."""
    return 1 if side == "candidate" else -1


@pytest.mark.parametrize("side", SIDES)
def test_repeats_on_one_side_take_the_guard_of_the_smaller_effective_size(side):
    means = THRICE.mean(axis=1)
    effective = min(
        min(n, each.mean() * (1 - each.mean()) / stats.sem(each) ** 2) for n, each in [(20, ONCE), (60, means)]
    )
    differences = towards(side) * (means - ONCE)
    differing = np.count_nonzero(differences)
    error = np.sqrt(stats.sem(differences) ** 2 + 2 / 20 / effective * 3 / (3 + differing) * (1 - differing / 20))
    found = ask("comparisons", **sides(side, REPEATED, SINGLE))
    assert (found.method, found.counts) == ("clustered_t", None)
    assert ends(found.interval) == close(stats.t.interval(0.95, 19, differences.mean(), error))


@pytest.mark.parametrize("side", SIDES)
def test_graded_scores_on_one_side_take_the_t_test(side):
    given = sides(side, {"scores": GRADED}, {"scores": ONCE})
    assert ask("comparisons", **given).p_value == close(stats.ttest_rel(GRADED, ONCE).pvalue)
    unpaired = ask("comparisons", **given, paired=False)
    assert (unpaired.method, unpaired.p_value) == (
        "welch_t",
        close(stats.ttest_ind(GRADED, ONCE, equal_var=False).pvalue),
    )


@pytest.mark.parametrize(
    ("clusters", "zero_one", "tested"), [(5, True, False), (6, True, True), (1, False, False), (2, False, True)]
)
def test_a_p_value_takes_six_clusters_of_zero_one_scores_or_two_of_others(clusters, zero_one, tested):
    found = comparison(ONCE, THRICE[:, 0] if zero_one else GRADED, {"clusters": np.arange(20) % clusters})
    assert (found.method, found.p_value is not None) == ("clustered_t", tested)
    assert found.difference == close(((THRICE[:, 0] if zero_one else GRADED) - ONCE).mean())


@pytest.mark.parametrize("unit", [1, 100])
def test_fishers_test_counts_each_sides_passes(unit):
    found = comparison([unit] * 3 + [0] * 14, [unit] * 8 + [0] * 3, paired=False)
    assert (found.method, found.n) == ("exact_two_proportions", 11)
    assert found.difference == close(unit * (8 / 11 - 3 / 17))
    assert found.p_value == close(2 * stats.fisher_exact([[3, 14], [8, 3]], alternative="less").pvalue)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(("sizes", "warned"), [([5, 5, 5, 5], False), ([2, 3, 5, 10], True)])
def test_unequal_clusters_on_one_side_weigh_alike(side, sizes, warned):
    clusters = np.arange(4).repeat(sizes)
    means = np.bincount(clusters, GRADED) / sizes
    found = ask(
        "comparisons", paired=False, **sides(side, {"scores": GRADED, "clusters": clusters}, {"scores": GRADED / 2})
    )
    assert (getattr(found, f"{side}_mean"), "clusters_weigh_alike" in codes(found)) == (close(means.mean()), warned)


def test_bets_on_plain_zero_one_scores_come_with_their_table():
    counts = comparison([0, 0, 0, 1, 1, 1], [1, 1, 0, 0, 1, 1], sequential=True).counts
    assert (counts.candidate_only, counts.baseline_only) == (2, 1)
    assert comparison(ONCE, GRADED, sequential=True).counts is None


@pytest.mark.parametrize("side", SIDES)
def test_bets_with_repeats_on_one_side_have_no_table(side):
    found = ask("comparisons", sequential=True, **sides(side, REPEATED, SINGLE))
    assert (found.e_value, found.counts) == (close(wealth(THRICE.mean(axis=1) - ONCE)), None)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("outside", [-1e-9, 1 + 1e-9])
def test_bets_take_scores_up_to_both_bounds_and_none_past_them(side, outside):
    inside, other = np.array([0, 0.4, 1]), np.array([0.3, 0.5, 0.6])
    found = ask("comparisons", sequential=True, **sides(side, {"scores": inside}, {"scores": other}))
    assert found.e_value == close(wealth(inside - other))
    given = sides(side, {"scores": [outside, 0.4, 0.5]}, {"scores": other})
    assert ask("comparisons", sequential=True, **given).method == "sequential_t"


def test_bets_take_no_logs_even_when_those_lie_from_zero_to_one():
    given = {"baseline": {"scores": [1.1, 1.5]}, "candidate": {"scores": [1.2, 2]}}
    assert ask("comparisons", sequential=True, scale="log", **given).method == "sequential_t"


def test_a_sequential_guardrail_of_zero_one_scores_takes_bets():
    old, new = ({"scores": GRADED, "metrics": {"refused": each}} for each in (ONCE, THRICE[:, 0]))
    guardrail = {"name": "refused", "direction": "lower_is_better", "improvement_threshold": 0.1}
    (found,) = ask("comparisons", baseline=old, candidate=new, sequential=True, guardrails=[guardrail]).guardrails
    assert (found.method, found.e_value) == ("sequential_bets", close(wealth(THRICE[:, 0] - ONCE)))
