"""Runs on several tasks. References: SciPy, statsmodels, and /v1/verdicts on aggregates that SciPy made."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from tests.helpers import ask, close, codes, ends, fault, refusal, verdict
from tests.references import summed_interval

RNG = np.random.default_rng(13)
# Tasks x seeds.
OLD = RNG.lognormal(RNG.normal(0, 0.3, (9, 1)), 0.2, (9, 4))
NEW = OLD.mean(axis=1, keepdims=True) * RNG.lognormal(0.2, 0.2, (9, 4))
ABSOLUTE = {"improvement_mode": "absolute"}


def runs(grid):
    return [
        {"task": f"t{task}", "seed": seed, "metrics": {"score": score, "hours": 2 * score}}
        for task, row in enumerate(grid)
        for seed, score in enumerate(map(float, row))
    ]


def request(old=OLD, new=NEW, spec=None, **fields):
    metric_spec = {"name": "score", "direction": "higher_is_better"} | ABSOLUTE | (spec or {})
    return {"metric_spec": metric_spec, "baseline": runs(old), "candidate": runs(new)} | fields


def suite(*arguments, **fields):
    return ask("verdicts/suite", **request(*arguments, **fields))


def references(low, high):
    return {f"t{task}": {"low": low, "high": high * (task + 1)} for task in range(9)}


@pytest.mark.parametrize(("aggregate", "cut"), [("mean", 0), ("interquartile_mean", 0.25)])
@pytest.mark.parametrize(
    ("spec", "rules"),
    [
        ({}, {}),
        ({"noise": {"standard_deviation": 0.3}}, {"sequential": True, "max_n": 10, "futility": 0.1}),
        ({"target": 1.0}, {"stream": {"position": 3, "discoveries": 1}}),
    ],
)
def test_paired_a_seeds_aggregate_is_one_run(aggregate, cut, spec, rules):
    given = request(spec=spec, aggregate=aggregate, **rules)
    found = ask("verdicts/suite", **given | {"candidate": given["candidate"][::-1]})
    plain = verdict(*(stats.trim_mean(grid, cut).tolist() for grid in (OLD, NEW)), ABSOLUTE | spec, **rules)
    assert (found.method, found.n, found.next_step.action) == (plain.method, 4, plain.next_step.action)
    assert (found.candidate_mean, found.p_value) == close((plain.candidate_mean, plain.p_value))


def test_unpaired_each_task_weighs_alike_however_many_runs_it_has():
    old = [row[: 2 + task % 3] for task, row in enumerate(OLD)]
    terms = [(stats.sem(row) / 9, len(row) - 1) for row in (*old, *NEW)]
    found = suite(old, paired=False)
    assert (found.method, found.n) == ("stratified_t", 2)
    assert ends(found.interval) == close(summed_interval(NEW.mean() - np.mean(list(map(np.mean, old))), *terms))


def test_more_runs_of_one_task_give_it_no_more_weight_in_the_interquartile_mean():
    found = suite(OLD, [[*NEW[0]] * 3, *NEW[1:]], paired=False, aggregate="interquartile_mean")
    assert found.candidate_mean == close(stats.trim_mean(NEW.ravel(), 0.25))


def test_unpaired_against_a_target():
    found = suite([], NEW, {"target": 1.0}, paired=False)
    assert ends(found.interval) == close(summed_interval(NEW.mean() - 1, *((stats.sem(row) / 9, 3) for row in NEW)))
    assert (found.tasks, found.probability_of_improvement, "undefined" in codes(found)) == (None, None, True)


@pytest.mark.parametrize(("paired", "test"), [(True, stats.ttest_rel), (False, stats.ttest_ind)])
def test_each_task_has_a_verdict_on_its_adjusted_p_value(paired, test):
    new = np.vstack([OLD[0] - 9 + RNG.normal(0, 0.01, 4), NEW[1:]])
    found = suite(OLD, new, paired=paired)
    p_values = test(new, OLD, axis=1, **{} if paired else {"equal_var": False}).pvalue
    assert [task.adjusted_p_value for task in found.tasks] == close(multipletests(p_values, method="holm")[1], 1e-7)
    assert (found.tasks[0].name, found.tasks[0].verdict, "task_regressed" in codes(found)) == ("t0", "regressed", True)


def test_a_tasks_verdict_does_not_borrow_the_aggregates_noise():
    assert suite(spec={"noise": {"standard_deviation": 1e-3}}).tasks[0].p_value == suite().tasks[0].p_value


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("direction", ["higher_is_better", "lower_is_better"])
def test_the_probability_of_improvement_is_the_mean_of_mann_whitneys(paired, direction):
    old, new = np.round(OLD, 1), np.round(NEW, 1)
    higher = stats.mannwhitneyu(new, old, axis=1, method="asymptotic").statistic.mean() / 16
    found = suite(old, new, {"direction": direction}, paired=paired).probability_of_improvement
    assert found.estimate == close(higher if direction == "higher_is_better" else 1 - higher)
    assert 0 < found.interval.low < found.estimate < found.interval.high < 1


def test_a_clean_sweep_is_not_a_certainty():
    found = suite(OLD, OLD + 100, paired=False).probability_of_improvement
    assert (found.estimate, 0.8 < found.interval.low < 0.95) == (1, True)


def test_one_run_a_task_has_no_p_value_and_no_intervals():
    for paired in (True, False):
        found = suite(OLD[:, :1], NEW[:, :1], paired=paired)
        assert (found.reason, found.probability_of_improvement.interval) == ("too_few", None)
    assert "small_task" in codes(suite(OLD, [NEW[0, :1], *NEW[1:]], paired=False))


def test_references_map_each_task_to_zero_and_one():
    spans = 2 * np.arange(1, 10)[:, None] - 0.5
    found, by_hand = suite(references=references(0.5, 2)), suite((OLD - 0.5) / spans, (NEW - 0.5) / spans)
    assert ends(found.interval) == close(ends(by_hand.interval))
    assert found.tasks[3].candidate_mean == close(by_hand.tasks[3].candidate_mean)


def test_references_that_turn_a_task_round_never_do_so_in_silence():
    found = suite(references=references(100, 1))
    assert (found.difference < 0, "reversed_references" in codes(found)) == (True, True)
    given = request(spec={"direction": "lower_is_better"}, references=references(100, 1))
    assert fault("verdicts/suite", **given) == ("invalid_request", "/references/t0")


@pytest.mark.parametrize("paired", [True, False])
def test_logs_are_taken_before_the_tasks_are_averaged(paired):
    found = suite(spec={"scale": "log"}, paired=paired)
    assert (found.difference, found.candidate_mean) == close((np.log(NEW / OLD).mean(), NEW.mean()))


@pytest.mark.parametrize("paired", [True, False])
def test_a_task_on_a_larger_scale_warns_unless_something_evens_it_out(paired):
    scales = np.array([1000] + [1] * 8)[:, None]
    wide = scales * OLD, scales * NEW
    assert "unequal_scales" in codes(suite(*wide, paired=paired))
    assert "unequal_scales" in codes(suite(*(grid[:2] for grid in wide), paired=paired))
    assert "unequal_scales" not in codes(suite(*wide, {"scale": "log"}, paired=paired))
    assert "unequal_scales" not in codes(suite(*wide, paired=paired, references=references(0, 1)))
    alike = np.array([[1], [1.2]])
    assert "unequal_scales" not in codes(suite(alike * OLD[0], alike * NEW[0], paired=paired))


@pytest.mark.parametrize("paired", [True, False])
def test_a_guardrail_is_aggregated_in_its_own_unit(paired):
    guardrail = {"name": "hours", "direction": "lower_is_better", "improvement_threshold": 0.01}
    found = suite(OLD, NEW + 1, references=references(0, 1), guardrails=[guardrail], paired=paired)
    assert (found.guardrails[0].candidate_mean, found.guardrails[0].status) == (close(2 * NEW.mean() + 2), "breached")
    assert found.next_step.action == "discard"


@pytest.mark.parametrize("n", [8, 12, 40])
def test_the_interquartile_mean_of_one_task_has_yuens_test(n):
    old, new = np.random.default_rng(n).lognormal(size=(2, 1, n))
    found, expected = (
        suite(old, new, paired=False, aggregate="interquartile_mean"),
        stats.ttest_ind(new[0], old[0], trim=0.25, equal_var=False),
    )
    assert (found.p_value, *ends(found.interval)) == close((expected.pvalue, *expected.confidence_interval()))


@pytest.mark.parametrize(("tasks", "limit"), [(24, 24 / 96), (9, 8 / 36)])
def test_the_interquartile_mean_of_all_runs_has_yuens_variance_with_wider_cuts_on_few_tasks(tasks, limit):
    grids, n = np.random.default_rng(tasks).lognormal(size=(2, tasks, 4)), 4 * tasks
    winsorized = (stats.mstats.winsorize(grid.ravel(), (limit, limit)).data.reshape(tasks, 4) for grid in grids)
    factor = np.sqrt(n * (n - 1) / (n / 2 * (n / 2 - 1)))
    terms = [(factor * stats.sem(row) / tasks, 3) for grid in winsorized for row in grid]
    old, new = (stats.trim_mean(grid.ravel(), 0.25) for grid in grids)
    found = suite(*grids, paired=False, aggregate="interquartile_mean")
    assert (found.baseline_mean, found.candidate_mean) == close((old, new))
    assert ends(found.interval) == close(summed_interval(new - old, *terms))


def test_unpaired_the_next_step_counts_the_runs_of_one_task():
    found = suite(OLD, OLD[:, ::-1] + 0.05, paired=False, max_n=50, sequential=False)
    assert (found.next_step.cause, 4 < found.next_step.n_needed <= 50) == ("one_look", True)
    assert suite(OLD, OLD[:, ::-1] + 0.05, paired=False, max_n=4).next_step.cause == "max_n"


def test_a_failed_run_is_named_with_its_task_and_needs_nothing_else():
    given = request()
    given["candidate"][5]["metrics"]["score"] = None
    assert "seed 1 on 't1'" in ask("verdicts/suite", **given).rationale
    given["candidate"][5] = {"terminal": "oom"}
    found = ask("verdicts/suite", **given)
    assert (found.verdict, found.tasks) == ("failed", None)


@pytest.mark.parametrize(
    ("change", "expected", "words"),
    [
        (lambda runs: runs.pop(6), ("pairing_error", "/candidate"), "no run for seed '2' on 't1'"),
        (lambda runs: runs.pop(), ("pairing_error", "/candidate"), "no run for seed '3' on 't8'"),
        (lambda runs: runs.append(runs[6]), ("pairing_error", "/candidate"), "more than one run for seed '2' on 't1'"),
        (lambda runs: runs[0].update(task="other"), ("pairing_error", "/baseline"), "no run on 'other'"),
        (lambda runs: runs[3].pop("task"), ("invalid_request", "/candidate/3/task"), "needs its task"),
        (lambda runs: runs[3].pop("seed"), ("pairing_error", "/candidate/3/seed"), "no seed"),
    ],
)
def test_a_gap_in_the_grid_is_refused_by_name(change, expected, words):
    given = request()
    change(given["candidate"])
    assert fault("verdicts/suite", **given) == expected
    assert words in refusal(ask, "verdicts/suite", **given).detail


@pytest.mark.parametrize(
    ("fields", "pointer"),
    [
        ({"references": {"t0": {"low": 0, "high": 1}}}, "/references"),
        ({"references": {"t0": {"low": 1, "high": 1}}}, "/references/t0/high"),
        ({"references": references(0, 1e-300)}, "/references"),
        ({"references": references(1, 2), "spec": {"scale": "log"}}, "/references"),
        ({"paired": False, "pooled": True}, "/pooled"),
        ({"paired": False, "spec": {"noise": {"standard_deviation": 1}}}, "/metric_spec/noise"),
    ],
)
def test_what_cannot_be_obeyed_is_refused(fields, pointer):
    assert fault("verdicts/suite", **request(**fields)) == ("invalid_request", pointer)


def test_sides_with_different_numbers_of_runs_are_cut_alike():
    # SciPy would cut 3 of 15 runs and 5 of 20, and so find 7.3 against 7.0 for the same five levels.
    levels = np.array([[1.0], [2], [4], [16], [99]])
    found = suite(levels.repeat(3, axis=1), levels.repeat(4, axis=1), paired=False, aggregate="interquartile_mean")
    assert (found.difference, found.candidate_mean) == (0, close(stats.trim_mean(levels.repeat(4), 0.25)))


def test_the_rounding_of_constant_runs_is_widened_for_an_interquartile_mean_too():
    found = suite(np.full((1, 8), 0.7), np.full((1, 8), 0.8), paired=False, aggregate="interquartile_mean")
    # Yuen's factor for 4 runs kept of 8, on the noise of rounding to a step of 0.1.
    error = 0.1 / 12**0.5 * (2 / 8) ** 0.5 * (8 * 7 / (4 * 3)) ** 0.5
    assert ends(found.interval) == close(stats.t.interval(0.95, 7, 0.1, error))
