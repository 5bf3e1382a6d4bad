"""What the manual claims of the simulated queues, on fewer of them."""

from functools import partial

import pytest

from calibration import histories, obeyed_queues, queues
from calibration.queues import World, better_mean

pytestmark = pytest.mark.slow


def measured(policy, world=None, share=0.1):
    return [figure.value for figure in queues.measure("", policy, world or World(), share)]


def test_every_run_is_counted_and_the_champion_keeps_its_own():
    assert measured(partial(better_mean, 3))[0] == 3 * 101 / 100


def test_an_oracle_keeps_the_whole_gain_and_no_no_op():
    assert measured(lambda champion, candidate, _: candidate.truth > champion.truth)[1:] == pytest.approx([1, 0])


def test_one_seed_adopts_a_fifth_of_the_no_ops():
    assert measured(queues.ONE_SEED, share=1)[2] == pytest.approx(0.21, abs=0.02)


def test_on_small_gains_two_seeds_win_and_a_level_of_a_half_comes_nearer():
    small = obeyed_queues.Terms(mean_effect=1)
    strict, lenient = (obeyed_queues.measure("", small, 0.15, alpha=alpha)[1].value for alpha in (0.05, 0.5))
    assert strict + 0.05 < lenient < measured(partial(better_mean, 2), World(mean_effect=1), 0.15)[1]


def test_the_two_ways_to_drive_a_queue_meet_the_same_effects_as_the_other_policies():
    by_hand = queues.work_through(queues.ONE_SEED, World(), 0)
    for drive in (obeyed_queues.in_turn, obeyed_queues.on_machines):
        lab = obeyed_queues.Lab(obeyed_queues.Terms(), 0)
        totals = lab.totals(state := drive(lab))
        assert (totals.on_offer, totals.no_ops, totals.runs) == (by_hand.on_offer, by_hand.no_ops, len(state.values))


def test_two_runs_against_thirty_keep_the_level_that_welch_loses():
    textbook, default, pooled, warned = (figure.value for figure in histories.unequal_groups(2, 30, 1, 0.2))
    assert textbook > 0.1
    assert max(default, pooled) <= 0.05
    assert warned < 0.03
