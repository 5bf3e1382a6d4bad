import pytest

from evalverdict.reports.content.battles import battles_report
from evalverdict.reports.content.comparisons import comparison_report
from evalverdict.reports.content.leaderboards import leaderboard_report, mean_report
from evalverdict.reports.writers.html import as_html
from tests.helpers import ask, section

# The judge's scores are ten times the labels, but for a little.
SIDE = {"scores": [10 * (row % 4) + row % 3 / 10 for row in range(96)], "human_scores": [0, 1, 2, 3] * 6 + [None] * 72}
SYSTEMS = [SIDE | {"name": name} for name in ("a", "b")]


@pytest.mark.parametrize(
    "report",
    [
        lambda: mean_report(ask("intervals/mean", **SYSTEMS[0]), "score"),
        lambda: comparison_report(ask("comparisons", baseline=SYSTEMS[0], candidate=SYSTEMS[1])),
        lambda: leaderboard_report(ask("leaderboards", systems=SYSTEMS)),
    ],
)
def test_a_report_shows_the_judges_own_figure_and_what_it_saved(report):
    judge, worth = section(report(), "The judge"), ask("intervals/mean", **SIDE).judge.effective_labels
    assert judge.grid.rows[0][1:] == ["15.10", "1.500", "1.00", "24", f"{worth:.0f}"]
    assert f"saved about {round(len(judge.grid.rows) * (worth - 24))} labels:" in judge.text


def test_battles_get_a_leaderboards_report_with_names_as_text():
    first, second = ["<b>a</b>"] * 8 + ["b"] * 8, ["b"] * 8 + ["c"] * 8
    report = battles_report(ask("battles", first=first, second=second, outcomes=[1, 1, 1, 0] * 4))
    # Each wins 3 to 1 against the next, which is 400 log10(3) = 191 points.
    rows = [(row[1], row[2], row[-1]) for row in section(report, "Ranking").grid.rows]
    assert rows == [("<b>a</b>", "1191", "6-0-2"), ("b", "1000", "8-0-8"), ("c", "809", "2-0-6")]
    assert (report.label, "<b>a</b>" in as_html(report)) == ("leaderboard", False)


def test_two_systems_lead_with_the_verdict():
    report = battles_report(ask("battles", first=["old"] * 10, second=["new"] * 10, outcomes=[0] * 9 + [0.5]))
    assert (report.title, report.label) == ("new against old", "improved")
    assert "win rate of 95%" in section(report, "Win rate").text
