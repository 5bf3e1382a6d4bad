"""One JSON object a line, on standard error. No line holds a request's body."""

import atexit
import contextlib
import logging
import os
import threading
import time
import traceback
from collections import deque
from typing import Any

import pydantic_core

_MOST_WAITING = 10_000
# A longer write to a pipe could be interleaved with another worker's.
_WHOLE_WRITE = 4096


def _line(fields: dict[str, Any]) -> bytes:
    return pydantic_core.to_json({"time": time.time_ns() // 1_000_000 / 1000, **fields}) + b"\n"


class LogWriter:
    """A thread does the writing, so that a reader that stalls or leaves costs lines and never holds up a request."""

    def __init__(self) -> None:
        self._waiting: deque[bytes | threading.Event] = deque()
        self._hurry = threading.Event()
        self._writer: threading.Thread | None = None
        self._dropped, self._stalled = 0, False

    def write(self, **fields: Any) -> None:
        if self._writer is None:
            self._writer = threading.Thread(target=self._keep_writing, daemon=True)
            self._writer.start()
            atexit.register(self.flush)
        if len(self._waiting) >= _MOST_WAITING:
            self._dropped += 1
            return
        if self._dropped:
            self._waiting.append(
                _line({"level": "warning", "message": "Log lines were dropped.", "count": self._dropped})
            )
            self._dropped = 0
        self._waiting.append(_line(fields))

    def flush(self) -> None:
        """Waits a moment for what has been logged to be written."""
        if self._writer is not None and not self._stalled:
            written = threading.Event()
            self._waiting.append(written)
            self._hurry.set()
            self._stalled = not written.wait(1)

    def _keep_writing(self) -> None:
        while True:
            # Waking for each line would take the interpreter's lock from the event loop as often.
            self._hurry.wait(0.05)
            self._hurry.clear()
            text = b""
            for _ in range(len(self._waiting)):
                entry = self._waiting.popleft()
                if isinstance(entry, threading.Event) or len(text) + len(entry) > _WHOLE_WRITE:
                    self._send(text)
                    text = b""
                if isinstance(entry, threading.Event):
                    entry.set()
                else:
                    text += entry
            self._send(text)

    def _send(self, text: bytes) -> None:
        # sys.stderr has a lock, which a blocked write would still hold when the process tries to exit.
        with contextlib.suppress(OSError):
            while text:
                text, self._stalled = text[os.write(2, text) :], False


LOG = LogWriter()


def fault_fields(error: BaseException) -> dict[str, Any]:
    """Where it happened, without the message, which may quote the data."""
    frames = [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    return {"error": type(error).__name__, "frames": frames + getattr(error, "__notes__", [])}


class Handler(logging.Handler):
    """For the server's own messages. Requests skip the logging module, which is slow beside a small verdict."""

    def emit(self, record: logging.LogRecord) -> None:
        fault = fault_fields(record.exc_info[1]) if record.exc_info and record.exc_info[1] else {}
        LOG.write(level=record.levelname.lower(), message=record.getMessage(), **fault)
        # These mark starting and stopping. After the last, a signal ends the process without running `atexit`.
        if record.levelno == logging.INFO:
            LOG.flush()


LOG_CONFIG = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"json": {"class": f"{__name__}.Handler"}},
    "root": {"handlers": ["json"], "level": "INFO"},
}
