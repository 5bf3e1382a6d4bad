"""What happens around a file command: finding files, progress, output and the exit code."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import typer
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

from evalverdict.cli.exits import GATE_FAILED, NO_RESULT, complain, write
from evalverdict.contract.limits import MIB
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.results import Result
from evalverdict.contract.text import listing, printable, short
from evalverdict.decision.verdict import Outcome, Verdict
from evalverdict.readers.formats import NOT_RESULTS, SUFFIXES
from evalverdict.readers.options import RunFileOptions, ScoreFileOptions
from evalverdict.readers.source import NO_ROOM, Source, unreadable
from evalverdict.reports.content.files import files_report
from evalverdict.reports.content.report import Report
from evalverdict.reports.content.verdicts import runs_report
from evalverdict.reports.writers.html import as_html
from evalverdict.reports.writers.markdown import as_markdown
from evalverdict.reports.writers.terminal import print_report
from evalverdict.settings import load_settings

Flags = dict[str, Any]
_OUTPUT_FLAGS = {"paths", "as_json", "markdown", "html", "fail_on"}
_OPTIONS = {*ScoreFileOptions.model_fields, *RunFileOptions.model_fields}


def run_compare(flags: Flags) -> None:
    from evalverdict.readers.score_files import compare_files

    with refusals_exit(as_json=flags["as_json"]):
        gate, options = _gate(flags), ScoreFileOptions.from_text(_as_text(flags))
        with _reading(), _sources(flags["paths"]) as sources:
            result = compare_files(sources, options, load_settings())
        _finish(flags, result, files_report(result), result.comparison, gate)


def run_judge(flags: Flags) -> None:
    from evalverdict.readers.run_files import judge_files

    with refusals_exit(as_json=flags["as_json"]):
        gate, options = _gate(flags), RunFileOptions.from_text(_as_text(flags))
        with _reading(), _sources(flags["paths"]) as sources:
            judged = judge_files(sources, options, load_settings())
        _finish(flags, judged.verdict, runs_report(*judged), judged.verdict, gate)


@contextmanager
def refusals_exit(*, as_json: bool = False) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        complain(f"error: {printable(_with_flags(refusal.detail))}")
        if as_json:
            write(refusal.problem().model_dump_json().encode() + b"\n")
        raise typer.Exit(NO_RESULT) from None


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            raise
        raise unreadable(str(error.filename), f"{error.strerror}. Check the path") from None


def _with_flags(message: str) -> str:
    """The same message, with options spelt as flags."""

    def flag(found: re.Match[str]) -> str:
        name = found["quoted"] or found["pointer"]
        return f"--{name.replace('_', '-')}" if name in _OPTIONS else found.group()

    message = re.sub(r"`paired: false`|`paired` to false", "--no-paired", message)
    return re.sub(r"`(?P<quoted>\w+)`|^/(?P<pointer>\w+)(?=:)", flag, message)


def _as_text(flags: Flags) -> dict[str, list[str]]:
    given = {name: value for name, value in flags.items() if name not in _OUTPUT_FLAGS and value is not None}
    listed = {name: value if isinstance(value, list | tuple) else [value] for name, value in given.items()}
    return {
        name: [each if isinstance(each, str) else json.dumps(each) for each in values]
        for name, values in listed.items()
    }


def _gate(flags: Flags) -> set[str]:
    if flags["as_json"] and flags["markdown"]:
        raise Refusal("invalid_request", "--json and --markdown both print the result; choose one.")
    gate = {name.strip() for each in flags["fail_on"] or () for name in each.split(",")}
    if unknown := gate - set(Outcome):
        raise Refusal("invalid_request", f"--fail-on has {listing(sorted(unknown))}; choose from {listing(Outcome)}.")
    return gate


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


@contextmanager
def _sources(paths: list[Path]) -> Iterator[list[Source]]:
    files = list(dict.fromkeys(Path(os.path.abspath(file)) for path in paths for file in _files(Path(path))))
    if special := [file for file in files if file.exists() and not file.is_file()]:
        raise unreadable(str(special[0]), "It is a pipe or a device, which cannot be read twice. Save it as a file")
    # Each is named with its folder, or with as many as tell the files apart.
    labels = ([Path(*file.parts[1:][-depth:]).as_posix() for file in files] for depth in range(2, 100))
    names = next(names for names in labels if len(set(names)) == len(names))
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn()
    long = sum(file.stat().st_size for file in files) > 20 * MIB
    with Progress(*columns, console=console, transient=True, disable=not (long and console.is_terminal)) as progress:
        task = progress.add_task("Reading")

        def open_with_progress(path: Path) -> IO[bytes]:
            progress.reset(task, description=f"Reading {short(path.name, 50)}")
            return progress.open(path, "rb", task_id=task)

        opener = {} if progress.disable else {"opener": open_with_progress}
        yield [
            Source(name.encode(errors="replace").decode(), file, **opener)
            for name, file in zip(names, files, strict=True)
        ]


def _for_terminal(report: Report) -> str:
    console = Console(width=None if sys.stdout and sys.stdout.isatty() else 160)
    with console.capture() as captured:
        print_report(report, console)
    return captured.get()


def _finish(flags: Flags, result: Result, report: Report, verdict: Verdict | None, gate: set[str]) -> None:
    if gate and verdict is None:
        raise Refusal(
            "invalid_request", "--fail-on needs a verdict on two systems; set `baseline_name` and `candidate_name`."
        )
    if flags["html"]:
        try:
            Path(flags["html"]).write_text(as_html(report), encoding="utf-8")
        except OSError as error:
            raise unreadable(str(flags["html"]), f"It cannot be written ({error.strerror}). Check the path") from None
    if flags["as_json"]:
        write(result.model_dump_json().encode() + b"\n")
    elif flags["markdown"]:
        write(as_markdown(report).encode())
    else:
        write(_for_terminal(report))
    if verdict is not None and verdict.verdict in gate:
        raise typer.Exit(GATE_FAILED)
