"""A result's report as text, for Python callers."""

from evalverdict.analyses.verdicts.runs import VerdictRequest
from evalverdict.contract.results import Result
from evalverdict.reports.content.results import report_of
from evalverdict.reports.writers.html import as_fragment, as_html
from evalverdict.reports.writers.markdown import as_markdown


def report_markdown(result: Result, request: VerdictRequest | None = None) -> str:
    """A result's report in Markdown. With the request of a verdict on runs, it also lists the runs."""
    return as_markdown(report_of(result, request))


def report_html(result: Result, request: VerdictRequest | None = None, *, fragment: bool = False) -> str:
    """A result's report as one HTML file. A `fragment` can stand inside another page, and does not restyle it."""
    return (as_fragment if fragment else as_html)(report_of(result, request))
