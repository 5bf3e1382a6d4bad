"""Files that came with a folder, but are not among its results. Each is left out with a warning."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.results import caveat
from evalverdict.contract.text import listing, quoted
from evalverdict.readers.reading import Reading
from evalverdict.readers.source import NoResults, Source, no_results
from evalverdict.readers.tables import names
from evalverdict.readers.tables.table import Table


class Strays:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._found = reading, list[tuple[Source, Refusal]]()

    @contextmanager
    def noting(self, source: Source) -> Iterator[None]:
        try:
            yield
        except NoResults as refusal:
            if not source.in_folder:
                raise
            self._found.append((source, refusal))

    def skip_beside(self, tables: Sequence[Table]) -> None:
        """Refuses a stray after all if its folder has nothing else, or if it stands where another has its results."""
        if not self._found:
            return
        folders = {table.source.given for table in tables}
        usual_places = {_usual_place(table.source) for table in tables}
        sources = [*(table.source for table in tables), *(source for source, _ in self._found)]
        with_results = {folder for table in tables for folder in table.source.place.parents}
        # A run's own folder may hold its predictions and its scores under one name.
        with_results -= set(sources[0].place.parents).intersection(*(each.place.parents for each in sources))
        for source, refusal in self._found:
            in_their_place = _usual_place(source) in usual_places and with_results.isdisjoint(source.place.parents)
            if source.given not in folders or in_their_place:
                raise refusal
        files = listing(source.name for source, _ in self._found)
        self._reading.warnings.append(caveat("skipped_file", f"Left out {files}. {self._found[0][1].detail}"))


def _usual_place(source: Source) -> tuple[int, str]:
    return len(source.place.parts), source.place.name


def without_copies(sources: Sequence[Source], reading: Reading) -> list[Source]:
    """A gzip or a workbook beside a plain file of its name would be compared with it as another system."""
    plain = {source.place for source in sources if not source.name.lower().endswith((".gz", ".xlsx"))}

    def is_copy(source: Source) -> bool:
        if source.name.lower().endswith(".xlsx"):
            return any(source.place.with_suffix(suffix) in plain for suffix in (".csv", ".tsv"))
        return source.name.lower().endswith(".gz") and source.place in plain

    copies = {source.name: source for source in sources if source.in_folder and is_copy(source)}
    if copies:
        message = f"Left out {listing(copies)}, as a plain file has the same name. If it is no copy, rename it."
        reading.warnings.append(caveat("skipped_file", message))
    return [source for source in sources if source.name not in copies]


def holding_named_columns(tables: list[Table], reading: Reading) -> list[Table]:
    """Without the strays, and the logs of other tasks, that lack a column which the options pick from the rest."""
    options = reading.options
    named = [*(getattr(options, name, None) for name in ("system_column", "item_column")), *options.conditions()]
    for wanted in filter(None, [options.metrics(), *([name] for name in named if name)]):
        name = wanted[0]
        holding = {id(table): table for table in tables if names.first_matching(wanted, table.columns)}
        if len(holding) in {0, len(tables)}:
            continue
        strays, kept, other_tasks = Strays(reading), [], defaultdict(list)
        tasks = {None, *(table.task for table in holding.values())}
        for table in tables:
            if id(table) not in holding and table.task not in tasks:
                other_tasks[table.task].append(table.file)
                continue
            with strays.noting(table.source):
                if id(table) not in holding and table.source.in_folder and not _holds_results(table, reading):
                    raise no_results(
                        table.file,
                        f"It has no column {quoted(name)}, which other files have. Add that, or leave it out",
                    )
                kept.append(table)
        strays.skip_beside(kept)
        if other_tasks:
            message = f"Left out the logs of {listing(other_tasks)}, which have no {quoted(name)}."
            fix = "Add their metric to `metric`, after a comma" if name in options.metrics() else "Read them apart"
            reading.warnings.append(caveat("skipped_file", f"{message} {fix}."))
        tables = kept
    return tables


def _holds_results(table: Table, reading: Reading) -> bool:
    """Runs that crashed have no metric, and must not be left out for that."""
    return bool(table.log) or (
        reading.of_runs and any(names.plain(column) in names.OF_RUNS for column in table.columns)
    )
