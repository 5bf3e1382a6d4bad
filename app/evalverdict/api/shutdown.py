"""On SIGTERM, readiness turns first, so that a load balancer stops sending before the port closes."""

import asyncio
import signal
import threading
from types import FrameType


class Shutdown:
    def __init__(self, delay: float) -> None:
        self._delay = delay
        self.begun = False

    def intercept(self) -> None:
        """Delays the server's own handler, which closes the port and then waits for the requests in flight."""
        stop_server = signal.getsignal(signal.SIGTERM)
        if threading.current_thread() is not threading.main_thread() or not callable(stop_server):
            return
        loop = asyncio.get_running_loop()

        def begin(number: int, _: FrameType | None) -> None:
            self.begun = True
            loop.call_soon_threadsafe(loop.call_later, self._delay, stop_server, number, None)

        signal.signal(signal.SIGTERM, begin)
