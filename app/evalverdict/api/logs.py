"""One JSON object a line, on standard error. No line holds a request's body."""

import asyncio
import logging
import sys
import time
import traceback
from typing import Any

import pydantic_core


def _line(fields: dict[str, Any]) -> bytes:
    return pydantic_core.to_json({"time": time.time_ns() // 1_000_000 / 1000, **fields})


class Log:
    """Writes once in each turn of the event loop. The logging module would cost a sixth of a small verdict's time."""

    def __init__(self) -> None:
        self._held: list[bytes] = []

    def write(self, **fields: Any) -> None:
        if not self._held:
            asyncio.get_running_loop().call_soon(self._flush)
        self._held.append(_line(fields))

    def _flush(self) -> None:
        held, self._held = self._held, []
        # A longer write to a pipe could be interleaved with another worker's.
        for start in range(0, len(held), 12):
            sys.stderr.write(b"\n".join([*held[start : start + 12], b""]).decode())


def fault_fields(error: BaseException) -> dict[str, Any]:
    """Where it happened, without the message, which may quote the data."""
    frames = [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    return {"error": type(error).__name__, "frames": frames + getattr(error, "__notes__", [])}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fault = fault_fields(record.exc_info[1]) if record.exc_info and record.exc_info[1] else {}
        return _line({"level": record.levelname.lower(), "message": record.getMessage(), **fault}).decode()


LOG_CONFIG = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": f"{__name__}.JsonFormatter"}},
    "handlers": {"json": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["json"], "level": "INFO"},
}
