"""Handing each file to the first format that recognises it."""

import importlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol, cast

from evalverdict.contract.refusal import Refusal
from evalverdict.readers.formats import FORMATS
from evalverdict.readers.formats.glance import Glance, glances
from evalverdict.readers.formats.lm_eval_results import Results, is_results
from evalverdict.readers.source import Reading, Source
from evalverdict.readers.tables.table import Table


class Reader(Protocol):
    """What a format's module has."""

    def recognises(self, glance: Glance) -> bool: ...

    def read(self, glance: Glance, reading: Reading) -> Table: ...


_READERS = [cast(Reader, importlib.import_module(f"{__package__}.{each.module}")) for each in FORMATS]


def read_tables(sources: Sequence[Source], reading: Reading) -> list[Table]:
    if not sources:
        raise Refusal.at("/files", "Give at least one file")
    reading.spend_bytes(sum(source.path.stat().st_size for source in sources))
    files = [_recognised(source, reading) for source in sources]
    # These hold no rows, but describe the files beside them.
    results = Results([glance for _, glance in files if is_results(glance)])
    files = [(reader, glance) for reader, glance in files if not is_results(glance)]
    warnings = results.account_for([glance.source for _, glance in files])
    tables = []
    for reader, glance in files:
        glance.companion = results.of(glance.source.label)
        tables.append(reader.read(glance, reading))
    return [replace(tables[0], warnings=[*tables[0].warnings, *warnings]), *tables[1:]]


def _recognised(source: Source, reading: Reading) -> tuple[Reader, Glance]:
    seen = glances(source, reading.limits)
    reader, glance = next((reader, glance) for glance in seen for reader in _READERS if reader.recognises(glance))
    # Thousands of files may wait their turn, and a first record can be large.
    glance.forget_records()
    return reader, glance
