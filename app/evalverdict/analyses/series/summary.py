"""Series and their changes in plain sentences."""

from collections import Counter
from collections.abc import Sequence

from evalverdict.analyses.series.result import Change, SeriesEntry, SeriesLevel, SeriesStatus
from evalverdict.contract.amounts import Amounts
from evalverdict.contract.results import bounds_in
from evalverdict.contract.text import counted, listing, quoted, short
from evalverdict.decision.verdict import Outcome

_MOST_TOLD = 3


def point_name(index: int, label: str | int | None) -> str:
    return f"point {index:,}" if label is None else short(label)


def range_name(change: Change) -> str:
    """The points to bisect."""
    first, last = point_name(change.earliest, change.earliest_label), point_name(change.latest, change.latest_label)
    return first if change.earliest == change.latest else f"{first} to {last}"


def amounts_of(level: SeriesLevel, other: float | None = None) -> Amounts:
    """The way to write a level, and another value beside it."""
    return Amounts((level.estimate if other is None else other, level.estimate), bounds_in(level.interval))


def series_summary(entry: SeriesEntry) -> str:
    name, level = quoted(entry.name), entry.level
    if level is None or entry.status == SeriesStatus.TOO_SHORT:
        count = sum(value is not None for value in entry.values)
        return f"{name} is too short to judge, with {counted(count, 'value')}."
    if entry.best:
        return f"{name} has regressed: {_against(level, entry.best.estimate)} at its best. {_cause(entry, entry.best)}"
    if entry.status == SeriesStatus.SUSPECT:
        last = next(value for value in reversed(entry.values) if value is not None)
        written = amounts_of(level, last).score
        return f"{name} is suspect: its last value is {written(last)}, against a level of {written(level.estimate)}."
    if entry.status == SeriesStatus.IMPROVED:
        change = entry.changes[-1]
        return f"{name} has improved: {_against(level, change.before)} before. It changed at {_when(change)}."
    since = f" since {point_name(level.index, level.label)}" if len(entry.levels) > 1 else ""
    return f"{name} is steady at {amounts_of(level).score(level.estimate)}{since}."


def _against(level: SeriesLevel, other: float) -> str:
    written = amounts_of(level, other).score
    return f"it stands at {written(level.estimate)}, against {written(other)}"


def _when(change: Change) -> str:
    where = point_name(change.index, change.label)
    return where if change.earliest == change.latest else f"{where} (anywhere from {range_name(change)})"


def _cause(entry: SeriesEntry, best: SeriesLevel) -> str:
    losses = [each for each in entry.changes if each.index > best.index and each.verdict is Outcome.REGRESSED]
    if not losses:
        return "It got worse in steps that are each under the threshold."
    how = "It got worse" if len(losses) == 1 else f"The last of {len(losses):,} losses since then was"
    return f"{how} at {_when(losses[-1])}."


def overall_summary(entries: Sequence[SeriesEntry]) -> str:
    if len(entries) == 1:
        return entries[0].summary
    counts = Counter(entry.status for entry in entries)
    tally = ", ".join(f"{counts[each]:,} {each.replace('_', ' ')}" for each in SeriesStatus if counts[each])
    alerts = [
        each for status in (SeriesStatus.REGRESSED, SeriesStatus.SUSPECT) for each in entries if each.status == status
    ]
    sentences = [f"Of {len(entries):,} series: {tally}.", *(entry.summary for entry in alerts[:_MOST_TOLD])]
    if others := alerts[_MOST_TOLD:]:
        sentences.append(f"See also {listing(entry.name for entry in others)}.")
    return " ".join(sentences)
