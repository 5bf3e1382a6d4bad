"""The report of a race."""

import numpy as np

from evalverdict import RaceState, advance_race, report_html, report_markdown, run_race
from evalverdict.reports.content.results import report_of
from tests.helpers import section
from tests.races import obeyed, outcome, passes

MARKUP = "<img src=x onerror=alert(1)>"


def test_the_report_draws_who_was_dropped_when():
    states, _ = obeyed(passes(30, 200), 600)
    report, still_in = report_of(states[-1]), [[row.status != "dropped" for row in each.rows] for each in states]
    assert [count for _, count in section(report, "The field").chart.steps] == np.sum(still_in, axis=1).tolist()
    grid = section(report, "Who was dropped when").grid
    lasted = {f"s{row}": rounds for row, rounds in enumerate(np.sum(still_in[:-1], axis=0))}
    assert {row[0]: span.high for row, span in zip(grid.rows, grid.spans, strict=True)} == lasted
    assert grid.rows[0][:2] == [states[-1].winners[0], "kept"]


def test_a_report_opens_with_the_verdict_and_says_that_a_race_is_no_proof():
    table = passes(5, 200)
    table[0] = 0
    text = report_markdown(outcome(table, 400, baseline_name="s0"))
    assert text.startswith("**Improved**")
    assert ("good bet and no proof" in text, "Held-out test: Item by item" in text) == (True, True)


def test_names_stay_text_and_a_saved_state_gives_the_same_report():
    first = advance_race(systems=[MARKUP, "b"], items=[MARKUP], budget=2)
    last = run_race(lambda name, _: name == MARKUP, [MARKUP, "b"], range(30), 60, baseline_name="b", progress=False)
    for state in (first, last):
        assert "<img" not in report_html(state) + report_markdown(state)
        assert report_html(RaceState.model_validate_json(state.model_dump_json())) == report_html(state)


def test_a_large_race_lists_those_that_lasted_longest():
    state = outcome(passes(300, 20), 900)
    rows = section(report_of(state), "Who was dropped when").grid.rows
    assert (len(rows), rows[0][0]) == (200, state.winners[0])
