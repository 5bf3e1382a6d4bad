"""A report in a terminal. Strings reach Rich only as Text, so that no name is read as markup."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from evalverdict.contract.text import printable
from evalverdict.reports.content.report import Grid, Report, Section

_COLOURS = {"improved": "green", "regressed": "red", "failed": "red", "inconclusive": "yellow", "suspect": "yellow"}


def _table(grid: Grid) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, title in enumerate(grid.header):
        is_name = index == grid.name_column
        table.add_column(
            Text(printable(title)), justify="left" if is_name else "right", overflow="fold", no_wrap=not is_name
        )
    for row in grid.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def print_report(report: Report, console: Console) -> None:
    def say(*parts: str | tuple[str, str]) -> None:
        console.print(Text.assemble(*parts), soft_wrap=True)

    say((report.label.capitalize(), f"bold {_COLOURS.get(report.label, '')}"), f": {printable(report.lead)}")
    for warning in report.warnings:
        say(("warning", "yellow"), f" ({warning.code}): {printable(warning.message)}")
    say("\n", (printable(report.title), "bold"))
    for section in filter(Section.has_text, report.sections):
        say("\n", (printable(section.title), "bold"), f": {printable(section.text)}" if section.text else "")
        for title, fact in section.facts.items():
            say(f"{title}: {printable(fact)}")
        if section.grid:
            console.print(_table(section.grid))
