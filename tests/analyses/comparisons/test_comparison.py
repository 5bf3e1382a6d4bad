"""References: scipy.stats and statsmodels, combined by the formulas in docs/methods.md."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from tests.helpers import ask, close, codes, comparison, ends, fault, refusal, verdict
from tests.references import interval_of_mean, summed_interval

RNG = np.random.default_rng(5)
X = RNG.random(60)
Y = X + RNG.normal(0.05, 0.1, 60)


def test_zero_one_scores_get_the_exact_test_in_any_order():
    baseline, candidate = [0] * 9 + [1] * 11, [1] * 19 + [0]
    found = ask(
        "comparisons",
        baseline={"scores": baseline, "items": list(range(20))},
        candidate={"scores": candidate[::-1], "items": [str(item) for item in range(19, -1, -1)]},
    )
    assert (found.method, found.verdict, found.counts.candidate_only) == ("exact_mcnemar", "improved", 9)
    assert found.p_value == close(stats.binomtest(9, 10).pvalue)
    assert found.correlation == close(stats.pearsonr(baseline, candidate).statistic)


def test_continuous_scores_get_the_paired_t_test():
    found, expected = comparison(X, Y), stats.ttest_rel(Y, X)
    assert (found.method, found.p_value) == ("paired_t", close(expected.pvalue))
    shift = found.detectable_difference / stats.sem(Y - X)
    assert stats.nct.sf(stats.t.isf(0.025, 59), 59, shift) == close(0.8, 1e-5)


def test_equal_clusters_match_a_cluster_robust_regression():
    clusters = np.arange(60) // 5
    fit = sm.OLS(Y - X, np.ones(60)).fit(cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True)
    found = comparison(X, Y, {"clusters": clusters})
    assert (found.p_value, *ends(found.interval)) == close((fit.pvalues[0], *fit.conf_int()[0]))


def test_repeated_zero_one_scores_add_the_boundary_guard():
    sides = RNG.random((2, 30, 4)) < np.linspace(0.3, 1, 30)[:, None]
    means = sides.mean(axis=2)
    effective = min(min(120, side.mean() * (1 - side.mean()) / stats.sem(side) ** 2) for side in means)
    differing = np.count_nonzero(means[1] - means[0])
    guard = 2 / 30 / effective * 3 / (3 + differing) * (1 - differing / 30)
    error = math.sqrt(stats.sem(means[1] - means[0]) ** 2 + guard)
    found = comparison(*sides.reshape(2, -1), {"items": np.arange(30).repeat(4)})
    assert ends(found.interval) == close(stats.t.interval(0.95, 29, np.diff(means.mean(axis=1))[0], error))


def test_five_clusters_of_zero_one_scores_are_too_few():
    found = comparison([0] * 10, [1] * 10, {"clusters": list(range(5)) * 2})
    assert (found.p_value, found.reason) == (None, "too_few")


@pytest.mark.parametrize("matched", [False, True])
def test_example_sets_are_a_random_factor(matched):
    first, second = RNG.normal(RNG.normal(size=(2, 4, 1)), 1, (2, 4, 25))
    columns = {"items": np.tile(np.arange(25), 4), "replicates": np.arange(4).repeat(25)}
    found = comparison(first.ravel(), second.ravel(), columns, paired_replicates=matched)
    by_item = stats.ttest_rel(second.mean(axis=0), first.mean(axis=0))
    terms = [second - first] if matched else [first, second]
    errors = (stats.sem((second - first).mean(axis=0)), 24), *((stats.sem(term.mean(axis=1)), 3) for term in terms)
    assert ends(found.interval) == close(summed_interval((second - first).mean(), *errors))
    assert ends(found.item_only_interval) == close(tuple(by_item.confidence_interval()))
    assert found.baseline.replicates.means == close(first.mean(axis=1).tolist())


def test_unpaired_scores_get_welch_or_fisher():
    assert comparison(X[:20], Y, paired=False).p_value == close(stats.ttest_ind(Y, X[:20], equal_var=False).pvalue)
    found = comparison([1] * 2 + [0] * 8, [1] * 9 + [0] * 3, paired=False)
    assert found.p_value == close(2 * stats.fisher_exact([[2, 8], [9, 3]], alternative="less").pvalue)


def test_cost_columns_and_guardrails_use_the_same_items():
    found = ask(
        "comparisons",
        baseline={"scores": X, "metrics": {"tokens": 100 + X}},
        candidate={"scores": Y, "metrics": {"tokens": 300 + Y}},
        guardrails=[{"name": "tokens", "direction": "lower_is_better", "improvement_threshold": 0.5}],
    )
    assert ends(found.metrics["tokens"].interval) == close(tuple(stats.ttest_rel(200 + Y, X).confidence_interval()))
    assert (found.verdict, found.guardrails[0].status, found.next_step.action) == ("improved", "breached", "discard")


GAPS = {
    "baseline": {"scores": [0] * 7 + [1, 1], "items": list("abcdefghi")},
    "candidate": {"scores": [1] * 7 + [None], "items": list("abcdefgh")},
}


def test_missing_items_are_named():
    problem = refusal(ask, "comparisons", **GAPS)
    assert problem.code == "pairing_error"
    assert "'h'" in problem.detail
    assert "'i'" in problem.detail


def test_dropping_says_when_the_missing_could_change_the_verdict():
    found = ask("comparisons", missing="drop", **GAPS)
    assert (found.n, found.baseline_mean, found.p_value) == (7, 0, close(2 / 2**7))
    assert codes(found) >= {"missing_items", "verdict_depends_on_missing"}


def test_zero_fills_only_where_zero_is_the_worst_score():
    assert ask("comparisons", missing="zero", **GAPS).p_value == close(stats.binomtest(7, 9).pvalue)
    assert fault("comparisons", missing="zero", direction="lower_is_better", **GAPS) == ("invalid_request", "/missing")


def test_bets_need_bounded_scores():
    assert comparison([0] * 40, [1] * 40, sequential=True).verdict == "improved"
    assert comparison([1, 5], [2, 7], sequential=True).method == "sequential_t"


def test_dropped_items_count_towards_max_n():
    found = comparison([0, 1, 0, 1], [1, 0, None, 1], missing="drop", max_n=4)
    assert found.next_step.action == "stop"


def test_the_log_scale_takes_natural_logs_of_items_and_of_runs_alike():
    old, new = np.exp(X), np.exp(Y)
    expected = stats.ttest_rel(Y, X).confidence_interval()
    for found in (comparison(old, new, scale="log"), verdict(old.tolist(), new.tolist(), {"scale": "log"})):
        assert (found.difference, *ends(found.interval)) == close(((Y - X).mean(), *expected))
        assert (found.baseline_mean, found.candidate_sd) == close((old.mean(), new.std(ddof=1)))


@pytest.mark.parametrize("unit", [1, 100])
@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize(("wins", "depends"), [(5, True), (6, True), (12, False)])
def test_both_the_best_and_the_worst_filling_are_tried(wins, depends, swapped, unit):
    # Only a further win changes the verdict on 5 wins, and only a loss that on 6.
    significant = {stats.binomtest(*counts).pvalue <= 0.05 for counts in [(wins + more, wins + 1) for more in (0, 1)]}
    assert (len(significant) == 2) == depends
    sides = [[0] * wins + [None], [unit] * wins + [None]]
    found = comparison(*(sides[::-1] if swapped else sides), missing="drop")
    assert ("verdict_depends_on_missing" in codes(found)) == depends


LATENCY = {"scores": [1, 0, 1], "metrics": {"p95_latency": [5, 6, 7]}}


@pytest.mark.parametrize(("holding", "lacking"), [("baseline", "candidate"), ("candidate", "baseline")])
def test_a_metric_that_only_one_side_has_is_refused(holding, lacking):
    sides = {holding: LATENCY, lacking: {"scores": [1, 1, 1]}}
    assert fault("comparisons", **sides, metric="p95_latency") == ("invalid_request", f"/{lacking}/metrics/p95_latency")


@pytest.mark.parametrize("metric", ["P95_Latency", "p95 latency "])
def test_a_metric_spelt_almost_like_a_column_is_refused(metric):
    problem = refusal(ask, "comparisons", baseline=LATENCY, candidate=LATENCY, metric=metric)
    assert (problem.errors[0].pointer, "'p95_latency'" in problem.detail) == ("/metric", True)


@pytest.mark.parametrize(("metric", "mean"), [("p95_latency", 6), ("accuracy", 2 / 3)])
def test_a_metric_is_a_column_or_else_the_name_of_the_scores(metric, mean):
    found = ask("comparisons", baseline=LATENCY, candidate=LATENCY, metric=metric)
    assert found.baseline_mean == close(mean)


def test_a_stream_lowers_the_level_of_the_difference_and_not_of_each_side():
    found = comparison(X, Y, alpha=0.2, stream={"position": 1, "discoveries": 0})
    assert ends(found.interval) == close(tuple(stats.ttest_rel(Y, X).confidence_interval(1 - 0.2 / 51)))
    for side, scores in ((found.baseline, X), (found.candidate, Y)):
        expected = interval_of_mean(scores, 0.8)
        assert (*ends(side.interval), side.interval.confidence) == close((*expected, 0.8))


def test_few_disagreements_is_for_an_exact_test_that_could_find_nothing():
    assert "few_disagreements" in codes(comparison([0] * 50, [1] + [0] * 49))
    assert "few_disagreements" not in codes(comparison([0, 1] * 25, [1, 0] * 25))
    assert "few_disagreements" not in codes(comparison([0.2], [0.5]))


COST = {"name": "ms", "direction": "lower_is_better", "improvement_threshold": 0.1}


def with_cost(old, new):
    return {name: {"scores": [1, 2], "metrics": {"ms": ms}} for name, ms in (("baseline", old), ("candidate", new))}


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ([3, None], [3, 4], "baseline_failed"),
        ([3, 4], [None, 4], "candidate_failed"),
        ([None, 4], [3, None], "candidate_failed"),
    ],
)
def test_a_gap_in_a_guardrail_fails_it_and_the_candidate_is_named_first(old, new, reason):
    assert ask("comparisons", **with_cost(old, new), guardrails=[COST]).guardrails[0].reason == reason


@pytest.mark.parametrize("side", ["baseline", "candidate"])
def test_the_log_scale_points_at_the_column_that_holds_a_zero(side):
    sides = with_cost([3, 4], [3, 4])
    sides[side] = {"scores": [0, 1], "metrics": {"ms": [3, 0]}}
    assert fault("comparisons", **sides, scale="log") == ("invalid_request", f"/{side}/scores")
    guardrails = [COST | {"scale": "log"}]
    assert fault("comparisons", **sides, guardrails=guardrails) == ("invalid_request", f"/{side}/metrics/ms")
    assert fault("comparisons", **sides, scale="log", metric="ms") == ("invalid_request", f"/{side}/metrics/ms")


@pytest.mark.parametrize("paired", [True, False])
def test_a_null_in_the_judged_column_is_pointed_at_there(paired):
    found = fault("comparisons", **with_cost([3, 4], [3, None]), metric="ms", paired=paired)
    assert found == ("pairing_error", "/candidate/metrics/ms")
