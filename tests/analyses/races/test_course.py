"""What a race asks for, and whom it picks."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.helpers import codes, fault, refusal
from tests.races import cells_of, entrants, every_cell, obeyed, outcome, passes, posted, results

LOWER = {"direction": "lower_is_better"}


@st.composite
def races(draw):
    systems, items, rng = (
        draw(st.integers(1, 25)),
        draw(st.integers(1, 60)),
        np.random.default_rng(draw(st.integers(0, 99))),
    )
    kind = draw(st.sampled_from(["0/1", "continuous", "equal", "huge", "tiny", "nulls"]))
    table = passes(systems, items, rng) if kind in {"0/1", "nulls"} else rng.normal(size=(systems, items))
    table *= {"equal": 0, "huge": 1e99, "tiny": 1e-300}.get(kind, 1)
    options = {"keep": draw(st.integers(1, min(systems, 4))), "seed": draw(st.integers(0, 5))}
    if kind == "nulls":
        table[1:][rng.random((systems - 1, items)) < 0.2] = np.nan
        options["missing"] = draw(st.sampled_from(["drop", "zero"]))
    if draw(st.booleans()):
        options["baseline_name"] = "s0"
    return table, draw(st.integers(systems, systems * items + 5)), options


@settings(max_examples=40)
@given(races())
@example((passes(40, 60), 40, {"keep": 1, "baseline_name": "s0"}))
@example((passes(40, 300), 1200, {"keep": 3, "baseline_name": "s0"}))
def test_a_race_keeps_its_rules(race):
    table, budget, options = race
    states, paid = obeyed(table, budget, **options)
    assert len(set(paid)) == len(paid) == states[-1].spent <= budget
    assert len(states) - 1 <= 25
    assert "cut_short" not in set().union(*map(codes, states))
    scored = sum(row.n_items > 0 for row in states[-1].rows)
    assert len(states[-1].winners) == min(options["keep"], scored)
    for state, later in pairwise(states):
        dropped = {row.name for row in state.rows if row.status == "dropped"}
        tested = {options.get("baseline_name")} if state.winners else set()
        assert dropped & {job.system for job in state.jobs} <= tested
        assert state.winners in ([], later.winners)
        assert {row.name for row in state.rows if row.status == "kept"} == set(state.winners)


@settings(max_examples=15)
@given(races(), st.randoms(use_true_random=False))
def test_the_order_of_systems_items_and_results_changes_nothing(race, random):
    table, budget, options = race
    states, paid = obeyed(table, budget, **options)
    shuffled = {name: random.sample(listed, len(listed)) for name, listed in entrants(table).items()}
    again = posted(table, random.sample(paid, len(paid)), budget, **options, **shuffled)
    again.rows.sort(key=lambda row: int(row.name[1:]))
    assert again == states[-1]


def test_a_round_that_is_partly_done_asks_for_the_rest_of_it():
    table, paid = passes(30, 200), []
    for state in obeyed(table, 600, baseline_name="s1")[0][:-1]:
        cells = cells_of(state)
        partly = posted(table, paid + cells[1::2], 600, baseline_name="s1")
        assert (cells_of(partly), partly.done, partly.comparison) == (cells[::2], False, None)
        paid += cells


def test_on_continuous_scores_all_survivors_get_the_same_items():
    for state in obeyed(np.random.default_rng(0).normal(size=(30, 200)), 900)[0][:-1]:
        assert [job.system for job in state.jobs] == [row.name for row in state.rows if row.status == "racing"]
        assert len({tuple(job.items) for job in state.jobs}) == 1


def test_items_on_which_all_agree_are_left_to_a_few_scouts():
    table = 1.0 * (np.random.default_rng(0).random((60, 400)) < 0.5)
    table[:, :300] = np.arange(300) % 2
    _, paid = obeyed(table, 2400)
    scores = np.bincount([item for _, item in paid], minlength=400)
    # Rejects would spend as much on the one kind of item as on the other.
    assert scores[:300].mean() < 2 / 3 * scores[300:].mean()


def test_a_clear_winner_ends_the_race_early():
    table = 1.0 * (np.random.default_rng(0).random((10, 2000)) < 0.3)
    table[4] = 1
    state = outcome(table, 10_000)
    assert (state.winners, state.spent < 2000) == (["s4"], True)


@pytest.mark.parametrize("seed", range(5))
def test_a_steady_small_lead_does_not_end_the_race_before_its_rare_disasters_show(seed):
    table = np.tile(np.random.default_rng(0).random(400), (2, 1))
    table[0] += np.where(np.arange(400) % 40, 0.01, -1)
    assert outcome(table, 800, seed=seed).winners == ["s1"]


def test_one_wild_score_does_not_clear_the_field():
    table = np.random.default_rng(0).normal(size=(100, 300))
    first = posted(table, [], 3000)
    table[7, first.jobs[0].items[0]] = 1e6
    assert sum(row.status == "racing" for row in posted(table, cells_of(first), 3000).rows) > 90


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("options", [{}, LOWER])
def test_a_budget_for_the_whole_table_finds_the_best_means(seed, options):
    table = np.random.default_rng(seed).normal(size=(8, 30))
    best = np.argsort(table.mean(axis=1) * (1 if options else -1))[:3]
    assert outcome(table, table.size, keep=3, **options).winners == [f"s{row}" for row in best]


def test_a_whole_table_that_is_posted_gives_its_means_whatever_the_budget():
    table = np.random.default_rng(1).normal(size=(20, 50))
    for budget in (20, 100, 1000):
        state = posted(table, every_cell(table), budget)
        assert (state.done, state.spent, state.winners) == (True, 1000, [f"s{table.mean(axis=1).argmax()}"])
        assert [row.estimate for row in state.rows] == pytest.approx(table.mean(axis=1))


def test_lower_is_better_mirrors_the_race():
    table = passes(20, 100)
    (states, paid), (mirrored, also_paid) = obeyed(table, 300), obeyed(1 - table, 300, **LOWER)
    assert (states[-1].winners, paid) == (mirrored[-1].winners, also_paid)


def test_ties_break_by_the_seed_alone():
    wins = Counter(outcome(np.ones((4, 3)), 6, seed=seed).winners[0] for seed in range(200))
    # Each count is binomial(200, 1/4), whose SD is 6.1.
    assert all(30 <= wins[f"s{row}"] <= 70 for row in range(4))


def test_estimates_allow_for_the_easy_items_that_were_skipped():
    table = np.ones((60, 3000))
    table[:, :300] = np.random.default_rng(0).random((60, 300)) < 0.5
    states, paid = obeyed(table, 9000)
    lasting = [row for row in states[-1].rows if row.rounds >= 8]
    plain = [np.mean([table[int(row.name[1:]), item] for name, item in paid if name == row.name]) for row in lasting]
    assert np.mean([row.estimate for row in lasting]) == pytest.approx(0.95, abs=0.015)
    assert np.mean(plain) < 0.9


def test_scores_that_were_not_asked_for_count_against_the_budget_and_spare_the_test():
    table = passes(20, 200)
    table[0] = 0
    states, paid = obeyed(table, 500, [("s0", item) for item in range(200)], baseline_name="s0", holdout=40)
    assert len(set(paid)) == len(paid) <= 500
    assert (codes(states[-1]), states[-1].comparison.n) == ({"cut_short"}, 40)


def test_two_weak_systems_with_many_extra_scores_do_not_outvote_a_strong_one():
    table = 1.0 * (np.random.default_rng(0).random((6, 1000)) < np.array([[0.6], [0], [0.95], [0.5], [0.5], [0.5]]))
    cached = [(system, item) for system in ("s0", "s1") for item in range(1000)]
    assert obeyed(table, 2300, cached)[0][-1].winners == ["s2"]


def test_a_null_follows_missing():
    table = np.tile([[0.91], [0.9], [0.5]], 20)
    table[0, ::2] = np.nan
    problem = refusal(posted, table, every_cell(table), 60)
    assert (problem.code, problem.errors[0].pointer) == ("pairing_error", "/results/scores/0")
    assert (problem.option, problem.choices) == ("missing", ["drop", "zero"])
    dropped, zeroed = (posted(table, every_cell(table), 60, missing=rule) for rule in ("drop", "zero"))
    assert (dropped.winners, dropped.rows[0].n_items, dropped.spent) == (["s0"], 10, 60)
    assert (zeroed.winners, zeroed.rows[0].estimate) == (["s1"], pytest.approx(0.455))
    assert codes(dropped) == codes(zeroed) == {"missing_items"}


def test_a_system_without_any_score_never_wins():
    table = np.zeros((3, 10))
    table[:2] = np.nan
    for seed in range(6):
        state = outcome(table, 20, missing="drop", keep=2, seed=seed)
        assert (state.winners, state.rows[0].estimate) == (["s2"], None)


@pytest.mark.parametrize("missing", ["drop", "zero"])
def test_nothing_but_nulls_picks_no_winner(missing):
    assert "all null" in refusal(outcome, np.full((3, 10), np.nan), 20, missing=missing).detail


TABLE = passes(4, 10)


@pytest.mark.parametrize(
    ("fields", "pointer"),
    [
        ({"budget": 3}, "/budget"),
        ({"baseline_name": "s0", "holdout": 9}, "/budget"),
        ({"baseline_name": "s0", "holdout": 10, "budget": 100}, "/holdout"),
        ({"holdout": 2}, "/holdout"),
        ({"baseline_name": "other"}, "/baseline_name"),
        ({"keep": 5}, "/keep"),
        ({"systems": ["a", "a"]}, "/systems"),
        ({"systems": []}, "/systems"),
        ({"items": [1, "1"]}, "/items"),
        ({"missing": "zero", **LOWER}, "/missing"),
        ({"results": {"systems": ["s0", "z"], "items": [0, 0], "scores": [1, 1]}}, "/results/systems/1"),
        ({"results": {"systems": ["s0", "s0"], "items": [0, 10], "scores": [1, 1]}}, "/results/items/1"),
        ({"results": {"systems": ["s0", "s1", "s0"], "items": [3, 3, "3"], "scores": [1, 1, 1]}}, "/results/scores/2"),
        ({"results": {"systems": ["s0"], "items": [0], "scores": ["1"]}}, "/results/scores/0"),
    ],
)
def test_bad_input_is_refused_at_its_field(fields, pointer):
    assert fault("races", **entrants(TABLE) | {"budget": 20} | fields) == ("invalid_request", pointer)


def test_columns_of_other_lengths_and_too_much_work_are_refused():
    uneven = results(TABLE, [("s0", 1)]) | {"items": []}
    assert fault("races", **entrants(TABLE), budget=20, results=uneven) == ("pairing_error", "/results/items")
    assert fault("races", **entrants(np.empty((1000, 100_000), bool)), budget=10**8)[0] == "too_much_work"
    assert fault("races", **entrants(np.empty((1001, 1))), budget=2000)[0] == "too_large"
