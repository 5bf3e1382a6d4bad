"""Tables of runs that were given to the command for scores on items."""

from collections.abc import Iterator
from contextlib import contextmanager

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.text import quoted
from evalverdict.readers.options import ScoreFileOptions
from evalverdict.readers.tables import names
from evalverdict.readers.tables.table import Shape, Table

_OF_RUNS = {*names.SEED, *names.TERMINAL, "run", "run_id"}
_OF_ITEMS = {*names.ITEM, *names.ITEM_OTHERWISE, *names.INPUT, *names.ANSWER}


def _holds_runs(table: Table) -> bool:
    columns = set(map(names.plain, table.columns))
    is_table = not table.log and table.shape is not Shape.LONE
    return is_table and bool(columns & _OF_RUNS) and not columns & _OF_ITEMS


@contextmanager
def pointing_to_runs(tables: list[Table], options: ScoreFileOptions) -> Iterator[list[Caveat]]:
    """Gives the warning for a result, if there is one to give. A refusal gets the same hint."""
    if options.item_column or not tables or not all(map(_holds_runs, tables)):
        yield []
        return
    hint = (
        f"{quoted(tables[0].file)} seems to have a row for each run, not for each item. "
        "If so, use `evalverdict judge` or /v1/files/runs."
    )
    try:
        yield [caveat("looks_like_runs", hint)]
    except Refusal as refusal:
        raise refusal if "/v1/files/" in refusal.detail else refusal.with_hint(hint) from None
