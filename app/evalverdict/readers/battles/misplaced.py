"""Tables of battles that were given to a command for scores or for runs."""

from collections.abc import Iterator
from contextlib import contextmanager

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.results import caveat
from evalverdict.contract.text import quoted
from evalverdict.readers.battles.columns import holds_battles
from evalverdict.readers.folders.strays import Strays
from evalverdict.readers.reading import Reading
from evalverdict.readers.source import no_results
from evalverdict.readers.tables.table import Table

_FIX = "Use `evalverdict battles` or /v1/files/battles"


@contextmanager
def pointing_to_battles(tables: list[Table], reading: Reading) -> Iterator[list[Table]]:
    """Gives the tables to read on with. One of battles stays if `metric` asks for it. A refusal names the command."""
    if not (files := [table.file for table in tables if holds_battles(table)]):
        yield tables
        return
    strays, kept, hint = Strays(reading), [], f"{quoted(files[0])} holds battles between pairs of systems. {_FIX}."
    for table in tables:
        with strays.noting(table.source):
            if table.file in files and not reading.options.metrics():
                raise no_results(table.file, f"It holds battles between pairs of systems. {_FIX}")
            kept.append(table)
    strays.skip_beside(kept)
    if len(kept) == len(tables):
        reading.warnings.append(caveat("looks_like_battles", hint))
    try:
        yield kept
    except Refusal as refusal:
        raise refusal.with_hint(hint) from None
