"""A run's metric as a list of points."""

import math

import numpy as np
import pytest
from scipy import stats

from tests.helpers import ask, close, codes, fault, hypothesis, verdict
from tests.queues import ORIGINAL, fields_of, queue, statuses

BEFORE, AFTER = np.random.default_rng(0).normal(np.linspace([[0], [0]], [[5], [7]], 30, axis=2), 1, (2, 5, 30))
STEPS = list(range(100, 3100, 100))


def smoothed(curves, window):
    return np.lib.stride_tricks.sliding_window_view(curves, window, axis=1).mean(axis=2)


def with_steps(spec, after=None, steps=STEPS):
    fields = hypothesis(BEFORE.tolist(), after or AFTER.tolist(), spec)
    return fields | {
        side: [run | {"steps": steps[: len(run["metrics"]["score"])]} for run in fields[side]]
        for side in ("baseline", "candidate")
    }


@pytest.mark.parametrize(
    ("spec", "taken", "words"),
    [
        ({}, lambda curves: curves[:, -1], "last point"),
        ({"window": 10}, lambda curves: curves[:, -10:].mean(axis=1), "mean of the last 10 points"),
        ({"reduce": "mean"}, lambda curves: curves.mean(axis=1), "mean of each curve"),
        ({"reduce": "best", "window": 3}, lambda curves: smoothed(curves, 3).max(axis=1), "best mean over 3 points"),
        ({"reduce": "best", "direction": "lower_is_better"}, lambda curves: curves.min(axis=1), "best point"),
        ({"at_step": 1050}, lambda curves: curves[:, 9], "up to step 1,050"),
    ],
)
def test_each_curve_gives_one_number_and_the_summary_says_which(spec, taken, words):
    found, expected = ask("verdicts", **with_steps(spec)), stats.ttest_rel(taken(AFTER), taken(BEFORE))
    assert (found.candidate_mean, found.p_value) == close((taken(AFTER).mean(), expected.pvalue))
    assert words in found.summary


def test_without_steps_the_positions_count_from_zero():
    assert verdict(BEFORE, AFTER, {"at_step": 4}).candidate_mean == close(AFTER[:, 4].mean())


def test_null_points_are_skipped_and_only_the_end_can_fail_a_run():
    def of(curve, **spec):
        return verdict([[1, 2, 3, 4]], [curve], spec)

    assert of([1, 5, None, 7, None], window=2).candidate_mean == 6
    recovered = of([1, math.nan, 3, 8])
    assert (recovered.candidate_mean, "incomplete_metrics" in codes(recovered)) == (8, True)
    for curve in ([1, 2, 3, math.nan], [1, 2, math.inf, None], [None], []):
        assert of(curve, reduce="best").verdict == "failed"
    assert of([1, 9, 3, math.nan], at_step=1).candidate_mean == 9


def test_a_long_curve_is_still_one_run():
    found = verdict([list(range(500))], [list(range(900, 1400))], {"reduce": "mean"})
    assert (found.p_value, found.next_step.action) == (None, "run_more")


def test_a_curve_that_stops_short_of_the_step_stops_an_adoption():
    short = [(curve + 20).tolist()[:-place] for place, curve in enumerate(AFTER, 1)]
    found = ask("verdicts", **with_steps({"at_step": 3000}, short))
    assert (found.verdict, "unequal_curves" in codes(found)) == ("improved", True)
    in_batch = ask("verdicts/batch", hypotheses=[with_steps({"at_step": 3000}, short)]).results[0].result
    assert (found.next_step.action, in_batch.next_step.action) == ("stop", "stop")
    assert ask("verdicts", **with_steps({"at_step": 2500}, short)).next_step.action == "adopt"


@pytest.mark.parametrize(("tail", "action"), [([None] * 5, "stop"), ([], "adopt")])
def test_nulls_that_may_stand_for_nan_stop_an_adoption_and_early_stopping_does_not(tail, action):
    first, *others = (AFTER + 20).tolist()
    assert verdict(BEFORE, [first[:-5] + tail, *others]).next_step.action == action


def test_a_suite_takes_curves():
    fields = hypothesis(BEFORE.tolist(), AFTER.tolist(), {"reduce": "mean"})
    fields |= {
        side: [run | {"task": task} for run in fields[side] for task in "ab"] for side in ("baseline", "candidate")
    }
    assert ask("verdicts/suite", **fields).candidate_mean == close(AFTER.mean())


def test_a_queue_takes_curves_that_reach_the_step():
    original, peaked = [{"score": [0, value, 0]} for value in ORIGINAL], ("a", None, *[{"score": [0, 30, 0]}] * 3)
    assert statuses(queue(peaked, original=original, at_step=1)).startswith("adopted")
    short = fields_of(("a", None, {"score": [30]}), original=original, at_step=1)
    assert fault("queues", **short) == ("invalid_request", "/runs/5/metrics/score")


def test_a_guardrail_has_its_own_way_to_reduce():
    fields = hypothesis(BEFORE.tolist(), AFTER.tolist())
    limit = {"name": "score", "direction": "higher_is_better", "improvement_threshold": 1, "reduce": "mean"}
    assert ask("verdicts", **fields, guardrails=[limit]).guardrails[0].difference == close((AFTER - BEFORE).mean())


@pytest.mark.parametrize(
    ("fields", "pointer"),
    [
        (with_steps({"window": 31}), "/baseline/0/metrics/score"),
        (with_steps({"at_step": 50}), "/baseline/0/metrics/score"),
        (with_steps({}, steps=STEPS[::-1]), "/candidate/0/steps"),
        (with_steps({}, steps=STEPS[1:]), "/candidate/0/steps"),
        (hypothesis([[1, 2]], [[1, "2"]]), "/candidate/0/metrics/score/1"),
        (hypothesis([1, 2], [3, 4], {"reduce": "best"}), "/baseline/0/metrics/score"),
    ],
)
def test_a_curve_that_cannot_give_the_number_is_refused(fields, pointer):
    assert fault("verdicts", **fields) == ("invalid_request", pointer)
