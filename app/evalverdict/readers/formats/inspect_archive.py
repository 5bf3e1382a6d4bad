"""Inspect's .eval logs: a zip archive of the log's parts."""

import io
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from evalverdict.contract.limits import MIB
from evalverdict.contract.text import short
from evalverdict.readers.formats.glance import Glance
from evalverdict.readers.formats.inspect_log import add_samples, log_table
from evalverdict.readers.formats.json_stream import JsonStream, Sized
from evalverdict.readers.formats.records import Record, mapping
from evalverdict.readers.source import NO_ROOM, Reading, Source, unreadable
from evalverdict.readers.tables.table import Table, TableBuilder

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_METHODS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD}
_DIRECTORY_ENTRY = b"PK\x01\x02"


def recognises(glance: Glance) -> bool:
    return glance.magic in {b"PK\x03\x04", b"PK\x05\x06"}


def read(glance: Glance, reading: Reading) -> Table:
    source = glance.source
    builder = TableBuilder(source.name, reading)
    with source.open() as file:
        # Opening an archive loads its whole directory.
        entries = sum(block.count(_DIRECTORY_ENTRY) for block in iter(lambda: file.read(MIB), b""))
        reading.limits.hold("max_scores", entries, "entries in an archive", "Send a smaller log")
        try:
            with zipfile.ZipFile(file) as archive:
                reading.spend_bytes(
                    max(0, sum(each.file_size for each in archive.infolist()) - source.path.stat().st_size)
                )
                header = _read_members(archive, source, reading, builder)
        except (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, RuntimeError, OSError, ValueError) as error:
            if isinstance(error, OSError) and error.errno in NO_ROOM:
                raise
            raise unreadable(source.name, f"It is not a whole archive ({short(error)}). Copy it again") from None
    return log_table(builder, source, header)


def _read_members(archive: zipfile.ZipFile, source: Source, reading: Reading, builder: TableBuilder) -> Record:
    @contextmanager
    def member(name: str) -> Iterator[JsonStream]:
        if archive.getinfo(name).compress_type not in _METHODS:
            raise unreadable(
                source.name, "It uses a compression that Inspect does not. Send the log as Inspect wrote it"
            )
        with archive.open(name) as packed, tempfile.SpooledTemporaryFile(MIB) as unpacked:
            # Small reads bound what a member that understates its size can unpack at once.
            shutil.copyfileobj(packed, unpacked, 4096)
            unpacked.seek(0)
            yield JsonStream(f"{source.name} ({name})", io.TextIOWrapper(unpacked, "utf-8"), reading.limits)

    def samples(names: list[str]) -> Iterator[Sized]:
        for place, name in enumerate(names, 1):
            with member(name) as stream:
                yield place, stream.value(), stream.last_size

    members = dict.fromkeys(archive.namelist())
    header_name = next((name for name in ("header.json", "_journal/start.json") if name in members), None)
    if header_name is None:
        raise unreadable(source.name, "It is a zip, but no Inspect log. Unpack it, or save a spreadsheet as CSV")
    with member(header_name) as stream:
        header = mapping(stream.value())
    whole = [name for name in members if name.startswith("samples/") and name.endswith(".json")]
    if "summaries.json" in members and not (whole and reading.needs_metadata):
        with member("summaries.json") as stream:
            add_samples(builder, source, stream.elements())
    else:
        add_samples(builder, source, samples(whole))
    return header
