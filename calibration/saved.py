"""Each study's last measurement, kept beside the page, so that one study can be run again without the others."""

import json
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from calibration.figures import Figure
from calibration.study import Cell, Rates
from calibration.suite import SECTIONS, STUDIES, lacking


def short_name(title: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", title.lower()))


TITLES = {short_name(title): title for title in (*STUDIES, *SECTIONS)}


class Measured(NamedTuple):
    rows: list[Cell] | list[Figure]
    seconds: float
    """Of one core."""


def path_of(folder: Path, title: str) -> Path:
    return folder / "calibration" / f"{short_name(title)}.jsonl"


def at_hand(folder: Path, titles: Iterable[str]) -> list[str]:
    """Without the sections that cannot run here and have no saved results."""
    return [title for title in titles if title not in lacking() or path_of(folder, title).exists()]


def save(folder: Path, title: str, measured: Measured) -> None:
    """The first line names the fields of the lines below it."""
    head = {"title": title, "seconds": round(measured.seconds), "fields": measured.rows[0]._fields}
    lines = (json.dumps(line, separators=(",", ":")) + "\n" for line in (head, *map(_plain, measured.rows)))
    path_of(folder, title).parent.mkdir(parents=True, exist_ok=True)
    path_of(folder, title).write_text("".join(lines), encoding="utf-8")


def load(folder: Path, title: str) -> Measured:
    head, *rows = map(json.loads, path_of(folder, title).read_text(encoding="utf-8").splitlines())
    return Measured([_cell(*row) if title in STUDIES else _figure(row) for row in rows], head["seconds"])


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    if isinstance(value, float):
        return float(f"{value:.6g}") if math.isfinite(value) else None
    return value.item() if hasattr(value, "item") else value


def _cell(setting: dict, ours: list, textbook: list, *rest: Any) -> Cell:
    rates = (Rates(*(math.nan if value is None else value for value in side)) for side in (ours, textbook))
    return Cell(setting, *rates, *rest)


def _figure(row: list) -> Figure:
    return Figure(**{name: value for name, value in zip(Figure._fields, row, strict=True) if value is not None})
