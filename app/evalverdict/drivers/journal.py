"""A JSON Lines file that is only appended to, and survives a crash."""

import json
import math
import os
from pathlib import Path
from typing import Any


def plain(value: object) -> Any:
    """A value as JSON will give it back: arrays and tensors become numbers or lists, and NaN becomes null."""
    return _without_nan(json.loads(json.dumps(value, skipkeys=True, default=_stand_in)))


def _without_nan(value: Any) -> Any:
    """A list that ends in NaN is null as a whole, or a curve that diverged would pass for one that stopped early."""
    if isinstance(value, dict):
        return {name: _without_nan(each) for name, each in value.items()}
    if isinstance(value, list):
        last = next((each for each in reversed(value) if each is not None), None)
        return None if isinstance(last, float) and not math.isfinite(last) else list(map(_without_nan, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _stand_in(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else repr(value)


def repair(path: Path, cut_off: int) -> None:
    """Makes the file ready to append to: it exists, and ends with a whole line. `cut_off` bytes are not part of one."""
    with path.open("ab+") as file:
        size = file.truncate(file.seek(0, os.SEEK_END) - cut_off)
        file.seek(max(size - 1, 0))
        if file.read() not in {b"", b"\n"}:
            file.write(b"\n")


def append(path: Path, record: dict[str, Any]) -> None:
    """The record is on the disk when this returns."""
    with path.open("ab") as file:
        file.write(json.dumps(record).encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())
