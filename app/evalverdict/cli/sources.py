"""From the paths on a command line to the files to read, with progress on a terminal."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

from evalverdict.contract.limits import MIB
from evalverdict.contract.text import listing, short
from evalverdict.readers.formats import NOT_RESULTS, SUFFIXES
from evalverdict.readers.source import NO_ROOM, Source, unreadable


@contextmanager
def sources_at(paths: list[Path]) -> Iterator[list[Source]]:
    try:
        files = _named([file for path in paths for file in _files(Path(path))])
        console = Console(stderr=True)
        if sum(file.stat().st_size for _, file in files) > 20 * MIB and console.is_terminal:
            with _progress(console) as opener:
                yield [Source(name, file, opener) for name, file in files]
        else:
            yield [Source(name, file) for name, file in files]
    except OSError as error:
        if error.errno in NO_ROOM:
            raise
        raise unreadable(str(error.filename), f"{error.strerror}. Check the path") from None


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = [
        each
        for each in sorted(path.rglob("*"))
        if each.is_file() and each.suffix.lower() in SUFFIXES and each.name not in NOT_RESULTS
        if not any(part.startswith(".") for part in each.relative_to(path).parts)
    ]
    if not found:
        raise unreadable(str(path), f"It holds no file that ends in {listing(SUFFIXES, most=len(SUFFIXES))}")
    return found


def _named(given: list[Path]) -> list[tuple[str, Path]]:
    files = list(dict.fromkeys(Path(os.path.abspath(file)) for file in given))
    if special := [file for file in files if file.exists() and not file.is_file()]:
        raise unreadable(str(special[0]), "It is a pipe or a device, which cannot be read twice. Save it as a file")
    # Each is named with its folder, or with as many as tell the files apart.
    labels = ([Path(*file.parts[1:][-depth:]).as_posix() for file in files] for depth in range(2, 100))
    names = next(names for names in labels if len(set(names)) == len(names))
    return [(name.encode(errors="replace").decode(), file) for name, file in zip(names, files, strict=True)]


@contextmanager
def _progress(console: Console) -> Iterator[Callable[[Path], IO[bytes]]]:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn()
    with Progress(*columns, console=console, transient=True) as progress:
        task = progress.add_task("Reading")

        def open_with_progress(path: Path) -> IO[bytes]:
            progress.reset(task, description=f"Reading {short(path.name, 50)}")
            return progress.open(path, "rb", task_id=task)

        yield open_with_progress
