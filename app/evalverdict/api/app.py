"""The service, put together."""

import functools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi_swagger import patch_fastapi
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from evalverdict.api.endpoints import Endpoint, Shortcut
from evalverdict.api.middleware.keys import RequireKey
from evalverdict.api.middleware.observation import Metrics, Observe
from evalverdict.api.openapi import build_openapi
from evalverdict.api.operations import OPERATIONS
from evalverdict.api.replies import JSON, Reply
from evalverdict.api.shutdown import Shutdown
from evalverdict.api.work.lanes import Lanes
from evalverdict.contract.refusal import Refusal
from evalverdict.settings import Settings, load_settings

_PAGE = Path(__file__).with_name("page")
_PAGE_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; base-uri 'none'"
_OK = b'{"status":"ok"}'


def create_app(settings: Settings | None = None) -> FastAPI:
    settings = settings or load_settings()
    lanes, metrics, shutdown = Lanes(settings), Metrics(), Shutdown(settings.shutdown_delay_seconds)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        await lanes.start()
        shutdown.intercept()
        yield
        lanes.stop()

    endpoints = {each.path: Endpoint(each, lanes) for each in OPERATIONS.values()}
    app = FastAPI(
        title="evalverdict",
        routes=[Route(path, endpoint, methods=["POST"]) for path, endpoint in endpoints.items()],
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        swagger_ui_oauth2_redirect_url=None,
        exception_handlers={HTTPException: _routing_problem},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.openapi = functools.cache(lambda: build_openapi(keys=bool(settings.api_keys)))  # type: ignore[method-assign]

    async def health(_: Request) -> Response:
        return Response(_OK, media_type=JSON)

    async def readiness(request: Request) -> Response:
        if shutdown.begun:
            return _problem(
                Refusal("overloaded", "The service is shutting down. Try another replica."), {"Retry-After": "1"}
            )
        return await health(request)

    async def exposition(_: Request) -> Response:
        return Response(metrics.exposition(), media_type=CONTENT_TYPE_LATEST)

    async def page(_: Request) -> Response:
        return FileResponse(_PAGE / "index.html", headers={"Content-Security-Policy": _PAGE_POLICY})

    for path, endpoint in (("/healthz", health), ("/readyz", readiness), ("/metrics", exposition), ("/", page)):
        app.add_route(path, endpoint, methods=["GET"])
    app.mount("/page", StaticFiles(directory=_PAGE))
    patch_fastapi(
        app, redirect_from_root_to_docs=False, swagger_ui_parameters={"tryItOutEnabled": True, "validatorUrl": None}
    )
    app.add_middleware(Shortcut, endpoints)
    if settings.api_keys:
        app.add_middleware(RequireKey, [key.get_secret_value() for key in settings.api_keys])
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "X-Request-ID"],
            expose_headers=["Retry-After", "X-Request-ID"],
        )
    app.add_middleware(
        Observe, metrics, {route.path for route in app.routes if isinstance(route, Route)}, settings.access_log
    )
    return app


def _problem(refusal: Refusal, headers: dict[str, str]) -> Response:
    reply = Reply.refusing(refusal)
    return Response(reply.body, reply.status, headers, reply.media_type)


async def _routing_problem(_: Request, error: HTTPException) -> Response:
    headers = dict(error.headers or {})
    if error.status_code == 405:
        return _problem(Refusal("method_not_allowed", f"This route takes {headers.get('Allow', 'GET')}."), headers)
    return _problem(Refusal("not_found", "There is no such route. /docs lists them all."), headers)
