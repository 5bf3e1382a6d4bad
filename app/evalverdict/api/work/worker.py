"""One worker process. Threads would not do: parsing a large body holds the interpreter's lock."""

import asyncio
import gc
import importlib
import multiprocessing
import os
import signal
import threading
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

from evalverdict.api.replies import Reply
from evalverdict.api.work.caps import Caps, impose, resident_bytes
from evalverdict.api.work.jobs import Job, answer
from evalverdict.contract.limits import MIB, Limits

_WATCH_SECONDS = 0.01
_SMALL_BYTES = 256 * MIB


def _prepare() -> None:
    # A signal to the whole process group must leave the work in flight to finish.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(10)
    # A library's last words are no log line, and writing them to an unread pipe would block.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    # Rust can deadlock while it prints a backtrace without memory.
    os.environ["RUST_BACKTRACE"] = "0"
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # The first job should not wait for the routes to load.
    importlib.import_module("evalverdict.api.app")


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def answer_in_worker(job: Job, limits: Limits, seconds: float) -> Reply | None:
    """Collects garbage seldom during the job: walking a large batch again and again would double its time."""
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        return answer(job, limits, seconds)
    finally:
        gc.set_threshold(*usual)
        gc.collect(1)


def _answer_capped(job: Job, limits: Limits, seconds: float, caps: Caps) -> Reply | None:
    impose(caps)
    return answer_in_worker(job, limits, seconds)


class Worker:
    """It has an executor of its own, so that its death takes no other request with it."""

    def __init__(self, limits: Limits, caps: Caps) -> None:
        self._limits, self._caps = limits, caps
        self._start()

    def _start(self) -> None:
        self._executor = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare)
        others = set(multiprocessing.active_children())
        self.started = self._executor.submit(int)
        (self.process,) = set(multiprocessing.active_children()) - others

    def stop(self) -> None:
        # Work may still be running, if the server gave up waiting for it.
        self.process.kill()
        self._executor.shutdown()

    async def _replace(self) -> None:
        await asyncio.to_thread(self.stop)
        self._start()

    async def run(self, job: Job, seconds: float) -> Reply | None:
        if not self.process.is_alive():
            await self._replace()
        try:
            reply = await self._watched(self._executor.submit(_answer_capped, job, self._limits, seconds, self._caps))
        except BrokenExecutor:
            dead = self.process
            await self._replace()
            raise self._caps.cause_of_death(dead.exitcode) from None
        except MemoryError:
            await self._replace()
            raise self._caps.out_of_memory() from None
        # Memory that a large job leaves behind would count against the next.
        if resident_bytes(self.process.pid) > max(self._caps.memory / 3, _SMALL_BYTES):
            await self._replace()
        return reply

    async def _watched(self, running: Future[Reply | None]) -> Reply | None:
        answered = asyncio.wrap_future(running)
        try:
            while not answered.done():
                if resident_bytes(self.process.pid) > self._caps.memory:
                    raise MemoryError
                await asyncio.wait([answered], timeout=_WATCH_SECONDS)
            return answered.result()
        finally:
            answered.cancel()
