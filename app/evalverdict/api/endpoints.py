"""Where a request runs: on the event loop, in the quick worker, or in the pool of heavy ones."""

from starlette.types import ASGIApp, Receive, Scope, Send

from evalverdict.api.operations import Operation
from evalverdict.api.protocol import ARRIVED
from evalverdict.api.replies import JSON, Reply, preferred_type
from evalverdict.api.work.bodies import Body, ClientLeft, refuse_early
from evalverdict.api.work.jobs import Job
from evalverdict.api.work.lanes import QUICK_BYTES, Lanes
from evalverdict.contract.refusal import Refusal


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
            if declared > QUICK_BYTES:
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
