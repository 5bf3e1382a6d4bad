"""Probes and metrics. They do no work, so they are ordinary routes."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST

from evalverdict.api.openapi import Schema, problems
from evalverdict.api.replies import JSON
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.results import Record

router = APIRouter(tags=["service"], generate_unique_id_function=lambda route: route.name)
_HEALTHY: dict[int | str, Schema] = {
    200: {"description": "All is well.", "content": {JSON: {"example": {"status": "ok"}}}}
}


class Health(Record):
    """A probe's answer."""

    status: str
    """`ok`."""


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz", summary="The service is alive", responses=_HEALTHY)
async def health() -> Health:
    return Health(status="ok")


@router.head("/readyz", include_in_schema=False)
@router.get(
    "/readyz", summary="The service takes requests, and is not shutting down", responses=_HEALTHY | problems(503)
)
async def readiness(request: Request) -> Health:
    if request.app.state.shutdown.begun:
        raise Refusal("overloaded", "The service is shutting down. Try another replica.")
    return Health(status="ok")


@router.head("/metrics", include_in_schema=False)
@router.get("/metrics", summary="Counters for Prometheus", response_class=PlainTextResponse, responses=problems(401))
async def metrics(request: Request) -> Response:
    return Response(request.app.state.metrics.exposition(), media_type=CONTENT_TYPE_LATEST)
