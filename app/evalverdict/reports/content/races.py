"""The report of a race."""

from dataclasses import replace

from evalverdict.analyses.races.state import RaceRow, RaceState, RaceStatus
from evalverdict.contract.text import counted, listing, short, short_names
from evalverdict.reports.content.charts import Axis, Span, StaircaseChart
from evalverdict.reports.content.comparisons import comparison_report
from evalverdict.reports.content.methods import in_words
from evalverdict.reports.content.report import Grid, Report, Section, score_format
from evalverdict.reports.content.verdicts import finding_in_words

_MOST_LISTED = 200


def race_report(state: RaceState) -> Report:
    label, warnings, test = "done" if state.done else "running", state.warnings, []
    if verdict := state.comparison:
        label, warnings = finding_in_words(verdict), warnings + verdict.warnings
        test = [replace(each, title=f"Held-out test: {each.title}") for each in comparison_report(verdict).sections]
    sections = [*_field(state), _systems(state), *test, *_jobs(state), Section("Method", f"{in_words(state.method)}.")]
    return Report(f"A race of {counted(len(state.rows), 'system')}", label, state.summary, warnings, sections)


def _field(state: RaceState) -> list[Section]:
    if not (rounds := max(row.rounds for row in state.rows)):
        return []
    left = [row.rounds for row in state.rows if row.status is RaceStatus.DROPPED]
    steps = [(after, float(len(state.rows) - sum(each <= after for each in left))) for after in range(rounds + 1)]
    text = "The line is the number of systems that were still in after each round."
    chart = StaircaseChart([], steps, Axis([0, max(rounds, 5)]), Axis([0, max(len(state.rows), 5)]), text)
    return [Section("The field", chart=chart)]


def _systems(state: RaceState) -> Section:
    """The winners first, and then the others by how long they lasted."""
    places = {name: place for place, name in enumerate(state.winners)}

    def order(row: RaceRow) -> tuple[int, bool, int, float]:
        behind = -state.direction.sign * (row.estimate or 0)
        return places.get(row.name, len(places)), row.status is RaceStatus.DROPPED, -row.rounds, behind

    rows = sorted(state.rows, key=order)[:_MOST_LISTED]
    written = score_format([row.estimate or 0 for row in rows], state.pass_mark, 3)
    columns = {
        "System": short_names([row.name for row in rows]),
        "Status": [row.status.value for row in rows],
        "Rounds": [str(row.rounds) for row in rows],
        "Items": [f"{row.n_items:,}" for row in rows],
        "Estimate": ["n/a" if row.estimate is None else written(row.estimate) for row in rows],
    }
    text = (
        "The estimates are rough, and flatter the winners. Systems that left in different rounds met different items."
    )
    text += f" These are the {_MOST_LISTED} that lasted longest." * (len(rows) < len(state.rows))
    spans, axis = [Span(row.rounds, 0, row.rounds) for row in rows], Axis([0, 5, *(row.rounds for row in rows)])
    return Section("Who was dropped when", text, Grid.of_columns(columns, spans=spans, axis=axis))


def _jobs(state: RaceState) -> list[Section]:
    rows = [[short(job.system), listing(job.items)] for job in state.jobs[:_MOST_LISTED]]
    text = f"These are {_MOST_LISTED} of {len(state.jobs):,}." * (len(rows) < len(state.jobs))
    return [Section("Next jobs", text, Grid(["System", "Items"], rows))] if rows else []
