"""A driver's log file: JSON Lines with a run or a score on each line. docs/queues.md and races.md describe them."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.text import listing
from evalverdict.readers.source import unreadable

VERSION = 1
# The fields in which a line carries the options, so that every line is a run or a score like the rest.
QUEUE, RACE = "queue", "race"
# Where a request has a line: as a run, or in the columns of a race's results.
_POINTER = re.compile(r"/(?:runs|results/(?P<column>\w+)s)/(?P<row>\d+)/?(?P<path>.*?): (?P<message>.*)", re.DOTALL)


@dataclass
class DriverLog:
    name: str = ""
    records: list[dict[str, Any]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """Each record's line number."""
    options: dict[str, Any] = field(default_factory=dict)
    """The last options that a line has."""
    cut_off: int = 0
    """The bytes of a last line that was only partly written."""

    def require(self, fields: Sequence[str]) -> None:
        for number, record in zip(self.lines, self.records, strict=True):
            if lacking := listing(name for name in fields if name not in record):
                raise unreadable(self.name, f"Line {number:,} lacks {lacking}. Check that this is the right log")

    @contextmanager
    def naming_lines(self) -> Iterator[None]:
        """Makes the refusal of a record say where it is in the file."""
        try:
            yield
        except Refusal as refusal:
            if not (found := _POINTER.match(refusal.detail)):
                raise
            path = found["column"] or found["path"].replace("/", ".").replace("~1", "/")
            place = f"Line {self.lines[int(found['row'])]:,}" + f", {path}" * bool(path)
            raise unreadable(self.name, f"{place}: {found['message'].removesuffix('.')}") from None


def read_driver_log(path: Path, kind: str) -> DriverLog:
    content = path.read_bytes()
    # A crash can leave zeros where the rest of a line was to go.
    written = content.rstrip(b"\0")
    log = DriverLog(str(path), cut_off=len(content) - len(written))
    for number, line in enumerate(written.splitlines(keepends=True), 1):
        try:
            if not (text := line.decode("utf-8-sig")).strip():
                continue
            record = json.loads(text)
        except (ValueError, RecursionError):
            if _is_cut_off(line):
                log.cut_off += len(line)
                break
            record = None
        if not isinstance(record, dict):
            raise unreadable(log.name, f"Line {number:,} is not a JSON object. Write one a line, in UTF-8")
        log.records.append(record)
        log.lines.append(number)
        _take_options(log, record.get(kind))
    return log


def _is_cut_off(line: bytes) -> bool:
    """Whether a line is the start of an object, and no more. A driver deletes it, so it must hold no record."""
    if line.endswith((b"\n", b"\r")) or not line.startswith(b"{"):
        return False
    try:
        json.JSONDecoder().raw_decode(line.decode(errors="replace"))
    except (ValueError, RecursionError):
        return True
    return False


def _take_options(log: DriverLog, options: object) -> None:
    # A runner's own record may use the name for something else, such as its cluster's queue.
    if not isinstance(options, dict) or "log_version" not in options:
        return
    if options["log_version"] != VERSION:
        raise unreadable(log.name, f"Its `log_version` is not {VERSION}, the latest known here. Upgrade evalverdict")
    log.options = {name: value for name, value in options.items() if name != "log_version"}
