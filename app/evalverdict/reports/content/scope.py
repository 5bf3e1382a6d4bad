"""What a report covers: its systems, its metric, and the files that they came from."""

from typing import Any

from evalverdict.contract.context import Context
from evalverdict.contract.text import counted, listing, quoted, short
from evalverdict.decision.criteria import Direction
from evalverdict.reports.content.report import Section

_MOST_NAMED, _MOST_OFFERED = 8, 1000


def scope_section(
    context: Context,
    metric: str | None = None,
    direction: Direction | None = None,
    baseline: str | None = None,
    candidate: str | None = None,
    n_systems: int = 2,
) -> Section:
    read, facts = context.read, {}
    if context.simulated:
        facts["Data"] = "simulated, not the results of real systems"
    if baseline is not None:
        facts["Baseline"] = baseline + " (it came first)" * bool(read and not read.baseline_named)
    if candidate is not None:
        facts["Candidate"] = candidate
    if metric is not None:
        facts["Metric"] = short(metric) + (f", where {direction.replace('_', ' ')}" if direction else "")
    if read is not None:
        if len(read.systems) > n_systems:
            facts["Systems"] = f"{n_systems:,} of the {counted(len(read.systems), 'system')} that were read"
        named = {"Files": read.files, "Tasks": read.tasks, "Filters": read.filters}
        facts |= {title: listing(names, most=_MOST_NAMED) for title, names in named.items() if names}
        if read.conditions:
            kept = (f"{short(name)} is {' or '.join(map(quoted, values))}" for name, values in read.conditions.items())
            facts["Rows"] = f"those where {', and '.join(kept)}"
    return Section("What this covers", facts=facts)


def settings_of(context: Context, **used: Any) -> dict[str, Any]:
    """The options that a reading of files came to, and their other choices. The page shows these as controls."""
    if (read := context.read) is None:
        return {}
    choices = {"systems": read.systems, "metrics": read.metrics, "columns": read.columns}
    return {"used": used} | {name: list(values[:_MOST_OFFERED]) for name, values in choices.items()}
