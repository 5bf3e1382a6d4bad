"""lm-evaluation-harness's filters. Each scores the same answers again, so pooling two would count every one twice."""

from collections import defaultdict

from evalverdict.contract.results import caveat
from evalverdict.contract.text import listing, quoted
from evalverdict.readers.reading import Reading
from evalverdict.readers.source import ambiguous, unreadable
from evalverdict.readers.tables.table import Table


def one_filter(tables: list[Table], listed: list[str], reading: Reading) -> list[Table]:
    """Each task takes the first of the `listed` filters that it has."""
    own = [filters_in(table) for table in tables]
    offered: dict[str | None, dict[str, None]] = defaultdict(dict)
    for table, names in zip(tables, own, strict=True):
        offered[table.task].update(dict.fromkeys(names))
    every = list(dict.fromkeys(name for names in own for name in names))
    if listed and set(listed).isdisjoint(every):
        raise unreadable(tables[0].file, f"No sample has the filter {quoted(listed[0])}", "filter", every)
    chosen, other_tasks = [], dict[str, None]()
    for table, names in zip(tables, own, strict=True):
        choices = list(offered[table.task]) if names else []
        wanted = next((name for name in listed if name in choices), None)
        if len(choices) < 2:
            chosen.append(table)
        elif not listed:
            raise ambiguous(table.file, "Its task was scored under several filters", "filter", choices)
        elif wanted is None:
            other_tasks[table.task or table.file] = None
        elif wanted in names:
            chosen.append(table.keeping(table.frame["filter"] == wanted))
        else:
            rivals = [each for other, each in zip(tables, own, strict=True) if each and other.task == table.task]
            shared = [name for name in names if all(name in each for each in rivals)]
            fix = "" if shared else ". The files of its task share no filter, so run them alike"
            raise unreadable(table.file, f"It has no samples under the filter {quoted(wanted)}{fix}", "filter", shared)
    if other_tasks:
        message = f"Left out the logs of {listing(other_tasks)}, which lack the filter {quoted(listed[0])}."
        reading.warnings.append(caveat("skipped_file", f"{message} Add theirs to `filter`, after a comma."))
    return chosen


def filters_in(table: Table) -> list[str]:
    return table.frame["filter"].unique(maintain_order=True).to_list() if table.log and "filter" in table.frame else []
