"""Worker processes with a bounded queue."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial

from evalverdict.api.replies import Reply
from evalverdict.api.work.bodies import ClientLeft
from evalverdict.api.work.caps import Caps
from evalverdict.api.work.jobs import Deferred, Job
from evalverdict.api.work.turns import Turns
from evalverdict.api.work.worker import Worker
from evalverdict.contract.limits import Limits
from evalverdict.contract.refusal import Refusal


class Pool:
    def __init__(
        self, size: int, queue_size: int, limits: Limits, caps: Caps, routes: str = __name__, niceness: int = 0
    ) -> None:
        self._size, self._capacity = size, size + queue_size
        self._new_worker = partial(Worker, limits, caps, routes, niceness)
        self._turns, self._large = Turns(size), asyncio.Lock()
        self._idle: list[Worker] = []
        self.held = 0

    async def start(self) -> None:
        self._idle += [self._new_worker() for _ in range(self._size - len(self._idle))]
        await asyncio.gather(*(asyncio.wrap_future(worker.started) for worker in self._idle))

    def stop(self) -> None:
        while self._idle:
            self._idle.pop().stop()

    def check_room(self) -> None:
        if self.held >= self._capacity:
            raise Refusal("overloaded", "The queue of heavy work is full. Try again after Retry-After seconds.")

    async def run(
        self, job: Job, seconds: float, left: Callable[[], Awaitable[object]], *, cost: float = 0, large: bool = False
    ) -> Reply | Deferred:
        """`left` returns once the client has gone. Large jobs run one at a time, which bounds their memory."""
        self.check_room()
        self.held += 1
        try:
            async with contextlib.AsyncExitStack() as held:
                await self._wait_for_turn(held, left, cost, large)
                return await self._on_worker(job, seconds)
        finally:
            self.held -= 1

    async def _wait_for_turn(
        self, held: contextlib.AsyncExitStack, left: Callable[[], Awaitable[object]], cost: float, large: bool
    ) -> None:
        async def take() -> None:
            if large:
                await held.enter_async_context(self._large)
            await held.enter_async_context(self._turns.taken(cost))

        if self._turns.free and not large:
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

    async def _on_worker(self, job: Job, seconds: float) -> Reply | Deferred:
        worker = self._idle.pop() if self._idle else self._new_worker()
        try:
            return await worker.run(job, seconds)
        finally:
            self._idle.append(worker)
