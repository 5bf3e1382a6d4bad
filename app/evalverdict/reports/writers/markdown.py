"""A report as GitHub-flavoured Markdown, for a pull request."""

import re

from evalverdict.contract.text import inert, printable
from evalverdict.reports.content.report import Grid, Report, Section, message_parts

# An underscore inside a word, as in val_loss, is no emphasis.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|#(?= |$)")
# GitHub makes links of addresses, mentions and issue numbers even when they are escaped; a word joiner prevents it.
_AUTOLINK = re.compile(r"(?i)(@|#(?=\d)|:(?=//)|\bwww(?=\.)|:(?=\w+:))")


def _text(text: str) -> str:
    safe = printable(text).replace("&", "&amp;").replace("<", "&lt;")
    return _AUTOLINK.sub("\\1\u2060", _MARKUP.sub(r"\\\g<0>", safe))


def _message(text: str) -> str:
    return "".join(f"`{part}`" if is_option else _text(part) for part, is_option in message_parts(text))


def _table(grid: Grid) -> str:
    rule = ["---" if index == grid.name_column else "---:" for index in range(len(grid.header))]
    rows = [list(map(_text, grid.header)), rule, *(list(map(_text, row)) for row in grid.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def as_markdown(report: Report) -> str:
    blocks = [f"**{report.label.capitalize()}**: {_text(report.lead)}", f"## {_text(report.title)}"]
    if report.warnings:
        blocks.append("\n".join(f"- Warning (`{each.code}`): {_message(each.message)}" for each in report.warnings))
    for section in filter(Section.has_text, report.sections):
        facts = "\n".join(f"- {title}: {_text(fact)}" for title, fact in section.facts.items())
        blocks += [
            f"### {_text(section.title)}",
            _text(section.text),
            facts,
            _table(section.grid) if section.grid else "",
        ]
    return inert("\n\n".join(filter(None, blocks))) + "\n"
