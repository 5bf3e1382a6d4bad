"""Starting a server on a free loopback port, for benchmarks and tests."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import httpx

SERVE = (sys.executable, "-m", "evalverdict", "serve")


@dataclass
class Service:
    port: int
    process: subprocess.Popen[bytes]
    log: Path

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def client(self) -> httpx.Client:
        return httpx.Client(base_url=self.url, timeout=300, trust_env=False)

    def pids(self) -> list[int]:
        """The server and its workers, which share a process group. Linux only, as is `memory`."""
        found = []
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(ProcessLookupError):
                if os.getpgid(int(entry.name)) == self.process.pid:
                    found.append(int(entry.name))
        return found

    def memory(self, field: str = "Pss") -> dict[int, float]:
        """Megabytes by process. Pss splits shared pages among their users; VmHWM is each one's peak."""
        sizes = {}
        for pid in self.pids():
            with contextlib.suppress(OSError):
                lines = Path(f"/proc/{pid}/{'smaps_rollup' if field == 'Pss' else 'status'}").read_text().splitlines()
                sizes[pid] = sum(int(line.split()[1]) for line in lines if line.startswith(f"{field}:")) * 1024 / 1e6
        return sizes


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextlib.contextmanager
def running(
    command: Sequence[str] = SERVE, *, port: int | None = None, cwd: Path | None = None, **settings: object
) -> Iterator[Service]:
    """Appends `--port` to the command unless `port` says where it will listen."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("EVALVERDICT_")}
    for name, value in ({"shutdown_delay_seconds": 0} | settings).items():
        environment[f"EVALVERDICT_{name.upper()}"] = str(value)
    if port is None:
        port = free_port()
        command = [*command, "--port", str(port)]
    with tempfile.NamedTemporaryFile(suffix=".log") as log:
        process = subprocess.Popen(command, cwd=cwd, env=environment, stdout=log, stderr=log, start_new_session=True)
        try:
            service = Service(port, process, Path(log.name))
            _wait_until_up(service)
            yield service
        finally:
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(20)
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _wait_until_up(service: Service) -> None:
    deadline = time.monotonic() + 180
    with service.client() as client:
        while service.process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(httpx.TransportError):
                if client.get("/healthz").status_code == 200:
                    return
            time.sleep(0.1)
    raise RuntimeError(f"The server did not start:\n{service.log.read_text()}")
