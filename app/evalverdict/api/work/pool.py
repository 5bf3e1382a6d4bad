"""Worker processes with a bounded queue. Threads would not do: parsing a large body holds the interpreter's lock."""

import asyncio
import contextlib
import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

from evalverdict.api.replies import Reply
from evalverdict.api.work.bodies import ClientLeft
from evalverdict.api.work.jobs import Job, answer
from evalverdict.contract.limits import Limits
from evalverdict.contract.refusal import Refusal


def _prepare_worker() -> None:
    # A signal to the whole process group must leave the work in flight to finish.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(10)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def answer_in_worker(job: Job, limits: Limits, seconds: float) -> Reply | None:
    """Collects garbage seldom during the job: walking a large batch again and again would double its time."""
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        return answer(job, limits, seconds)
    finally:
        gc.set_threshold(*usual)
        gc.collect(1)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


class _Worker:
    """One process with an executor of its own, so that its crash takes no other request with it."""

    def __init__(self) -> None:
        self.executor = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare_worker)
        self.started = self.executor.submit(int)


class Pool:
    def __init__(self, size: int, queue_size: int, limits: Limits) -> None:
        self._size, self._capacity, self._limits = size, size + queue_size, limits
        self._slots, self._large = asyncio.Semaphore(size), asyncio.Lock()
        self._idle: list[_Worker] = []
        self.held = 0

    async def start(self) -> None:
        self._idle += [_Worker() for _ in range(self._size - len(self._idle))]
        await asyncio.gather(*(asyncio.wrap_future(worker.started) for worker in self._idle))

    def stop(self) -> None:
        while self._idle:
            self._idle.pop().executor.shutdown()

    def check_room(self) -> None:
        if self.held >= self._capacity:
            raise Refusal("overloaded", "The queue of heavy work is full. Try again after Retry-After seconds.")

    async def run(
        self, job: Job, seconds: float, left: Callable[[], Awaitable[object]], *, large: bool = False
    ) -> Reply | None:
        """`left` returns once the client has gone. Large jobs run one at a time, which bounds their memory."""
        self.check_room()
        self.held += 1
        try:
            async with contextlib.AsyncExitStack() as held:
                await self._wait_for_turn(held, left, large)
                return await self._on_worker(job, seconds)
        finally:
            self.held -= 1

    async def _wait_for_turn(
        self, held: contextlib.AsyncExitStack, left: Callable[[], Awaitable[object]], large: bool
    ) -> None:
        async def take() -> None:
            if large:
                await held.enter_async_context(self._large)
            await held.enter_async_context(self._slots)

        if not self._slots.locked() and not large:
            return await take()
        turn, leaving = asyncio.create_task(take()), asyncio.ensure_future(left())
        try:
            done, _ = await asyncio.wait((turn, leaving), return_when=asyncio.FIRST_COMPLETED)
        finally:
            turn.cancel()
            leaving.cancel()
            await asyncio.wait((turn, leaving))
        if leaving in done:
            raise ClientLeft
        return None

    async def _on_worker(self, job: Job, seconds: float) -> Reply | None:
        worker = self._idle.pop() if self._idle else _Worker()
        try:
            try:
                running = worker.executor.submit(answer_in_worker, job, self._limits, seconds)
            except BrokenExecutor:
                worker = _Worker()
                running = worker.executor.submit(answer_in_worker, job, self._limits, seconds)
            return await asyncio.wrap_future(running)
        except BrokenExecutor:
            worker = _Worker()
            raise Refusal(
                "overloaded", "The worker was killed, perhaps for lack of memory. Try again, or send less."
            ) from None
        finally:
            self._idle.append(worker)
