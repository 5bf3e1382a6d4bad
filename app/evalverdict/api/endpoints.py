"""Where a request runs: on the event loop, in the quick worker, or in the pool of heavy ones."""

import asyncio
import math

from starlette.types import ASGIApp, Receive, Scope, Send

from evalverdict.api.bodies import Body, ClientLeft, Spool, refuse_early
from evalverdict.api.jobs import Job, answer
from evalverdict.api.operations import Operation
from evalverdict.api.pool import Pool
from evalverdict.api.protocol import ARRIVED
from evalverdict.api.replies import JSON, Reply, preferred_type
from evalverdict.contract.limits import MIB
from evalverdict.contract.refusal import Refusal
from evalverdict.settings import Settings

_INLINE_BYTES, _INLINE_SECONDS = 64 * 1024, 0.003
_QUICK_BYTES, _QUICK_SECONDS = MIB, 0.25
_LARGE_BYTES = 8 * MIB


class Lanes:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.limits, self.spool = settings, settings.limits(), Spool(settings.max_spool_bytes)
        self.quick = Pool(1, max(settings.queue_size, 16), self.limits)
        self.heavy = Pool(settings.pool_size, settings.queue_size, self.limits)

    async def start(self) -> None:
        await asyncio.gather(self.quick.start(), self.heavy.start())

    def stop(self) -> None:
        self.quick.stop()
        self.heavy.stop()

    async def run(self, job: Job, size: int, takes_files: bool, receive: Receive) -> Reply:
        """Each lane passes on what would take it too long. What a file will cost is not known until it is read."""
        reply = None
        if size <= _INLINE_BYTES and not takes_files:
            reply = answer(job, self.limits, _INLINE_SECONDS)
        if reply is None and size <= _QUICK_BYTES and not takes_files:
            reply = await self.quick.run(job, _QUICK_SECONDS, receive)
        reply = reply or await self.heavy.run(job, math.inf, receive, large=size > _LARGE_BYTES)
        assert reply is not None
        return reply


class Endpoint:
    """An ASGI app. FastAPI's own handler would parse every body on the event loop, with the slower parser."""

    def __init__(self, operation: Operation, lanes: Lanes) -> None:
        self._id, self._takes_files, self._has_report = operation.id, operation.takes_files, operation.has_report
        self._lanes, self._limit_name = lanes, "max_file_bytes" if operation.takes_files else "max_json_bytes"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        lanes, headers = self._lanes, dict(scope["headers"])
        body = Body(receive, lanes.settings, lanes.spool, self._limit_name)
        try:
            declared = int(headers.get(b"content-length", 0))
            if declared > _QUICK_BYTES:
                body.hold(declared)
                lanes.heavy.check_room()
            reply_type = preferred_type(headers.get(b"accept", b"").decode("latin-1")) if self._has_report else JSON
            job = Job(
                self._id,
                await body.read(arrived=ARRIVED in scope),
                headers.get(b"content-type", b"").decode("latin-1"),
                reply_type,
            )
            reply = await lanes.run(job, body.size, self._takes_files, receive)
        except Refusal as refusal:
            if not body.complete:
                return await refuse_early(refusal, receive, send)
            reply = Reply.refusing(refusal)
        except ClientLeft:
            # No one receives this. The status is nginx's for the same event, and shows in the log and the metrics.
            reply = Reply(499, JSON, b"")
        finally:
            body.discard()
        return await reply.send(send)


class Shortcut:
    """Takes a POST straight to its endpoint. The router's layers would cost a tenth of a small verdict's time."""

    def __init__(self, app: ASGIApp, endpoints: dict[str, Endpoint]) -> None:
        self._app, self._endpoints = app, endpoints

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        endpoint = self._endpoints.get(scope["path"]) if scope.get("method") == "POST" else None
        await (endpoint or self._app)(scope, receive, send)
