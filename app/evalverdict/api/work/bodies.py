"""Receiving a body within its limit. Large ones wait on disk, so that a full queue takes little memory."""

import asyncio
import contextlib
import tempfile
from pathlib import Path
from typing import IO

from starlette.types import Message, Receive, Send

from evalverdict.api.replies import Reply
from evalverdict.contract.limits import MIB
from evalverdict.contract.refusal import Refusal
from evalverdict.settings import Settings

_IN_MEMORY = MIB // 4


class ClientLeft(Exception):
    pass


class Spool:
    """The disk space that all bodies share."""

    def __init__(self, capacity: int) -> None:
        self.free = capacity


class Body:
    def __init__(self, receive: Receive, settings: Settings, spool: Spool, limit_name: str) -> None:
        self._receive, self._settings, self._spool, self._limit_name = receive, settings, spool, limit_name
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._spooled = 0
        self.size, self.complete = 0, False

    def hold(self, size: int) -> None:
        self._settings.hold(self._limit_name, size, "bytes in the body", "Send less")

    async def read(self, *, arrived: bool) -> bytes | Path:
        chunks = []
        while self.size <= _IN_MEMORY:
            chunks.append(self._counted(await self._receive()) if arrived else await self._chunk())
            if self.complete:
                return b"".join(chunks)
        try:
            self._folder = tempfile.TemporaryDirectory(prefix="evalverdict-")
            path = Path(self._folder.name, "body")
            with path.open("wb") as file:
                self._write(file, b"".join(chunks))
                while not self.complete:
                    self._write(file, await self._chunk())
        except OSError:
            raise Refusal("overloaded", "The temporary folder is full or not writable. Try again later.") from None
        return path

    def _write(self, file: IO[bytes], chunk: bytes) -> None:
        if len(chunk) > self._spool.free:
            raise Refusal("overloaded", "Too many large bodies are waiting. Try again after Retry-After seconds.")
        self._spool.free -= len(chunk)
        self._spooled += len(chunk)
        file.write(chunk)

    async def _chunk(self) -> bytes:
        try:
            return self._counted(await _next(self._receive, self._settings.body_timeout_seconds))
        except TimeoutError:
            raise Refusal("request_timeout", "The rest of the body did not come. Send it again.") from None

    def _counted(self, message: Message) -> bytes:
        if message["type"] != "http.request":
            raise ClientLeft
        chunk: bytes = message.get("body", b"")
        self.size += len(chunk)
        self.complete = not message.get("more_body")
        self.hold(self.size)
        return chunk

    def discard(self) -> None:
        if self._folder is not None:
            self._spool.free += self._spooled
            self._folder.cleanup()


async def _next(receive: Receive, seconds: float) -> Message:
    async with asyncio.timeout(seconds):
        return await receive()


async def refuse_early(refusal: Refusal, receive: Receive, send: Send) -> None:
    """Answers at once, then reads on for a moment: a client that is still sending would see a reset, not the answer."""
    await Reply.refusing(refusal).send(send, hold_open=True)
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(5):
            while (await _next(receive, 0.5)).get("more_body"):
                pass
    await send({"type": "http.response.body"})
