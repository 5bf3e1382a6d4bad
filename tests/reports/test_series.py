"""The report of series."""

import numpy as np

from evalverdict import find_changes, report_html, report_markdown
from evalverdict.reports.content.results import report_of
from tests.helpers import nights, section

FALL = nights((20, 70), (20, 64))


def test_the_regressed_come_first():
    series = {"f1": nights((40, 70)), "loss": FALL, "recall": [*nights((39, 70)), 0], "accuracy": FALL}
    report = report_of(find_changes(series=series))
    order = ["accuracy", "recall", "loss", "f1"]
    assert [each.title for each in report.sections if each.chart] == order
    assert [row[0] for row in section(report, "All series").grid.rows] == order
    assert report.label == "regressed"


def test_a_chart_has_the_levels_the_range_and_the_spikes():
    values = [*FALL[:5], 1e6, None, *FALL[5:]]
    found = section(
        report_of(find_changes(series={"accuracy": values}, labels=[f"c{n}" for n in range(42)])), "accuracy"
    )
    chart = found.chart
    assert [(start, round(level, 9)) for start, level in chart.steps] == [(0, 70), (22, 64)]
    assert (chart.rings, chart.ranges, chart.ends, len(chart.runs)) == ({5}, [(21, 22, "regressed")], ("c0", "c41"), 41)
    assert chart.axis.high < 80
    assert found.grid.rows[0][:6] == ["c22", "c22", "regressed", "70.00", "64.00", "-6.00"]


def test_a_large_result_has_a_report_of_bounded_size():
    rng = np.random.default_rng(0)
    series = {f"loss {place}": rng.normal(size=9) for place in range(300)} | {"f1": -(np.arange(20_000) // 20.0)}
    assert len(report_html(find_changes(series=series))) < 500_000


def test_names_and_labels_stay_text():
    name = "<script>|*loss*\x1b[2J"
    entry = {"name": name, "direction": "higher_is_better", "values": FALL}
    found = find_changes(series=[entry], labels=[f"<b>{night}" for night in range(40)])
    for text in (report_html(found), report_markdown(found)):
        assert not any(mark in text for mark in ("<script", "<b>", "\x1b"))
    assert "### &lt;script>\\|\\*loss\\*" in report_markdown(found)


def test_one_series_of_a_result_has_the_report_of_its_own():
    found = find_changes(series={"accuracy": FALL})
    assert report_html(found.series[0]) == report_html(found)
