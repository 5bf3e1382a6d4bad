"""How replies leave: each in one write, and not for ever to a client that has stopped reading."""

import asyncio
from typing import Any


class ReplyTransport:
    """Holds what is written until the present task yields.

    A proxy can retry a request until it has seen the reply's head. If head and body were two writes, a replica that is
    killed between them would lose the request.
    """

    def __init__(self, transport: asyncio.Transport, patience: float) -> None:
        self._transport, self._patience, self._loop = transport, patience, asyncio.get_running_loop()
        self._held: list[bytes] = []
        self._watch: asyncio.TimerHandle | None = None
        self.is_closing = transport.is_closing
        # The protocol then hears of every byte that has to wait, not only of large backlogs.
        transport.set_write_buffer_limits(0)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._held:
            self._loop.call_soon(self._flush)
        self._held.append(data)

    def write_eof(self) -> None:
        self._flush()
        self._transport.write_eof()

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        held, self._held = self._held, []
        if held and not self._transport.is_closing():
            self._transport.writelines(held)

    def watch_backlog(self, before: int | None = None, moved_at: float = 0.0) -> None:
        """Drops the connection once the client has taken nothing for `patience` seconds."""
        backlog, now = self._transport.get_write_buffer_size(), self._loop.time()
        moved_at = moved_at if backlog == before else now
        if now - moved_at >= self._patience:
            self._transport.abort()
        else:
            self._watch = self._loop.call_later(self._patience / 10, self.watch_backlog, backlog, moved_at)

    def stop_watching(self) -> None:
        if self._watch is not None:
            self._watch.cancel()
