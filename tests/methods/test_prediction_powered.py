"""A judge corrected by labels. Expected values are from statsmodels' least squares and SciPy's t."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.helpers import ask, close, codes, ends, fault

ITEMS = 200


def system(seed, labels=40, shift=0.0, passes=False):
    """Systems with the same number of labels have them on the same items."""
    rng = np.random.default_rng(seed)
    people = rng.normal(shift, 1, ITEMS)
    scores, known = 50 + 10 * (people + rng.normal(0, 0.6, ITEMS)), np.random.default_rng(0).permutation(ITEMS) < labels
    return {"scores": scores, "human_scores": np.ma.MaskedArray(1.0 * (people > 0) if passes else people, ~known)}


def part(side, rows):
    return {name: column[rows] for name, column in side.items()}


def regression(side, weights=None):
    """The estimate, and each item's share of its error."""
    known, design = ~side["human_scores"].mask, sm.add_constant(side["scores"])
    weights = np.ones(len(known)) if weights is None else weights
    fit = sm.WLS(side["human_scores"].compressed(), design[known], weights[known]).fit()
    estimate = np.average(fit.predict(design), weights=weights)
    solved = fit.normalized_cov_params @ (design[known].T * weights[known])
    pulls, leverages = np.average(design, axis=0, weights=weights) @ solved, np.diag(design[known] @ solved)
    shares = weights / weights.sum() * (fit.predict(design) - estimate)
    shares[known] += pulls * fit.resid / np.sqrt(1 - leverages)
    return estimate, shares


def t_interval(estimate, variance, degrees):
    return close(stats.t.interval(0.95, degrees, estimate, np.sqrt(variance)))


def mean(side, **fields):
    return ask("intervals/mean", **side | fields)


def test_a_mean_is_the_fits_with_the_judges_own_figure_beside_it():
    side = system(1)
    result, (estimate, shares) = mean(side), regression(side)
    assert (result.method, result.warnings) == ("prediction_powered", [])
    assert ends(result.interval) == t_interval(estimate, shares @ shares, 38)
    labels, scores = side["human_scores"].compressed(), side["scores"][~side["human_scores"].mask]
    assert (result.judge.estimate, result.judge.n_labelled) == (close(side["scores"].mean()), 40)
    assert result.judge.correlation == close(stats.pearsonr(scores, labels).statistic)
    assert result.judge.effective_labels == close(labels.var(ddof=1) / (shares @ shares))


@pytest.mark.parametrize("unit", [1, 100])
def test_zero_one_labels_allow_for_two_unseen_misses(unit):
    side = system(2, passes=True)
    estimate, shares = regression(side)
    result = mean(side, human_scores=unit * side["human_scores"])
    assert ends(result.interval) == t_interval(unit * estimate, unit**2 * (shares @ shares + 2 * 0.8 / 40**2), 38)


def test_labels_that_all_pass_have_an_interval_of_real_width_that_ends_at_one():
    result = mean({"scores": [1] * 100, "human_scores": [1] * 20 + [None] * 80})
    assert ends(result.interval) == close((1 - stats.t.isf(0.025, 18) * np.sqrt(2 * 0.8 / 400), 1))
    assert (result.judge.correlation, result.judge.effective_labels) == (None, None)


def test_a_pass_rate_never_leaves_its_range():
    result = mean({"scores": [*range(20), *[60] * 80], "human_scores": [0] * 10 + [1] * 10 + [None] * 80})
    assert (result.estimate, result.interval.high) == (1, 1)


def test_coarse_labels_that_the_judge_never_missed_allow_for_unseen_misses_too():
    scores = np.tile([1.0, 3, 5, 7], 50)
    result = mean({"scores": scores, "human_scores": [*scores[:20], *[None] * 180]})
    assert ends(result.interval) == t_interval(4, scores.var() / 200 + 2**2 * 2 * 0.9 / 20**2, 18)


def test_a_label_that_alone_sets_the_slope_is_as_noisy_as_the_others():
    labels = np.random.default_rng(3).normal(size=20)
    scores = np.array([1.0] + [0] * 19 + [1] * 9 + [0] * 71)
    result = mean({"scores": scores, "human_scores": [*labels, *[None] * 80]})
    # Two strata of a tenth and nine tenths, with the variance of the second for both.
    between = (labels[0] - labels[1:].mean()) ** 2 * 0.1 * 0.9 / 100
    variance = between + labels[1:].var(ddof=1) * (0.1**2 + 0.9**2 / 19)
    assert ends(result.interval) == t_interval(0.1 * labels[0] + 0.9 * labels[1:].mean(), variance, 18)


@given(st.sampled_from([-3.0, 1e-200, 1e90]), st.sampled_from([1e-200, 1.0, 1e90]), st.integers(0, 9))
def test_neither_the_judges_scale_nor_the_labels_unit_matters(factor, unit, seed):
    side = system(seed)
    moved = mean({"scores": factor * (side["scores"] + 7), "human_scores": unit * side["human_scores"]})
    assert np.divide(ends(moved.interval), unit) == pytest.approx(ends(mean(side).interval), abs=1e-9)


@pytest.mark.parametrize(
    ("labels", "expected"), [(1, {"too_few"}), (4, {"too_few"}), (5, {"small_sample"}), (20, set())]
)
def test_few_labels_warn(labels, expected):
    result = mean(system(4, labels))
    assert (codes(result), result.interval is None) == (expected, labels < 5)


@pytest.mark.parametrize("passes", [False, True])
@pytest.mark.parametrize("columns", [{}, {"clusters": np.arange(ITEMS) // 5}, {"tasks": np.arange(ITEMS) % 3}])
def test_with_every_item_labelled_it_is_the_plain_result(passes, columns):
    sides = {name: system(seed, ITEMS, passes=passes) | columns for seed, name in enumerate(("baseline", "candidate"))}
    plain = {name: columns | {"scores": side["human_scores"].data} for name, side in sides.items()}
    ours, expected = ask("comparisons", **sides), ask("comparisons", **plain)
    assert (ours.method, ours.p_value, ours.interval) == (expected.method, expected.p_value, expected.interval)
    assert (ours.baseline.method, ours.baseline.interval) == (expected.baseline.method, expected.baseline.interval)
    assert ours.baseline.judge.effective_labels == ITEMS


@pytest.mark.parametrize("labels", [30, 40, ITEMS])
def test_a_comparison_sums_the_differences_of_the_shares(labels):
    baseline, candidate = system(5), system(6, labels, 0.3)
    (before, first), (after, second) = regression(baseline), regression(candidate)
    result = ask("comparisons", baseline=baseline, candidate=candidate)
    assert ends(result.interval) == t_interval(after - before, ((second - first) ** 2).sum(), min(labels, 40) - 2)
    assert result.baseline_sd == close(baseline["human_scores"].std(ddof=1))


def test_unpaired_sides_add_their_errors():
    baseline, candidate = system(5), system(6, 30)
    (before, first), (after, second) = regression(baseline), regression(candidate)
    result = ask("comparisons", baseline=baseline, candidate=candidate, paired=False)
    assert ends(result.interval) == t_interval(after - before, first @ first + second @ second, 28)


@pytest.mark.parametrize(("size", "degrees", "factor"), [(4, 98, 1), (20, 8, (10 / 8) / (100 / 98))])
def test_clusters_sum_their_shares_and_few_of_them_set_the_degrees(size, degrees, factor):
    side = system(7, 100)
    estimate, shares = regression(side)
    result = mean(side, clusters=np.arange(ITEMS) // size)
    assert ends(result.interval) == t_interval(estimate, factor * (shares.reshape(-1, size).sum(1) ** 2).sum(), degrees)


def test_labels_in_four_clusters_are_too_few():
    side = system(7, ITEMS)
    side["human_scores"][40:] = np.ma.masked
    result = mean(side, clusters=np.arange(ITEMS) // 10)
    assert (result.interval, codes(result)) == (None, {"too_few"})


def test_weights_give_the_weighted_fit():
    side, weights = system(8), np.random.default_rng(8).uniform(1, 3, ITEMS)
    estimate, shares = regression(side, weights)
    assert ends(mean(side, weights=weights).interval) == t_interval(estimate, shares @ shares, 38)


def test_an_items_samples_are_averaged_and_its_label_is_held_against_the_labelled_ones():
    side, noise = system(9), np.random.default_rng(9).normal(size=ITEMS)
    twice = {"scores": [*side["scores"] + noise, *side["scores"] - noise], "items": [*range(ITEMS)] * 2}
    assert ends(mean(twice, human_scores=side["human_scores"].tolist() * 2).interval) == close(
        ends(mean(side).interval)
    )
    # Labels that are exactly twice their own sample's score give twice the judge's mean.
    doubled = [2 * score for score in twice["scores"][:30]] + [None] * (2 * ITEMS - 30)
    assert mean(twice, human_scores=doubled).estimate == close(2 * side["scores"].mean())


def test_tasks_have_lines_of_their_own_which_the_macro_average_sums():
    side, tasks = system(10, 60), np.arange(ITEMS) < 70
    alone = [mean(part(side, rows)) for rows in (tasks, ~tasks)]
    by_item, by_task = (mean(side, tasks=tasks.astype(int), average=average) for average in ("items", "tasks"))
    assert by_item.interval == mean(side).interval
    assert [task.interval for task in by_item.tasks] == [each.interval for each in alone]
    variances = np.array([each.standard_error**2 / 4 for each in alone])
    degrees = variances.sum() ** 2 / (variances**2 / [each.judge.n_labelled - 2 for each in alone]).sum()
    assert ends(by_task.interval) == t_interval(np.mean([each.estimate for each in alone]), variances.sum(), degrees)


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_a_task_without_labels_has_no_verdict_and_no_macro_average(scale):
    sides = {name: system(seed, shift=9) for seed, name in enumerate(("baseline", "candidate"))}
    tasks = np.where(sides["baseline"]["human_scores"].mask & (np.arange(ITEMS) < 12), "bare", "rest")
    fields = {name: side | {"tasks": tasks} for name, side in sides.items()} | {"scale": scale}
    by_item = ask("comparisons", **fields)
    assert {task.name: task.p_value is None for task in by_item.tasks} == {"bare": True, "rest": False}
    assert by_item.p_value == ask("comparisons", **sides, scale=scale).p_value
    assert ask("comparisons", **fields, average="tasks").reason == "too_few"


def test_a_task_whose_labels_show_no_slope_takes_the_whole_systems():
    scores = [0, 1] * 50 + [1] * 80 + [0] * 20
    labels = [0, 1] * 10 + [None] * 80 + [1] * 10 + [None] * 90
    result = mean({"scores": scores, "human_scores": labels}, tasks=[0] * 100 + [1] * 100, average="tasks")
    assert [task.estimate for task in result.tasks] == close([0.5, 0.8])


def test_the_log_scale_is_that_of_the_labels():
    baseline, candidate = system(11), system(12)
    raised = [side | {"human_scores": np.exp(side["human_scores"])} for side in (baseline, candidate)]
    result = ask("comparisons", baseline=raised[0], candidate=raised[1], scale="log")
    assert result.p_value == close(ask("comparisons", baseline=baseline, candidate=candidate).p_value)
    assert fault("comparisons", baseline=baseline, candidate=candidate, scale="log")[1] == "/baseline/human_scores"


def test_a_score_counted_as_zero_is_the_peoples_zero_and_not_the_judges():
    side = system(13, shift=5)
    gaps = {name: [*column.tolist(), *[None] * 50] for name, column in side.items()}
    assert mean(gaps, missing="zero").estimate == close(0.8 * regression(side)[0])
    mostly_gaps = {name: [*column.tolist(), *[None] * 500] for name, column in side.items()}
    assert codes(mean(mostly_gaps, missing="zero", tasks=np.arange(700) // 100)) == {"missing_items"}
    assert mean(gaps, missing="drop").interval == mean(side).interval


def test_a_judge_that_favours_the_worse_system_is_overruled():
    baseline, candidate = system(14), system(15, shift=-0.8)
    flattered = candidate | {"scores": candidate["scores"] + 20}
    result = ask("comparisons", baseline=baseline, candidate=flattered)
    assert (result.verdict, codes(result)) == ("regressed", {"judge_disagrees"})
    assert codes(ask("comparisons", baseline=baseline, candidate=candidate)) == set()


def test_further_columns_are_not_corrected():
    sides = [system(seed) | {"metrics": {"tokens": np.arange(ITEMS) * seed}} for seed in (1, 2)]
    guardrail = {"name": "tokens", "direction": "lower_is_better", "improvement_threshold": 0.1}
    result = ask("comparisons", baseline=sides[0], candidate=sides[1], guardrails=[guardrail])
    assert (result.metrics["tokens"].difference, result.guardrails[0].method) == (99.5, "paired_t")


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({}, {}),
        ({"clusters": np.arange(ITEMS) // 10}, {}),
        ({"tasks": np.arange(ITEMS) % 2, "clusters": np.arange(ITEMS) // 3}, {"average": "tasks"}),
    ],
)
@pytest.mark.parametrize("passes", [False, True])
def test_a_leaderboards_pairs_are_the_comparisons(columns, options, passes):
    systems = [system(seed, labels, passes=passes) | columns for seed, labels in enumerate((40, 60, ITEMS, ITEMS, 3))]
    board = ask("leaderboards", systems=[side | {"name": str(row)} for row, side in enumerate(systems)], **options)
    for pair in board.pairs:
        baseline, candidate = systems[int(pair.baseline_name)], systems[int(pair.candidate_name)]
        assert pair.p_value == pytest.approx(
            ask("comparisons", baseline=baseline, candidate=candidate, **options).p_value
        )
    assert "too_few" in codes(board)


def test_the_winner_of_equal_systems_is_corrected_for_the_luck_of_its_labels():
    boards = (
        ask("leaderboards", systems=[system(100 * trial + row, 30) | {"name": str(row)} for row in range(10)])
        for trial in range(1, 61)
    )
    raw, corrected = np.mean([(board.winner.estimate, board.winner.corrected_estimate) for board in boards], axis=0)
    assert raw > 0.15 > 0.06 > abs(corrected)


def test_labels_that_were_picked_are_noticed():
    side = system(18, ITEMS)
    worst = side | {"human_scores": np.ma.MaskedArray(side["human_scores"], side["scores"] > 42)}
    assert "unrepresentative_labels" in codes(mean(worst))
    side["human_scores"][np.r_[25:30, 55:ITEMS]] = np.ma.masked
    tasks = (np.arange(ITEMS) < 30).astype(int)
    assert codes(mean(side, tasks=tasks)) == {"unrepresentative_labels"}
    assert codes(mean(side, tasks=tasks, average="tasks")) == set()


def test_what_labels_cannot_do_is_refused():
    side, plain = system(19), {"scores": np.arange(ITEMS)}
    pair = {"baseline": side, "candidate": side}
    assert fault("comparisons", baseline=plain, candidate=side) == ("pairing_error", "/baseline/human_scores")
    with_column = {name: side | {"metrics": {"tokens": side["scores"]}} for name in pair}
    assert fault("comparisons", **with_column, metric="tokens") == ("invalid_request", "/metric")
    for labels, code in (([None] * ITEMS, "invalid_request"), ([1], "pairing_error")):
        assert fault("intervals/mean", **plain, human_scores=labels) == (code, "/human_scores")
    assert fault("intervals/mean", **side, replicates=np.arange(ITEMS) % 2)[1] == "/human_scores"
    assert fault("intervals/pass-at-k", scores=[0, 1], human_scores=[0, None], k=1)[1] == "/human_scores"


def test_a_budget_is_for_the_judges_scores_and_says_so():
    pilot = system(20) | {"items": np.arange(ITEMS) // 4}
    plan = ask("plans/budget", calls=1000, pilot=pilot)
    assert plan.best == ask("plans/budget", calls=1000, pilot=pilot | {"human_scores": None}).best
    assert "structure_ignored" in codes(plan)
