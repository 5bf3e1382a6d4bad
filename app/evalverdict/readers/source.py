"""A file to read, and what all files of one request share."""

import errno
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from evalverdict.contract.limits import Limits
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.text import listing, short

NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS}
"""Failures to write a scratch file, which are no fault of the file being read."""


@dataclass(frozen=True)
class Source:
    """A file to read."""

    name: str
    """As the user knows it, with its folder if that is known."""
    path: Path
    opener: Callable[[Path], IO[bytes]] = lambda path: path.open("rb")

    @property
    def label(self) -> PurePosixPath:
        return path_of(self.name)

    def open(self) -> IO[bytes]:
        return self.opener(self.path)

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        try:
            with io.TextIOWrapper(self.open(), encoding="utf-8-sig", newline="") as text:
                yield text
        except UnicodeDecodeError:
            raise unreadable(self.name, "It is not UTF-8 text. Save it as UTF-8 (in Excel, as CSV UTF-8)") from None


@dataclass
class Reading:
    limits: Limits
    named: Sequence[str] = ()
    """The columns that options name."""
    keeps_text: bool = False
    needs_metadata: bool = False
    bytes_read: int = 0
    cells_read: int = 0

    def spend_bytes(self, count: int) -> None:
        self.bytes_read += count
        self.limits.hold("max_file_bytes", self.bytes_read, "bytes of files, once unpacked", "Send fewer files")

    def spend_cells(self, count: int) -> None:
        self.cells_read += count
        self.limits.hold("max_file_cells", self.cells_read, "cells of ids and numbers", "Send fewer rows or columns")


def path_of(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/"))


def unreadable(file: str, cause: str, option: str | None = None, choices: Sequence[str] = ()) -> Refusal:
    return _refusal("unreadable_file", file, cause, option, choices)


def ambiguous(file: str, cause: str, option: str, choices: Sequence[str]) -> Refusal:
    return _refusal("ambiguous_file", file, cause, option, choices)


def _refusal(code: str, file: str, cause: str, option: str | None, choices: Sequence[str]) -> Refusal:
    choices = [str(choice).strip() for choice in choices]
    fix = f" Set `{option}` to one of {listing(choices, most=30)}." if option and choices else ""
    detail = f"{short(file, 200)}: {cause}.{fix}"
    return Refusal(code, detail, [(f"/{option or 'files'}", detail)], option, choices)
