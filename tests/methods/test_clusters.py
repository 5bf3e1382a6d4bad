"""Every test on items treats a cluster as one unit. References: SciPy, and the formulas of docs/methods.md."""

import numpy as np
import pytest
from scipy import stats

from tests.helpers import ask, close, codes, comparison, ends
from tests.references import wealth

RNG = np.random.default_rng(11)
SIZES = np.array([40, 60, 50, 30, 70, 20, 45, 55])
CLUSTERS = np.arange(8).repeat(SIZES)
# Clusters differ far more than their items do, so a test of the items alone sees evidence that is not there.
OLD, NEW = RNG.uniform(0.1, 0.9, (2, 8)).repeat(SIZES, axis=1) + RNG.uniform(-0.05, 0.05, (2, SIZES.sum()))


def by_cluster(values):
    return np.bincount(CLUSTERS, values) / SIZES


def test_welchs_test_is_on_cluster_means():
    found = comparison(OLD, NEW, {"clusters": CLUSTERS}, paired=False)
    expected = stats.ttest_ind(by_cluster(NEW), by_cluster(OLD), equal_var=False)
    assert (found.p_value, *ends(found.interval)) == close((expected.pvalue, *expected.confidence_interval()))
    assert (found.baseline_mean, found.candidate_mean) == close((by_cluster(OLD).mean(), by_cluster(NEW).mean()))
    assert "clusters_weigh_alike" in codes(found)
    assert stats.ttest_ind(NEW, OLD).pvalue < 0.05 < found.p_value


@pytest.mark.parametrize("clustered", ["baseline", "candidate"])
def test_unpaired_zero_one_scores_leave_fishers_test_when_either_side_has_clusters(clustered):
    right = {"baseline": RNG.random(len(OLD)) < OLD, "candidate": RNG.random(len(NEW)) < NEW}
    sides = {side: {"scores": scores} for side, scores in right.items()}
    sides[clustered]["clusters"] = CLUSTERS
    units = (by_cluster(scores) if side == clustered else scores.astype(float) for side, scores in right.items())
    assert ask("comparisons", paired=False, **sides).p_value == close(stats.ttest_ind(*units, equal_var=False).pvalue)


@pytest.mark.parametrize("column", ["clusters", "items"])
@pytest.mark.parametrize("zero_one", [False, True])
def test_bets_are_on_the_means_of_clusters_or_of_repeats(column, zero_one):
    old, new = (OLD > 0.5, NEW > 0.5) if zero_one else (OLD, NEW)
    found = comparison(old, new, {column: CLUSTERS}, sequential=True)
    assert (found.e_value, found.counts) == (close(wealth(by_cluster(new) - by_cluster(old))), None)


@pytest.mark.parametrize("unit", [1, 100])
@pytest.mark.parametrize("alpha", [0.05, 0.01])
def test_the_bets_interval_ends_where_the_wealth_is_one_over_alpha(unit, alpha):
    old, new = (np.random.default_rng(3).random((2, 80)) < [[0.5], [0.7]]).astype(float)
    found = comparison(unit * old, unit * new, sequential=True, alpha=alpha)
    assert [wealth(new - old, end / unit) for end in ends(found.interval)] == close([1 / alpha] * 2, 1e-6)
    assert found.p_value == close(min(1, 1 / wealth(new - old)))
