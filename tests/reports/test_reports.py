import io
import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from evalverdict import VerdictRequest, judge, parse
from evalverdict.reports.content.comparisons import comparison_report
from evalverdict.reports.content.leaderboards import leaderboard_report
from evalverdict.reports.content.results import report_of
from evalverdict.reports.content.runs import runs_report
from evalverdict.reports.writers.html import as_html
from evalverdict.reports.writers.markdown import as_markdown
from evalverdict.reports.writers.terminal import print_report
from tests.helpers import ask, comparison, hypothesis, section

NAMES = ["<script>alert(1)</script>", "[x](http://a.example) | *b* `c`", "[bold red]通义千问 &amp; _d_"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data.replace("\u2060", "")

    def of_class(self, name):
        return [attributes for _, attributes in self.tags if name in attributes.get("class", "").split()]


def board(names):
    return leaderboard_report(ask("leaderboards", systems=[{"name": name, "scores": [1, 0, 1]} for name in names]))


def of_runs(*args, **fields):
    request = parse(VerdictRequest, hypothesis(*args, **fields))
    return runs_report(judge(request), request)


def in_terminal(report):
    console = Console(file=io.StringIO(), width=200)
    print_report(report, console)
    return console.file.getvalue()


def rendered_markdown(report):
    return MarkdownIt().enable("table").render(as_markdown(report))


@pytest.mark.parametrize("render", [as_html, rendered_markdown])
def test_names_stay_text_in_pages(render):
    page, plain = Page(render(board(NAMES))), Page(render(board("abc")))
    assert all(name in page.text for name in NAMES)
    assert [tag for tag, _ in page.tags] == [tag for tag, _ in plain.tags]


def test_names_stay_text_in_a_terminal():
    text = in_terminal(board([*NAMES, "\x1b[2Jwipe\nnext"]))
    assert all(name in text for name in [*NAMES, r"\x1b[2Jwipe\nnext"])


def test_an_option_in_a_warning_is_set_as_code():
    report = of_runs([1.0, 2.0], [2.5, 1.5], max_n=3)
    assert "Raise <code>max_n</code>." in as_html(report)
    assert "Raise `max_n`." in as_markdown(report)


def test_html_needs_no_other_file():
    page = Page(as_html(of_runs([1, 2, 3], [2, 4, 5])))
    assert not [tag for tag, attributes in page.tags if tag == "script" or {"src", "href"} & attributes.keys()]


def test_marks_stand_where_their_values_are():
    found = ask("verdicts", **hypothesis([10, 12, 11], [13, 14, 10.5]))
    page = Page(as_html(of_runs([10, 12, 11], [13, 14, 10.5])))
    zero, threshold, interval = page.of_class("zero")[0], page.of_class("threshold")[1], page.of_class("interval")[0]
    origin, unit, low, high = (
        float(x.rstrip("%")) for x in (zero["x1"], threshold["x1"], interval["x1"], interval["x2"])
    )
    drawn = [0.02 * (end - origin) / (unit - origin) for end in (low, high)]
    assert drawn == pytest.approx([found.improvement_interval.low, found.improvement_interval.high], rel=0.01)
    assert (len(page.of_class("seed")), len(page.of_class("worse"))) == (3, 1)


def test_a_comparison_is_told_in_order():
    text = as_markdown(comparison_report(comparison([0, 1, 0, 1], [1, 1, 1, 0], {"metrics": {"tokens": [1, 2, 3, 4]}})))
    order = r"\A\*\*Inconclusive\*\*.*Baseline wrong \| 2 \| 0.*Other columns.*Smallest detectable.*Method"
    assert re.search(order, text, re.DOTALL)


@pytest.mark.parametrize("render", [as_html, as_markdown, in_terminal])
@pytest.mark.parametrize(
    ("baseline", "candidate"),
    [([1], [2]), ([0, 0], [0, 0]), ([1, None], [1, 2]), ([1e100, -1e100], [1e-300, 0]), ([5e-324, 0], [0, 5e-324])],
)
def test_edge_cases_render_without_a_nan(render, baseline, candidate):
    text = render(of_runs(baseline, candidate))
    assert "Method" in text
    assert not re.search(r"\b(nan|inf)\b", text)


def test_a_target_is_shown_as_a_target_and_needs_no_seeds():
    unseeded = [{"metrics": {"score": value}} for value in (3.5, 3.6)]
    request = parse(VerdictRequest, hypothesis([], [], {"target": 3.28}) | {"candidate": unseeded})
    report = runs_report(judge(request), request)
    page = Page(as_html(report))
    assert (report.title, "baseline" in page.text) == ("candidate against target", False)
    assert report.sections[2].grid.rows[0] == ["target", "3.28", "n/a", "n/a"]


def test_an_exact_metric_is_not_called_undetectable():
    assert "any difference is found" in in_terminal(of_runs([100], [108], {"noise": {"standard_deviation": 0}}))


def test_a_sequential_interval_has_one_name_in_all_of_a_report():
    side = {"tasks": [0, 1] * 20, "metrics": {"ms": [5, 6, 8, 7] * 10}}
    guardrail = {"name": "ms", "direction": "lower_is_better", "improvement_threshold": 0.1}
    sides = {"baseline": side | {"scores": [0] * 40}, "candidate": side | {"scores": [1] * 40}}
    report = report_of(ask("comparisons", **sides, sequential=True, guardrails=[guardrail]))
    texts = report.lead, section(report, "Size of the change").text, *section(report, "Tasks").grid.header
    named = [text for text in (*texts, *section(report, "Guardrails").grid.rows[0]) if "CI" in text]
    assert ["sequential 95% CI" in text for text in named] == [True] * 4


def test_curves_are_drawn_as_a_mean_and_a_band_for_each_side():
    report = of_runs([[1, 2, 3], [3, 4, 7]], [[2, 4, 8, 9], [4, 6, 10]])
    bands = next(each for each in report.sections if each.title == "Curves").chart.bands
    assert [(band.low, band.mean, band.high) for band in bands] == [
        ([1, 2, 3], [2, 3, 5], [3, 4, 7]),
        ([2, 4, 8], [3, 5, 9], [4, 6, 10]),
    ]
    page = Page(as_html(report))
    assert (len(page.of_class("curve")), len(page.of_class("spread"))) == (2, 2)
