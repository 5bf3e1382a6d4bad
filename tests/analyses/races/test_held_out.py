"""The test of a race's winner against the baseline."""

import numpy as np
import pytest
from scipy import stats

from tests.helpers import close, codes
from tests.races import cells_of, every_cell, obeyed, outcome, passes, posted

BASELINE = {"baseline_name": "s0"}


@pytest.mark.parametrize(
    ("items", "budget", "options", "holdout"),
    [(100, 205, BASELINE, 20), (30, 300, BASELINE, 15), (100, 21, BASELINE, 0), (100, 205, {}, 0)],
)
def test_a_fifth_of_the_budget_is_held_out_but_at_most_half_of_the_items(items, budget, options, holdout):
    assert posted(passes(20, items), [], budget, **options).holdout == holdout


def test_the_verdict_is_scipys_on_items_that_no_round_asked_for():
    table = np.random.default_rng(0).normal(size=(15, 200)) - 0.5 * (np.arange(15) == 0)[:, None]
    states, paid = obeyed(table, 800, **BASELINE, alpha=0.1)
    (winner,), test, verdict = states[-1].winners, states[-2], states[-1].comparison
    assert (test.winners, test.done, {job.system for job in test.jobs}) == ([winner], False, {"s0", winner})
    held_out = test.jobs[0].items
    assert not set(held_out) & {item for _, item in paid[:-160]}
    expected = stats.ttest_rel(table[int(winner[1:]), held_out], table[0, held_out])
    assert (verdict.n, verdict.p_value) == (80, close(expected.pvalue))
    assert (verdict.interval.low, verdict.interval.high) == close(tuple(expected.confidence_interval(0.9)))
    assert (verdict.baseline_name, verdict.candidate_name, verdict.summary in states[-1].summary) == (
        "s0",
        winner,
        True,
    )


def test_held_out_scores_play_no_part_in_the_pick():
    table = passes(10, 60)
    table[0] = 0
    states, _ = obeyed(table, 600, **BASELINE, holdout=30)
    other = table.copy()
    other[:, states[-2].jobs[0].items] = 1 - table[int(states[-1].winners[0][1:]), states[-2].jobs[0].items]
    first, second = (posted(each, every_cell(each), 600, **BASELINE, holdout=30) for each in (table, other))
    assert (first.winners, first.rows) == (second.winners, second.rows)
    assert (first.comparison.verdict, second.comparison.verdict) == ("improved", "noise")


def test_a_baseline_that_wins_is_not_tested():
    table = passes(10, 100)
    table[0] = 1
    state = outcome(table, 400, **BASELINE, keep=2)
    assert (state.winners[0], state.comparison, state.warnings, state.spent <= 320) == ("s0", None, [], True)


def test_lower_is_better_in_the_test_too():
    table = np.random.default_rng(0).normal(size=(3, 100)) + np.array([[5], [3], [1]])
    verdict = outcome(table, 200, **BASELINE, direction="lower_is_better").comparison
    assert (verdict.candidate_name, verdict.verdict, verdict.difference < -3) == ("s2", "improved", True)


def test_a_winner_that_is_far_better_is_not_taken_for_percentages():
    table = np.array([np.arange(200) % 10 == 0, 2 + np.arange(200) % 7], float)
    assert outcome(table, 400, **BASELINE).comparison.verdict == "improved"


@pytest.mark.parametrize(("missing", "n"), [("drop", 7), ("zero", 10)])
def test_a_null_in_the_test_follows_missing(missing, n):
    table = np.array([np.zeros(40), np.ones(40)])
    states, paid = obeyed(table, 60, **BASELINE, holdout=10)
    table[1, states[-2].jobs[0].items[:3]] = np.nan
    verdict = posted(table, paid, 60, **BASELINE, holdout=10, missing=missing).comparison
    assert (verdict.n, "missing_items" in codes(verdict)) == (n, True)


def test_a_winner_that_cannot_be_tested_says_so():
    table = np.array([np.zeros(40), np.ones(40)])
    untested = outcome(table, 60, **BASELINE, holdout=0)
    states, paid = obeyed(table, 60, **BASELINE, holdout=10)
    table[0, [item for _, item in cells_of(states[-2])]] = np.nan
    failed = posted(table, paid, 60, **BASELINE, holdout=10, missing="drop")
    assert [(each.comparison, "too_few" in codes(each)) for each in (untested, failed)] == [(None, True)] * 2
