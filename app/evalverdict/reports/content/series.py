"""The report of series: a table of them all, and a chart of each, the most urgent first."""

import math

from evalverdict.analyses.series.result import Change, SeriesEntry, SeriesResult, SeriesStatus
from evalverdict.analyses.series.summary import amounts_of, point_name, range_name
from evalverdict.contract.amounts import Amounts, p_in_words
from evalverdict.contract.results import bounds_in
from evalverdict.contract.scale import Scale
from evalverdict.contract.text import short
from evalverdict.reports.content.charts import Axis, StaircaseChart
from evalverdict.reports.content.methods import in_words
from evalverdict.reports.content.report import Grid, Report, Section, ends, level_of

_MOST_LISTED, _MOST_CHARTS, _MOST_DRAWN, _MOST_CHANGES = 200, 50, 500, 20


def series_report(result: SeriesResult | SeriesEntry) -> Report:
    every = result.series if isinstance(result, SeriesResult) else [result]
    entries = sorted(every, key=lambda entry: SeriesStatus(entry.status).urgency)
    facts = {"Series": f"{len(entries):,}", "Points": f"{max(len(entry.values) for entry in entries):,}"}
    return Report(
        f"Changes in {short(entries[0].name) if len(entries) == 1 else f'{len(entries):,} series'}",
        result.status.replace("_", " "),
        result.summary,
        result.warnings,
        [
            Section("What this covers", facts=facts),
            *_overview(entries),
            *(_section(entry, told=len(entries) == 1) for entry in entries[:_MOST_CHARTS]),
            Section("Method", f"{in_words(result.method)}."),
        ],
    )


def _overview(entries: list[SeriesEntry]) -> list[Section]:
    if len(entries) == 1:
        return []
    text = f"These are the {_MOST_LISTED} most urgent. " * (len(entries) > _MOST_LISTED)
    text += f"The first {_MOST_CHARTS} are shown below." * (len(entries) > _MOST_CHARTS)
    header = ["Series", "Status", "Better", "Level", "Changes", "Last change"]
    return [Section("All series", text, Grid(header, list(map(_overview_row, entries[:_MOST_LISTED]))))]


def _overview_row(entry: SeriesEntry) -> list[str]:
    level = amounts_of(entry.level).score(entry.level.estimate) if entry.level else "n/a"
    last = point_name(entry.changes[-1].index, entry.changes[-1].label) if entry.changes else ""
    better = entry.direction.partition("_")[0]
    return [short(entry.name), entry.status.replace("_", " "), better, level, f"{len(entry.changes):,}", last]


def _section(entry: SeriesEntry, *, told: bool) -> Section:
    """`told` is whether the report's lead has this series' summary already."""
    text, changes = "" if told else entry.summary, entry.changes[-_MOST_CHANGES:]
    text += f" These are its last {_MOST_CHANGES} changes of {len(entry.changes):,}." * (changes != entry.changes)
    grid = None
    if changes:
        difference = "Difference in logs" if entry.scale is Scale.LOG else "Difference"
        header = ["At", "Bisect", "Verdict", "Before", "After", difference, level_of(changes[0].interval), "Test"]
        grid = Grid(header, [_change_row(change, entry.scale) for change in changes])
    return Section(short(entry.name), text.strip(), grid, _chart(entry))


def _change_row(change: Change, scale: Scale) -> list[str]:
    bounds = bounds_in(change.interval)
    level = Amounts((change.before, change.after), None if scale is Scale.LOG else bounds).score
    gap = Amounts((0.0, change.difference), bounds).score
    where = [point_name(change.index, change.label), range_name(change), change.verdict]
    sizes = [level(change.before), level(change.after), gap(change.difference), ends(change.interval, gap)]
    return [*where, *sizes, p_in_words(change.p_value, 1 - change.interval.confidence)]


def _chart(entry: SeriesEntry) -> StaircaseChart | None:
    if not entry.levels:
        return None
    points, spikes = [(at, value) for at, value in enumerate(entry.values) if value is not None], set(entry.outliers)
    every, last = math.ceil(len(points) / _MOST_DRAWN), points[-1]
    # A spike would flatten the levels, so the axis reaches only as far as the other points, and the last.
    steps = [(level.index, level.estimate) for level in entry.levels[:: math.ceil(len(entry.levels) / _MOST_DRAWN)]]
    axis = Axis([last[1], *(mean for _, mean in steps), *(value for at, value in points if at not in spikes)])
    text = f"Each dot is a point, and the line is the level. {entry.direction.replace('_', ' ').capitalize()}."
    text += " A band is the range to bisect for a change." * bool(entry.changes)
    text += " A ring is a spike." * bool(spikes) + f" One point in {every:,} is drawn." * (every > 1)
    labelled = entry.last_label is not None
    return StaircaseChart(
        points[::-every][::-1],
        steps,
        Axis([0, max(len(entry.values) - 1, 5)]),
        axis,
        text,
        rings=spikes,
        ranges=[(each.earliest - 1, each.latest, each.verdict) for each in entry.changes[-_MOST_DRAWN:]],
        ends=(short(entry.levels[0].label, 24), short(entry.last_label, 24)) if labelled else None,
    )
