"""A request id, a log line and Prometheus metrics for every request."""

import functools
import itertools
import os
import re
import secrets
import time
from collections.abc import Collection
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest, multiprocess
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evalverdict.api.logs import LOG, fault_fields
from evalverdict.api.replies import Reply
from evalverdict.contract.refusal import Refusal

_USABLE_ID = re.compile(rb"[\w.:/=+-]{1,128}")
_METHODS = {"GET", "HEAD", "POST", "OPTIONS"}
_BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 30, 120)


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._requests = Counter(
            "evalverdict_requests", "Requests answered.", ["route", "method", "status"], registry=self._registry
        )
        self._seconds = Histogram(
            "evalverdict_request_duration_seconds",
            "Time to answer.",
            ["route"],
            registry=self._registry,
            buckets=_BUCKETS,
        )
        self._series = functools.cache(self._find_series)

    def _find_series(self, route: str, method: str, status: int) -> tuple[Any, Any]:
        return self._requests.labels(route, method, status), self._seconds.labels(route)

    def record(self, route: str, method: str, status: int, seconds: float) -> None:
        counter, histogram = self._series(route, method, status)
        counter.inc()
        histogram.observe(seconds)

    def exposition(self) -> bytes:
        if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
            return generate_latest(self._registry)
        every_worker = CollectorRegistry()
        multiprocess.MultiProcessCollector(every_worker)  # type: ignore[no-untyped-call]
        return generate_latest(every_worker)


class Observe:
    def __init__(self, app: ASGIApp, metrics: Metrics, routes: Collection[str], access_log: bool) -> None:
        self._app, self._metrics, self._routes, self._access_log = app, metrics, routes, access_log
        self._prefix, self._count = secrets.token_hex(8).encode(), itertools.count(1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0
        request_id = dict(scope["headers"]).get(b"x-request-id")
        if request_id is None or not _USABLE_ID.fullmatch(request_id):
            request_id = b"%s-%x" % (self._prefix, next(self._count))

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *message["headers"],
                    (b"x-request-id", request_id),
                    (b"x-content-type-options", b"nosniff"),
                ]
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        except Exception as error:
            LOG.write(level="error", request_id=request_id, **fault_fields(error))
            if not status:
                refusal = Refusal(
                    "internal_error", "This is a fault in evalverdict. Please report it with the X-Request-ID."
                )
                await Reply.refusing(refusal).response()(scope, receive, send_with_id)
        seconds = time.perf_counter() - started
        # Callers choose the path and the method, so only known ones become labels.
        route = scope["path"] if scope["path"] in self._routes else "other"
        method = scope["method"] if scope["method"] in _METHODS else "other"
        self._metrics.record(route, method, status, seconds)
        if self._access_log:
            LOG.write(
                level="info",
                request_id=request_id,
                method=method,
                route=route,
                status=status,
                ms=int(100_000 * seconds) / 100,
            )
        return None
