"""Clusters, weights and macro averages. References: SciPy, statsmodels, and Bell and McCaffrey's matrices."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from tests.helpers import ask, close, codes, comparison, ends, fault
from tests.references import cr2, satterthwaite, skewness_of_mean, summed_interval, widened_interval

RNG = np.random.default_rng(7)
N = 36
OLD, NEW = RNG.normal(size=(2, N)) + RNG.normal(size=N)
CLUSTERS = np.arange(7).repeat([1, 2, 3, 4, 6, 8, 12])
WEIGHTS, OTHER_WEIGHTS = RNG.lognormal(size=(2, N))
TASKS = np.array(list("b" * 6 + "a" * 10 + "c" * 20))
norm = np.linalg.norm


def mean(scores, **fields):
    return ask("intervals/mean", scores=scores, **fields)


def by_task(values, weights=(1 / 3,) * 3):
    """The macro average, and each task's term of its error."""
    parts = [values[task == TASKS] for task in "bac"]
    terms = [(weight * stats.sem(part), len(part) - 1) for weight, part in zip(weights, parts, strict=True)]
    return np.dot(weights, list(map(np.mean, parts))), *terms


def test_unequal_clusters_are_compared_by_cr2_on_bell_and_mccaffreys_degrees():
    estimate, shares, degrees = cr2(NEW - OLD, CLUSTERS)
    found = comparison(OLD, NEW, {"clusters": CLUSTERS})
    assert ends(found.interval) == close(stats.t.interval(0.95, degrees, estimate, norm(shares)))


def test_the_term_for_zero_one_scores_fades_with_the_clusters_that_differ():
    old, new = (OLD > 0).astype(float), (NEW > 0).astype(float)
    differing = np.count_nonzero(np.bincount(CLUSTERS, new - old))
    size = min(N, *(side.var() / norm(cr2(side, CLUSTERS)[1]) ** 2 for side in (old, new)))
    guard = 2 * ((np.bincount(CLUSTERS) / N) ** 2).sum() / size * 3 / (3 + differing) * (1 - differing / 7)
    estimate, shares, degrees = cr2(new - old, CLUSTERS)
    assert 0 < differing < 7
    assert ends(comparison(old, new, {"clusters": CLUSTERS}).interval) == close(
        stats.t.interval(0.95, degrees, estimate, math.sqrt(shares @ shares + guard))
    )


def test_clusters_that_all_differ_alike_keep_the_whole_term():
    found = comparison([0] * 12, [1] * 12, {"clusters": np.arange(12) // 2})
    assert ends(found.interval) == close(stats.t.interval(0.95, 5, 1, math.sqrt(2 / 6 / 6)))


@pytest.mark.parametrize("clusters", [None, CLUSTERS])
def test_a_weighted_mean_is_a_ratio_of_sums_with_its_leverage_corrected(clusters):
    estimate, shares, degrees = cr2(OLD, clusters, WEIGHTS)
    found = mean(OLD, weights=WEIGHTS, clusters=clusters)
    assert (found.method, found.estimate) == ("weighted_t", close(OLD @ WEIGHTS / WEIGHTS.sum()))
    of_units = WEIGHTS if clusters is None else np.bincount(clusters, WEIGHTS)
    skewness = skewness_of_mean(shares / of_units, of_units)
    assert ends(found.interval) == close(widened_interval(estimate, norm(shares), degrees, skewness))


def test_a_weighted_means_error_is_statsmodels_hc2():
    fit = sm.WLS(OLD, np.ones(N), WEIGHTS).fit(cov_type="HC2")
    assert mean(OLD, weights=WEIGHTS).standard_error == close(fit.bse[0])


@pytest.mark.parametrize("paired", [True, False])
def test_each_side_has_weights_of_its_own(paired):
    (old, old_shares, old_degrees), (new, new_shares, new_degrees) = (
        cr2(OLD, None, WEIGHTS),
        cr2(NEW, None, OTHER_WEIGHTS),
    )
    sides = {"baseline": {"scores": OLD, "weights": WEIGHTS}, "candidate": {"scores": NEW, "weights": OTHER_WEIGHTS}}
    found = ask("comparisons", **sides, paired=paired)
    terms = [(norm(old_shares), old_degrees), (norm(new_shares), new_degrees)]
    if paired:
        terms = [(norm(new_shares - old_shares), min(old_degrees, new_degrees))]
    assert (found.baseline_mean, found.candidate_mean) == close((old, new))
    assert ends(found.interval) == close(summed_interval(new - old, *terms))


def test_an_items_samples_are_averaged_by_their_weights_and_it_counts_once():
    found = mean([1, 0, 0.5], items=["a", "a", "b"], weights=[30, 10, 60])
    assert found.estimate == close((15 + 30) / (20 + 60))


def test_equal_weights_change_nothing():
    old, new = OLD > 0, NEW > 0
    assert comparison(old, new, {"weights": [7] * N}) == comparison(old, new)


def test_a_score_without_weight_counts_for_nothing():
    found, rest = mean([*OLD, 1e6], weights=[*WEIGHTS, 0]), mean(OLD, weights=WEIGHTS)
    assert ends(found.interval) == close(ends(rest.interval), 1e-7)


def test_one_score_with_all_the_weight_has_no_interval():
    found = mean([1, 2, 3], weights=[0, 5, 0])
    assert (found.estimate, found.interval, "too_few" in codes(found)) == (2, None, True)


def test_weights_that_leave_few_items_their_say_warn():
    assert "unequal_weights" in codes(mean(OLD, weights=WEIGHTS**2))
    assert "unequal_weights" not in codes(mean(OLD, weights=RNG.uniform(1, 2, N)))
    assert "unequal_weights" not in codes(mean(OLD[:8], weights=RNG.uniform(1, 1.2, 8)))


def test_further_columns_take_the_average_over_tasks_but_not_the_scores_weights():
    old, new = ({"scores": OLD, "tasks": TASKS, "weights": WEIGHTS, "metrics": {"ms": each}} for each in (OLD, NEW))
    guardrail = {"name": "ms", "direction": "lower_is_better", "improvement_threshold": 1}
    found = ask("comparisons", baseline=old, candidate=new, average="tasks", guardrails=[guardrail])
    assert ends(found.metrics["ms"].interval) == close(summed_interval(*by_task(NEW - OLD)))
    assert found.guardrails[0].interval == found.metrics["ms"].interval


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        ([1, -1, 1], ("invalid_request", "/weights/1")),
        ([1, 1, None], ("invalid_request", "/weights/2")),
        ([0, 0, 0], ("invalid_request", "/weights")),
        ([1, 1], ("pairing_error", "/weights")),
    ],
)
def test_unusable_weights_are_refused(weights, expected):
    assert fault("intervals/mean", scores=[1, 2, 3], weights=weights) == expected


@pytest.mark.parametrize("paired", [True, False])
def test_weights_on_one_side_only_are_refused(paired):
    sides = {"baseline": {"scores": OLD}, "candidate": {"scores": NEW, "weights": WEIGHTS}}
    assert fault("comparisons", **sides, paired=paired) == ("pairing_error", "/baseline/weights")


def test_a_missing_score_that_counts_as_zero_takes_the_weight_that_another_system_gave_its_item():
    old, new = {"scores": [1, 1, 0.5], "weights": [1, 2, 7]}, {"scores": [1, 1, None], "weights": [1, 2, None]}
    assert ask("comparisons", baseline=old, candidate=new, missing="zero").candidate_mean == close(0.3)
    assert ask("comparisons", baseline=old, candidate=new, missing="drop").candidate_mean == 1
    assert fault("intervals/mean", **new, missing="zero") == ("invalid_request", "/weights")


@pytest.mark.parametrize(("given", "weights"), [(None, (1 / 3,) * 3), ({"a": 1, "b": 3, "c": 0}, (0.75, 0.25, 0))])
def test_a_macro_average_sums_the_tasks_variances(given, weights):
    found = mean(OLD, tasks=TASKS, average="tasks", task_weights=given)
    estimate, *terms = by_task(OLD, weights)
    assert (found.method, found.standard_error) == ("stratified_t", close(satterthwaite(*terms)[0]))
    # Skew moves only one end.
    assert np.isclose(ends(found.interval), summed_interval(estimate, *terms), 1e-9, 0).any()
    compared = comparison(OLD, NEW, {"tasks": TASKS}, average="tasks", task_weights=given)
    assert ends(compared.interval) == close(summed_interval(*by_task(NEW - OLD, weights)))


def test_unpaired_macro_averages_sum_the_tasks_of_both_sides():
    (old, *before), (new, *after) = by_task(OLD), by_task(NEW)
    found = comparison(OLD, NEW, {"tasks": TASKS}, average="tasks", paired=False)
    assert ends(found.interval) == close(summed_interval(new - old, *before, *after))


def test_clusters_within_tasks_give_each_task_its_own_error():
    found = mean(OLD, tasks=TASKS, clusters=np.arange(N) // 2 + (np.arange(N) == 1), average="tasks")
    assert found.standard_error == close(norm([task.standard_error for task in found.tasks]) / 3)


def test_a_cluster_that_spans_tasks_is_summed_across_them_first():
    # Twelve questions, each in three languages.
    found = comparison(OLD, NEW, {"tasks": np.arange(N) // 12, "clusters": np.arange(N) % 12}, average="tasks")
    by_question = (NEW - OLD).reshape(3, 12).mean(axis=0)
    assert ends(found.interval) == close(stats.ttest_1samp(by_question, 0).confidence_interval())


def test_replicates_are_averaged_over_tasks_as_the_estimate_is():
    columns = {"tasks": np.tile(TASKS, 2), "items": np.tile(np.arange(N), 2), "replicates": np.arange(2).repeat(N)}
    found = mean([*OLD, *NEW], **columns, average="tasks")
    assert found.replicates.means == close([by_task(OLD)[0], by_task(NEW)[0]])


@pytest.mark.parametrize("own", [0.1, 9.0])
def test_a_task_of_one_item_is_at_least_as_noisy_as_the_others(own):
    found = mean([*OLD, OLD.mean() + own], tasks=["many"] * N + ["one"], average="tasks")
    assert found.standard_error == close(math.hypot(stats.sem(OLD), max(OLD.std(ddof=1), own)) / 2)
    assert ("small_task" in codes(found), found.tasks[1].interval) == (True, None)


def test_tasks_that_all_have_one_item_give_no_interval():
    found = comparison(OLD, NEW, {"tasks": np.arange(N)}, average="tasks")
    assert (found.p_value, found.reason, found.baseline.interval) == (None, "too_few", None)


@pytest.mark.parametrize("unit", [1, 100])
def test_a_macro_average_of_a_clean_sheet_has_wilsons_interval_at_its_effective_size(unit):
    size = 9 / (1 / 6 + 1 / 10 + 1 / 20)
    found = mean([unit] * N, tasks=TASKS, average="tasks")
    # Wilson's low end with z, which t can only lower.
    with_z = unit * proportion_confint(size, size, method="wilson")[0]
    assert (0.95 * with_z < found.interval.low < with_z, found.interval.high) == (True, unit)


@pytest.mark.parametrize("paired", [True, False])
def test_two_clean_sheets_are_not_known_to_be_equal(paired):
    found = comparison([1] * N, [1] * N, {"tasks": TASKS}, average="tasks", paired=paired)
    assert (found.p_value, found.interval.high > 0.1) == (1, True)


@given(st.permutations(range(N)), st.sampled_from([1e-90, 1e-9, 1, 1e90]), st.sampled_from([1e-90, 1, 1e90]))
def test_the_p_value_depends_on_neither_the_order_nor_the_units(order, unit, weight_unit):
    def p_value(rows, unit, weight_unit):
        columns = {"tasks": TASKS[rows], "clusters": CLUSTERS[rows], "weights": weight_unit * WEIGHTS[rows]}
        return comparison(unit * OLD[rows], unit * NEW[rows], columns, average="tasks").p_value

    assert p_value(order, unit, weight_unit) == close(p_value(np.arange(N), 1, 1))


def test_dropped_scores_need_no_weight_to_ask_whether_they_could_change_the_verdict():
    columns = {"weights": [1, 2] * 5 + [None] * 10}
    found = comparison([0] * 10 + [None] * 10, [1] * 10 + [None] * 10, columns, missing="drop")
    assert (found.verdict, "verdict_depends_on_missing" in codes(found)) == ("improved", True)


@pytest.mark.parametrize("order", [1, -1])
def test_sides_with_weights_of_their_own_take_the_fewer_degrees(order):
    weights = [np.array([1.0, 1, 1, 1, 9]), np.array([1.0, 2, 1, 2, 1])][::order]
    scores = np.array([[3.0, 5, 4, 6, 2], [4, 7, 7, 8, 5]])
    sides = [{"scores": own, "weights": each} for own, each in zip(scores, weights, strict=True)]
    before, after = (cr2(own, weights=each) for own, each in zip(scores, weights, strict=True))
    expected = stats.t.interval(
        0.95, min(before[2], after[2]), after[0] - before[0], np.linalg.norm(after[1] - before[1])
    )
    assert ends(ask("comparisons", baseline=sides[0], candidate=sides[1]).interval) == close(expected)
