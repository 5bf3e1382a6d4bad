"""One worker process. Threads would not do: parsing a large body holds the interpreter's lock."""

import asyncio
import gc
import importlib
import multiprocessing
import os
import signal
import threading
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from multiprocessing.connection import Connection
from typing import IO, cast

from evalverdict.api.replies import Reply
from evalverdict.api.work import handover
from evalverdict.api.work.caps import Caps, impose, resident_bytes
from evalverdict.api.work.jobs import Deferred, Job, answer
from evalverdict.contract.limits import MIB, Limits

_WATCH_SECONDS = 0.01
_SMALL_BYTES = 256 * MIB


_bodies: Connection
"""In a worker: its end of the pipe that large bodies come through."""


def _prepare(bodies: Connection, routes: str, niceness: int) -> None:
    global _bodies
    _bodies = bodies
    # A signal to the whole process group must leave the work in flight to finish.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(niceness)
    # A library's last words are no log line, and writing them to an unread pipe would block.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    # Rust can deadlock while it prints a backtrace without memory.
    os.environ["RUST_BACKTRACE"] = "0"
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    importlib.import_module(routes)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def answer_in_worker(job: Job, limits: Limits, seconds: float) -> Reply | Deferred:
    """Collects garbage seldom during the job: walking a large batch again and again would double its time."""
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        return answer(job, limits, seconds)
    finally:
        gc.set_threshold(*usual)
        gc.collect(1)


def _answer_capped(job: Job, limits: Limits, seconds: float, caps: Caps, piped: bool) -> Reply | Deferred:
    impose(caps)
    if not piped:
        return answer_in_worker(job, limits, seconds)
    with handover.received(_bodies) as chunks:
        return answer_in_worker(job._replace(body=chunks), limits, seconds)


class Worker:
    """It has an executor of its own, so that its death takes no other request with it."""

    def __init__(self, limits: Limits, caps: Caps, routes: str = __name__, niceness: int = 0) -> None:
        self._limits, self._caps, self._preparation = limits, caps, (routes, niceness)
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        theirs, self._bodies = context.Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(1, context, _prepare, (theirs, *self._preparation))
        others = set(multiprocessing.active_children())
        self.started = self._executor.submit(int)
        (self.process,) = set(multiprocessing.active_children()) - others
        # Sending to a worker that has died then fails, where it would wait for ever.
        theirs.close()

    def stop(self) -> None:
        # Work may still be running, if the server gave up waiting for it.
        self.process.kill()
        self._executor.shutdown()

    async def _replace(self) -> None:
        await asyncio.to_thread(self.stop)
        self._start()

    async def run(self, job: Job, seconds: float) -> Reply | Deferred:
        if not self.process.is_alive():
            await self._replace()
        try:
            reply = await self._answered(job, seconds)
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

    async def _answered(self, job: Job, seconds: float) -> Reply | Deferred:
        piped = not isinstance(job.body, bytes)
        sent = job._replace(body=b"") if piped else job
        running = self._executor.submit(_answer_capped, sent, self._limits, seconds, self._caps, piped)
        if not piped:
            return await self._watched(running)
        sending = asyncio.create_task(asyncio.to_thread(handover.send, cast(IO[bytes], job.body), self._bodies))
        try:
            return await self._watched(running)
        finally:
            if not running.done():
                self.process.kill()
            await sending

    async def _watched(self, running: Future[Reply | Deferred]) -> Reply | Deferred:
        answered = asyncio.wrap_future(running)
        try:
            while not answered.done():
                if resident_bytes(self.process.pid) > self._caps.memory:
                    raise MemoryError
                await asyncio.wait([answered], timeout=_WATCH_SECONDS)
            return answered.result()
        finally:
            answered.cancel()
