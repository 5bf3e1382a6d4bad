"""Parquet tables."""

import polars as pl

from evalverdict.contract.text import short
from evalverdict.readers.source import Reading, Source, unreadable
from evalverdict.readers.tables.table import Table, TableBuilder

_FIRST_ROWS, _BATCH_CELLS = 1000, 1_000_000


def read_parquet(source: Source, reading: Reading) -> Table:
    builder = TableBuilder(source.name, reading)
    try:
        frame = pl.scan_parquet(source.path, glob=False, hive_partitioning=False)
        while structs := [name for name, kind in frame.collect_schema().items() if isinstance(kind, pl.Struct)]:
            frame = frame.unnest(structs, separator=".")
        schema = frame.collect_schema()
        columns = [name for name, kind in schema.items() if not kind.is_nested() and kind != pl.Binary]
        rows, done, size = frame.select(pl.len()).collect().item(), 0, _FIRST_ROWS
        reading.limits.hold("max_file_cells", rows, "rows in a table", "Send fewer")
        # The first rows show which columns are text; those are not unpacked again.
        while done < rows and (wanted := builder.wants(columns, min(size, rows - done))):
            batch = frame.slice(done, size).select(pl.nth([schema.names().index(name) for name in wanted])).collect()
            reading.spend_bytes(int(batch.estimated_size()))
            builder.add(batch.cast(pl.String).to_dict(), list(range(done + 1, done + batch.height + 1)))
            done, size = done + size, max(_FIRST_ROWS, min(4 * size, _BATCH_CELLS // len(wanted)))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = short(str(error).replace(str(source.path), source.name))
        raise unreadable(source.name, f"It is not a whole Parquet file ({cause}). Save it again") from None
    return builder.table("row")
