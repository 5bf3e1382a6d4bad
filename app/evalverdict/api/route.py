"""The class of every route under /v1, and the routers that use it."""

import re
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from evalverdict.api.openapi import problems
from evalverdict.api.replies import HTML, JSON, MARKDOWN, Reply, preferred_type
from evalverdict.api.work.bodies import Body, ClientLeft, EarlyResponse
from evalverdict.api.work.jobs import Job
from evalverdict.api.work.lanes import QUICK_BYTES, Lanes
from evalverdict.api.work.signatures import signature_of
from evalverdict.contract.refusal import Refusal, pointer_to
from evalverdict.contract.requests import field_names
from evalverdict.contract.text import folded


def work_router(name: str) -> APIRouter:
    """For the routes under /v1/`name`. A function's name is its operation's id."""
    return APIRouter(
        prefix=f"/v1/{name}",
        tags=[name],
        route_class=WorkRoute,
        responses=problems(400, 401, 408, 413, 422, 503),
        generate_unique_id_function=lambda route: route.name,
    )


class WorkRoute(APIRoute):
    """Parses the body and calls the function in whichever lane suits their cost.

    FastAPI's own handler would parse every body on the event loop, with the slower parser.
    """

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        self._signature = signature_of(endpoint)
        super().__init__(path, endpoint, **options)
        if self.dependencies:
            raise TypeError(f"{path} runs in a worker, so its dependencies would not be called; use middleware")
        self.response_description = self.response_model.__doc__
        self.description = self.description or self._signature.model.__doc__ or ""
        if self._signature.has_report:
            # Declared as content too, these would turn every generated result type into "the result or a string".
            self.description += f" With `Accept: {MARKDOWN}` or `Accept: {HTML}` the answer is a report for people."

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        return self._respond

    async def _respond(self, request: Request) -> Response:
        lanes: Lanes = request.app.state.lanes
        limit_name = "max_file_bytes" if self._signature.takes_files else "max_json_bytes"
        body = Body(request.receive, lanes.settings, lanes.spool, limit_name)
        try:
            response = (await self._reply(request, body, lanes)).response()
        except Refusal as refusal:
            response = Reply.refusing(refusal).response(Response if body.complete else EarlyResponse)
        except ClientLeft:
            # No one receives this. The status is nginx's for the same event, and shows in the log and the metrics.
            response = Response(status_code=499)
        finally:
            body.discard()
        if self._signature.has_report:
            response.raw_headers.append((b"vary", b"Accept"))
        return response

    async def _reply(self, request: Request, body: Body, lanes: Lanes) -> Reply:
        if request.scope.get("query_string"):
            _check_query(request)
        headers = request.headers
        # A number may have more leading zeros than int() takes.
        declared = int(headers.get("content-length", "").lstrip("0") or 0)
        if declared > QUICK_BYTES:
            body.hold(declared)
            lanes.heavy.check_room()
        job = Job(
            self.endpoint,
            await body.read(gzipped=headers.get("content-encoding", "").lower() in {"gzip", "x-gzip"}),
            headers.get("content-type", ""),
            preferred_type(",".join(headers.getlist("accept"))) if self._signature.has_report else JSON,
        )
        return await lanes.run(job, body.size, self._signature.takes_files, request.receive)


def _check_query(request: Request) -> None:
    """Any route's field counts: `?alpha=` is meant as an option even where the field has another name."""
    for key in request.query_params:
        if folded(re.split(r"[.[]", key)[0][:100]) in field_names():
            raise Refusal.at(pointer_to(key), "Is in the URL's query, which is not read; give options in the body")
