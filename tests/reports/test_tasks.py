"""Suites in reports."""

import re

import numpy as np

from evalverdict import SuiteRequest, judge_suite, parse
from evalverdict.api.routes.samples import SUITE
from evalverdict.reports.content.comparisons import comparison_report
from evalverdict.reports.content.leaderboards import leaderboard_report, mean_report
from evalverdict.reports.content.runs import runs_report
from evalverdict.reports.writers.html import as_html
from evalverdict.reports.writers.markdown import as_markdown
from tests.helpers import ask, comparison, section

HOSTILE = "<b>x</b>\x1b[2J"
TASKS = [HOSTILE] * 20 + ["prose"] * 40
OLD, NEW = [1] * 20 + [0, 1] * 20, [0] * 15 + [1] * 45


def board(tasks, count, **options):
    scores = [OLD, NEW, *[OLD] * (count - 2)]
    systems = [{"name": f"m{place}", "scores": own, "tasks": tasks} for place, own in enumerate(scores)]
    return leaderboard_report(ask("leaderboards", systems=systems, **options))


def test_a_comparison_lists_its_tasks_and_draws_their_differences_around_zero():
    report = comparison_report(comparison(OLD, NEW, {"tasks": TASKS}))
    rows = section(report, "Tasks").grid.rows
    assert [(row[0], float(row[3]), row[-1]) for row in rows] == [
        (HOSTILE, -75.0, "regressed"),
        ("prose", 50.0, "improved"),
        ("Average", 8.3, "inconclusive"),
    ]
    assert "regressed on '<b>x" in report.lead
    plots = re.findall(
        r'class="zero" x1="([\d.]+)%"[^/]*/>\s*<line class="interval".*\s*<circle[^/]*cx="([\d.]+)%"', as_html(report)
    )
    assert [float(estimate) > float(zero) for zero, estimate in plots] == [False, True, True]


def test_a_leaderboard_has_systems_by_tasks_with_regressions_marked():
    report = board(TASKS, 3, baseline_name="m0", average="tasks")
    grid = section(report, "Tasks").grid
    assert grid.header == ["System", "Average", "95% CI", HOSTILE, "prose"]
    assert [[row[0], row[1], *row[3:]] for row in grid.rows if row[0] == "m1"] == [["m1", "62.5%", "▼ 25.0%", "100.0%"]]
    for text in (as_html(report), as_markdown(report)):
        assert "<b>" not in text
        assert "\x1b" not in text
    assert "Name a baseline" in section(board(TASKS, 3), "Tasks").text


def test_many_tasks_run_down_the_page_and_many_systems_go_in_blocks():
    grids = [each.grid for each in board(np.arange(60) // 3, 10).sections if each.title.startswith("Tasks")]
    assert [(len(grid.header), len(grid.rows)) for grid in grids] == [(9, 22), (3, 22)]


def test_one_system_lists_its_tasks():
    report = mean_report(ask("intervals/mean", scores=OLD, tasks=TASKS), "acc")
    assert [(row[0], row[-1]) for row in section(report, "Tasks").grid.rows] == [(HOSTILE, "20"), ("prose", "40")]


def test_a_suite_of_runs_has_its_probability_of_improvement():
    request = parse(SuiteRequest, SUITE)
    report = runs_report(judge_suite(request), request)
    assert "probability 1.00" in section(report, "Probability of improvement").text
    assert [row[0] for row in section(report, "Tasks").grid.rows] == ["maze", "pinball", "Average"]
