"""One JSON object a line, on standard error. No line holds a request's body."""

import logging
import sys
import time
import traceback
from typing import Any

import pydantic_core


def log_line(**fields: Any) -> str:
    return pydantic_core.to_json({"time": round(time.time(), 3), **fields}).decode()


def write_log(**fields: Any) -> None:
    """The logging module would cost a sixth of a small verdict's time."""
    sys.stderr.write(log_line(**fields) + "\n")


def fault_fields(error: BaseException) -> dict[str, Any]:
    """Where it happened, without the message, which may quote the data."""
    frames = [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    return {"error": type(error).__name__, "frames": frames + getattr(error, "__notes__", [])}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fault = fault_fields(record.exc_info[1]) if record.exc_info and record.exc_info[1] else {}
        return log_line(level=record.levelname.lower(), message=record.getMessage(), **fault)


LOG_CONFIG = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": f"{__name__}.JsonFormatter"}},
    "handlers": {"json": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["json"], "level": "INFO"},
}
