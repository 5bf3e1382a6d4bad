"""Running the service under uvicorn."""

import contextlib
import os
import tempfile

import uvicorn

from evalverdict.api.logs import LOG_CONFIG
from evalverdict.api.protocol import Http
from evalverdict.settings import Settings


def serve(host: str, port: int, workers: int, settings: Settings) -> None:
    with contextlib.ExitStack() as stack:
        if workers > 1 and "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
            # Without a folder to share, each worker would report only its own counts.
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(
                tempfile.TemporaryDirectory(prefix="evalverdict-")
            )
        uvicorn.run(
            "evalverdict.api.app:create_app",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            http=Http,
            ws="none",
            log_config=LOG_CONFIG,
            access_log=False,
            server_header=False,
            proxy_headers=True,
            # Longer than a load balancer's usual 60 s, so that it never reuses a connection that is being closed.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=settings.shutdown_timeout_seconds,
            timeout_worker_healthcheck=60,
        )
