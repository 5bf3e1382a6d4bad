"""A report as one HTML file that needs nothing else, or as a part of a notebook."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from evalverdict.contract.text import printable
from evalverdict.reports.content.report import Report, message_parts

_TEMPLATES = Environment(
    loader=PackageLoader("evalverdict.reports.writers"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(printable=printable, message_parts=message_parts)


def as_html(report: Report) -> str:
    return _TEMPLATES.get_template("report.html").render(report=report)


def as_fragment(report: Report) -> str:
    return _TEMPLATES.get_template("fragment.html").render(report=report)
