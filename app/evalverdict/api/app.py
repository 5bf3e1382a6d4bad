"""The service, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.routing import iter_route_contexts
from fastapi_swagger import patch_fastapi
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import RedirectResponse
from starlette.staticfiles import StaticFiles

from evalverdict.api.logs import LOG
from evalverdict.api.middleware.keys import RequireKey
from evalverdict.api.middleware.observation import Metrics, Observe
from evalverdict.api.openapi import shaped
from evalverdict.api.replies import Reply
from evalverdict.api.routes import (
    battles,
    comparisons,
    corrections,
    files,
    intervals,
    leaderboards,
    noise,
    page,
    plans,
    queues,
    races,
    series,
    service,
    significance,
    simulations,
    verdicts,
)
from evalverdict.api.shutdown import Shutdown
from evalverdict.api.work.lanes import Lanes
from evalverdict.contract.refusal import Refusal
from evalverdict.settings import Settings, load_settings
from evalverdict.version import __version__

# They are tried in this order, so the busiest comes first.
ROUTERS = [
    module.router
    for module in (
        verdicts,
        queues,
        comparisons,
        leaderboards,
        races,
        battles,
        series,
        files,
        intervals,
        significance,
        corrections,
        noise,
        plans,
        simulations,
        service,
        page,
    )
]
_DESCRIPTION = (
    "Tells whether a change to a model, a prompt or a training run is real. The service stores nothing, and the same "
    "request gives the same bytes. A difference is candidate minus baseline, and tests are two-sided. Weak evidence "
    "is a 200 with `warnings`; unusable input is a 4xx with a problem body."
)


class _Service(FastAPI):
    def openapi(self) -> dict[str, Any]:
        return shaped(super().openapi(), keys=bool(self.state.lanes.settings.api_keys))


def create_app(settings: Settings | None = None) -> FastAPI:
    """The service as an ASGI app. Without `settings`, they come from the environment."""
    settings = settings or load_settings()
    lanes, metrics, shutdown = Lanes(settings, __name__), Metrics(), Shutdown(settings.shutdown_delay_seconds)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        await lanes.start()
        shutdown.intercept()
        yield
        lanes.stop()
        LOG.flush()

    app = _Service(
        title="evalverdict",
        version=__version__,
        description=_DESCRIPTION,
        lifespan=lifespan,
        redirect_slashes=False,
        docs_url=None,
        redoc_url=None,
        swagger_ui_oauth2_redirect_url=None,
        separate_input_output_schemas=False,
        exception_handlers={HTTPException: _routing_problem, Refusal: _refused},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.lanes, app.state.metrics, app.state.shutdown = lanes, metrics, shutdown
    for router in ROUTERS:
        app.include_router(router)
    app.mount("/page", StaticFiles(directory=page.FOLDER))
    patch_fastapi(
        app, redirect_from_root_to_docs=False, swagger_ui_parameters={"tryItOutEnabled": True, "validatorUrl": None}
    )
    paths = {route.path for route in iter_route_contexts(app.routes) if route.path and route.methods}
    app.state.paths = paths
    if settings.api_keys:
        app.add_middleware(RequireKey, [key.get_secret_value() for key in settings.api_keys])
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "Content-Encoding", "X-Request-ID"],
            expose_headers=["Retry-After", "X-Request-ID"],
        )
    app.add_middleware(Observe, metrics, paths, settings.access_log)
    return app


async def _refused(_: Request, refusal: Refusal) -> Response:
    return Reply.refusing(refusal).response()


async def _routing_problem(request: Request, error: HTTPException) -> Response:
    path = request.scope["path"]
    if error.status_code == 404 and path.endswith("/") and path[:-1] in request.app.state.paths - {"/"}:
        # A relative address keeps the scheme, host and prefix that the client used, which a proxy may hide from us.
        query = request.scope["query_string"].decode("latin-1")
        return RedirectResponse(f"../{path.split('/')[-2]}{'?' * bool(query)}{query}")
    headers, refusal = error.headers or {}, Refusal("not_found", "There is no such route. /docs lists them all.")
    if error.status_code == 405:
        refusal = Refusal("method_not_allowed", f"This route takes {headers.get('Allow', 'GET')}.")
    response = await _refused(request, refusal)
    response.headers.update(headers)
    return response
