"""HTTP that sends a reply's head and body in one write.

A proxy can retry a request until it has seen the head. With two writes, a replica that is killed between them loses it.
"""

import asyncio
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

ARRIVED = "evalverdict.arrived"
"""In a request's scope once its last byte is here, so that reading it needs no timer."""


class _JoiningTransport:
    """Holds what is written until the present task yields."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._call_soon = transport, asyncio.get_running_loop().call_soon
        self._held: list[bytes] = []
        self.is_closing = transport.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._held:
            self._call_soon(self._flush)
        self._held.append(data)

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        held, self._held = self._held, []
        if held and not self._transport.is_closing():
            self._transport.writelines(held)


class WholeReplies(HttpToolsProtocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(cast(asyncio.Transport, _JoiningTransport(transport)))

    def on_message_complete(self) -> None:
        cast(dict[str, Any], self.scope)[ARRIVED] = True
        super().on_message_complete()
