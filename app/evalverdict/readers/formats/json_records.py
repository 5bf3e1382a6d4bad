"""Any JSON Lines, or JSON list of objects, with one result in each."""

import itertools

from evalverdict.readers.formats.glance import Glance
from evalverdict.readers.formats.records import add_records, mapping
from evalverdict.readers.source import Reading, unreadable
from evalverdict.readers.tables.table import Table, TableBuilder


def recognises(glance: Glance) -> bool:
    return glance.complete and bool(glance.opening)


def read(glance: Glance, reading: Reading) -> Table:
    file = glance.source.name
    builder = TableBuilder(file, reading)
    if _is_one_object_of_columns(glance):
        raise unreadable(file, "It is one JSON object. Give a list of objects, one for each result")
    add_records(builder, file, glance.records())
    return builder.table("record" if glance.opening == "[" else "line")


def _is_one_object_of_columns(glance: Glance) -> bool:
    records = [record for _, record, _ in itertools.islice(glance.records(), 2)]
    values = mapping(records[0]).values() if len(records) == 1 else ()
    return bool(values) and all(isinstance(value, list | dict) for value in values)
