"""uvicorn's HTTP/1.1, with limits on a request's head, and with offers to upgrade declined as RFC 9110 allows."""

import asyncio
import functools
from http import HTTPStatus
from typing import cast

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from evalverdict.api.replies import PROBLEM
from evalverdict.api.transport import ReplyTransport
from evalverdict.contract.refusal import Refusal
from evalverdict.settings import load_settings

MAX_HEAD_BYTES = 64 * 1024
_LINGER_SECONDS = 2
_settings = functools.cache(load_settings)


class _Parser:
    """httptools stops at the end of a head that offers an upgrade, and would take the body for another protocol.

    So that head is read again, without the offer.
    """

    def __init__(self, protocol: "Http") -> None:
        self._protocol = protocol
        self.head_again: bytes | None = None
        self._restart()

    def _restart(self) -> None:
        parser = self._parser = httptools.HttpRequestParser(self._protocol)
        # As in uvicorn's own: bytes after a request that closes the connection must not cost it its answer.
        parser.set_dangerous_leniencies(lenient_data_after_close=True)
        self.get_http_version, self.get_method = parser.get_http_version, parser.get_method
        self.should_keep_alive, self.should_upgrade = parser.should_keep_alive, parser.should_upgrade

    def feed_data(self, data: bytes) -> None:
        while True:
            try:
                return self._parser.feed_data(data)
            except httptools.HttpParserUpgrade as upgrade:
                if self.head_again is None:
                    raise
                data, self.head_again = self.head_again + data[upgrade.args[0] :], None
                self._restart()


class Http(HttpToolsProtocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._patience = _settings().body_timeout_seconds
        self._replies, self._parser = ReplyTransport(transport, self._patience), _Parser(self)
        self.parser = cast(httptools.HttpRequestParser, self._parser)
        # Bytes since the parser last finished anything. It holds them all: a head's, or a chunked body's trailers.
        self._unfinished = 0
        self._in_body = self._refused = False
        self._timer: asyncio.TimerHandle | None = self.loop.call_later(self._patience, self._head_is_late)
        super().connection_made(cast(asyncio.Transport, self._replies))

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        self._replies.stop_watching()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        while data and not self._refused and not self.transport.is_closing():
            room = MAX_HEAD_BYTES - self._unfinished
            piece, data = data[:room], data[room:]
            self._unfinished += len(piece)
            super().data_received(piece)
            if self._unfinished >= MAX_HEAD_BYTES:
                detail = f"The URL and headers are over {MAX_HEAD_BYTES:,} bytes. Send data in the body."
                self._refuse(Refusal("too_large", detail), HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE)
        if self._unfinished and not self._in_body and self._timer is None:
            self._timer = self.loop.call_later(self._patience, self._head_is_late)

    def on_headers_complete(self) -> None:
        self._stop_timer()
        self._unfinished, parser = 0, self._parser
        if parser.should_upgrade() and parser.get_method() != b"CONNECT":
            start = b"%s %s HTTP/%s" % (parser.get_method(), self.url, parser.get_http_version().encode())
            fields = (b"%s: %s" % field for field in self.headers if field[0] != b"upgrade")
            parser.head_again = b"\r\n".join([start, *fields, b"\r\n"])
        else:
            self._in_body = True
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._unfinished = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if self._parser.head_again is None:
            self._unfinished, self._in_body = 0, False
            super().on_message_complete()

    def pause_writing(self) -> None:
        self._replies.watch_backlog()
        super().pause_writing()

    def resume_writing(self) -> None:
        self._replies.stop_watching()
        super().resume_writing()

    def _stop_timer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def _head_is_late(self) -> None:
        if self._unfinished:
            detail = f"The request's head took over {self._patience:g} s. Send it again."
            self._refuse(Refusal("request_timeout", detail), HTTPStatus.REQUEST_TIMEOUT)
        else:
            self.transport.close()

    def _refuse(self, refusal: Refusal, status: HTTPStatus) -> None:
        self._refused = True
        self._stop_timer()
        if self.transport.is_closing() or (self.cycle is not None and not self.cycle.response_complete):
            # An answer now would be taken for that of the request in hand.
            return self.transport.close()
        body = refusal.problem().model_copy(update={"status": status.value}).model_dump_json().encode()
        head = f"HTTP/1.1 {status.value} {status.phrase}\r\ncontent-type: {PROBLEM}\r\ncontent-length: {len(body)}\r\n"
        self.transport.write(head.encode() + b"connection: close\r\n\r\n" + body)
        self.transport.write_eof()
        # Closing on a client that is still sending would reset the connection, and lose the answer.
        self._timer = self.loop.call_later(_LINGER_SECONDS, self.transport.close)
        return None
