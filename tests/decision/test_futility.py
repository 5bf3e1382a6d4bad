"""`chance`, `futility`, `cause`, `goal` and `cannot_settle`, against tests/references.py and simulation."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats

from tests.helpers import ask, close, codes, comparison, hypothesis, runs, verdict
from tests.references import mixture_critical, pooled_look, wealth

HISTORY = [0.3, -1.1, 0.8, 0.1, -0.4, 1.2, -0.9, 0.0]
SPEC = {"improvement_mode": "absolute", "improvement_threshold": 1, "noise": {"standard_deviation": 1}}
ONCE_APART = {"paired": False, "sequential": False}
LOOP = {"paired": False, "sequential": True, "max_n": 10}


def look(candidate, spec=None, baseline=HISTORY, **fields):
    return verdict(baseline, candidate, SPEC | (spec or {}), **LOOP | fields)


@pytest.mark.parametrize("candidate", [[0.2], [1.7], [0.9, 2.2], [2.2, -0.3, 1.5]])
@pytest.mark.parametrize(("threshold", "max_n"), [(1, 10), (2, 10), (1, 5), (0, 40)])
def test_chance_is_the_predictive_t_beyond_the_threshold_and_the_last_half_width(candidate, threshold, max_n):
    gain, _, last_half_width, drift, degrees = pooled_look(HISTORY, candidate, 1, max_n)
    expected = stats.t.cdf((gain - max(threshold, last_half_width)) / drift, degrees)
    spec = {"improvement_threshold": threshold}
    assert look(candidate, spec, max_n=max_n).next_step.chance == close(expected, 1e-7)
    mirrored = look(
        [-x for x in candidate], spec | {"direction": "lower_is_better"}, [-x for x in HISTORY], max_n=max_n
    )
    assert mirrored.next_step.chance == close(expected, 1e-7)


@pytest.mark.parametrize(("goal", "first"), [("improve", 1.6), ("no_worse", 0.2)])
def test_chance_is_how_often_the_futures_are_adopted(goal, first):
    rng, known = np.random.default_rng(0), {"noise": {"standard_deviation": 1, "degrees_of_freedom": 1000}}
    adopted = []
    for _ in range(1500):
        # Truths from the posterior under a flat prior, and then the further runs under each.
        before, after = rng.normal([np.mean(HISTORY), first], [8**-0.5, 1])
        future = look([first, *rng.normal(after, 1, 9)], known, [*HISTORY, *rng.normal(before, 1, 2)], goal=goal)
        adopted.append(future.next_step.action == "adopt")
    assert look([first], known, goal=goal).next_step.chance == pytest.approx(np.mean(adopted), abs=0.05)


def test_futility_discards_just_under_its_level_and_leaves_the_verdict_alone():
    going = look([0.5])
    kept, dropped = (look([0.5], futility=going.next_step.chance * factor) for factor in (0.999, 1.001))
    assert (kept.next_step.action, kept.next_step.cause) == ("run_more", "interval")
    assert dict(dropped.next_step) == dict(
        going.next_step, action="discard", n_needed=None, side=None, cause="futility"
    )
    assert (dropped.verdict, dropped.p_value) == (going.verdict, going.p_value)
    assert "chance of adoption" in dropped.rationale


@pytest.mark.parametrize(
    ("candidate", "fields", "action", "cause"),
    [
        ([6, 6.5], {}, "adopt", "verdict"),
        ([-6], {}, "discard", "verdict"),
        ([-2.9], {}, "discard", "interval"),
        ([None], {}, "rerun", "verdict"),
        ([0.5, 1.5], {"max_n": 2}, "stop", "max_n"),
        ([6], {"max_n": 1}, "stop", "max_n"),
        ([6], {"sequential": False}, "adopt", "verdict"),
        ([1], {"max_n": None}, "run_more", "interval"),
    ],
)
def test_each_action_has_its_cause_and_only_an_open_question_a_chance(candidate, fields, action, cause):
    step = look(candidate, **fields).next_step
    assert (step.action, step.cause, step.chance) == (action, cause, None)


@pytest.mark.parametrize(("baseline", "candidate"), [([1], [0]), ([2, 2], [2, 2])])
def test_runs_that_show_no_noise_yet_are_never_futile(baseline, candidate):
    step = verdict(baseline, candidate, sequential=True, max_n=10, futility=0.5).next_step
    assert (step.action, step.chance) == ("run_more", None)


@pytest.mark.parametrize(("baseline", "fields"), [(HISTORY, {}), ([0], {"paired": True}), ([], {"target": 0})])
def test_one_good_run_asks_for_a_second_whatever_the_futility(baseline, fields):
    spec, rules = ({}, fields) if baseline else (fields, {})
    found = look([8], spec, baseline, futility=1, **rules)
    step = found.next_step
    assert (found.verdict, step.action, step.cause, step.n_needed) == ("improved", "run_more", "single_run", 2)


def test_one_baseline_run_does_not_hold_back_two_good_ones():
    assert look([8, 8.5], baseline=[0]).next_step.action == "adopt"


@pytest.mark.parametrize(
    ("ms", "action", "cause"),
    [([30, 30], "discard", "guardrail"), ([11, 11], "run_more", "guardrail"), ([None, 9], "rerun", "guardrail")],
)
def test_a_guardrail_that_changes_the_action_is_its_cause_and_is_never_futile(ms, action, cause):
    guardrail = SPEC | {"name": "ms", "direction": "lower_is_better"}
    sides = {"baseline": runs(HISTORY, ms=[10 + x for x in HISTORY]), "candidate": runs([6, 7], ms=ms)}
    found = verdict([], [], SPEC, guardrails=[guardrail], futility=0.5, **sides, **LOOP)
    assert (found.next_step.action, found.next_step.cause) == (action, cause)
    assert action != "run_more" or found.guardrails[0].next_step.chance < 0.5


@pytest.mark.parametrize("shift", [-3, -0.8, 0, 0.3, 3])
@pytest.mark.parametrize("judge", [verdict, comparison])
def test_no_worse_adopts_when_the_interval_rules_the_harm_out(judge, shift):
    candidate = [x + shift for x in HISTORY[::-1]]
    rules = {"improvement_mode": "absolute", "improvement_threshold": 1.0}
    given = ((rules,), {}) if judge is verdict else ((), rules)
    found, plain = (judge(HISTORY, candidate, *given[0], goal=goal, **given[1]) for goal in ("no_worse", "improve"))
    low, high = stats.ttest_rel(candidate, HISTORY).confidence_interval()
    assert found.next_step.action == ("adopt" if low >= -1 else "discard" if high < 0 and shift <= -1 else "stop")
    assert (found.verdict, found.interval) == (plain.verdict, plain.interval)


def test_unpaired_n_needed_lets_the_larger_side_keep_its_runs():
    baseline, candidate = HISTORY * 10, [0.9, 2.2]
    gain, _, _, _, degrees = pooled_look(baseline, candidate, 1, 2)

    def stays_open(total):
        _, _, half_width, drift, _ = pooled_look(baseline, candidate, 1, total)
        return np.diff(stats.t.cdf([1 - half_width, max(1, half_width)], degrees, gain, drift))[0]

    expected = next(total for total in itertools.count(3) if stays_open(total) <= 0.2)
    assert look(candidate, baseline=baseline, max_n=None).next_step.n_needed == expected


def test_giving_up_counts_as_settling_so_that_fewer_runs_are_asked_for():
    rng, step = np.random.default_rng(0), look([1.0], futility=0.1, max_n=30).next_step
    assert step.n_needed < look([1.0], max_n=30).next_step.n_needed
    settled = []
    for _ in range(600):
        before, after = rng.normal([np.mean(HISTORY), 1.0], [8**-0.5, 1])
        baseline = [*HISTORY, *rng.normal(before, 1, max(step.n_needed - 8, 0))]
        future = look([1.0, *rng.normal(after, 1, step.n_needed - 1)], baseline=baseline, futility=0.1, max_n=30)
        settled.append(future.next_step.action != "run_more")
    assert 0.72 < np.mean(settled) < 0.9


def test_a_batch_forecasts_at_the_level_of_its_correction():
    entry = hypothesis(HISTORY, [2.8], SPEC, paired=False, max_n=5)
    found = ask("verdicts/batch", hypotheses=[entry] * 4, correction="bonferroni").results[0].result
    alone = verdict(HISTORY, [2.8], SPEC | {"significance_threshold": 0.05 / 4}, paired=False, max_n=5)
    assert found.next_step.chance == close(alone.next_step.chance)


def test_items_are_given_up_when_the_rest_could_not_turn_them():
    behind = comparison([1] * 30 + [0] * 20 + [1] * 150, [0] * 30 + [1] * 170, sequential=True, max_n=400, futility=0.1)
    assert (behind.next_step.action, behind.next_step.cause) == ("discard", "futility")
    tied = comparison([1] * 5, [1] * 5, sequential=True, max_n=2000, futility=0.1)
    assert tied.next_step.action == "run_more"


def first_that_can_settle(judge):
    return next(max_n for max_n in itertools.count(1) if "cannot_settle" not in codes(judge(max_n)))


def first(holds):
    return next(n for n in itertools.count(1) if holds(n))


def test_cannot_settle_stops_at_the_first_size_with_a_significant_result():
    assert first_that_can_settle(lambda n: verdict([1], [2], max_n=n, sequential=False)) == 2
    assert first_that_can_settle(lambda n: verdict([1], [2], max_n=n)) == 4
    assert mixture_critical(0.05, 4) < math.inf
    assert first_that_can_settle(lambda n: look([1], max_n=n)) == 2
    mcnemar = first(lambda n: stats.binomtest(n, n).pvalue <= 0.05)
    assert first_that_can_settle(lambda n: comparison([0], [1], max_n=n, sequential=False)) == mcnemar
    fisher = first(lambda n: 2 * stats.fisher_exact([[n, 0], [0, max(n, 7)]], "greater").pvalue <= 0.05)
    assert first_that_can_settle(lambda n: comparison([0] * 7, [1], max_n=n, **ONCE_APART)) == fisher
    bets = first(lambda n: wealth([1] * n) >= 20)
    assert first_that_can_settle(lambda n: comparison([0], [1], max_n=n)) == bets
    clusters = {"clusters": [0, 0, 1, 1]}
    assert first_that_can_settle(lambda n: comparison([0] * 4, [1] * 4, clusters, max_n=n, sequential=False)) == 6 * 2


def test_replicates_get_one_look_as_more_items_do_not_average_them_out():
    columns = {"items": [0, 1, 2, 3] * 2, "replicates": [0] * 4 + [1] * 4}
    step = comparison(HISTORY, HISTORY[::-1], columns, max_n=50).next_step
    assert (step.action, step.cause, step.chance) == ("stop", "one_look", None)


def test_chance_counts_on_items_being_dropped_at_the_same_rate():
    old, new = [0] * 30 + [1] * 70, [1] * 20 + [0] * 20 + [1] * 60
    with_nulls = comparison(old + [None] * 100, new + [1] * 100, missing="drop", max_n=1000).next_step.chance
    # Half of the items are lost, so paying for 1,000 brings 500.
    at_500, at_1000 = (comparison(old, new, max_n=each).next_step.chance for each in (500, 1000))
    assert with_nulls == close(at_500) != at_1000
