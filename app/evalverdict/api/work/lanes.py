"""Where a request runs: on the event loop, in the quick worker, or in the pool of heavy ones."""

import asyncio
import math

from starlette.types import Receive

from evalverdict.api.replies import Reply
from evalverdict.api.work.bodies import Spool
from evalverdict.api.work.caps import Caps
from evalverdict.api.work.jobs import Deferred, Job, answer
from evalverdict.api.work.pool import Pool
from evalverdict.contract.limits import MIB
from evalverdict.settings import Settings

_INLINE_BYTES, _INLINE_SECONDS = 64 * 1024, 0.003
QUICK_BYTES, _QUICK_FILE_BYTES = MIB, MIB // 4
_SMALL_SECONDS, _QUICK_SECONDS = 0.05, 0.25
_LARGE_BYTES = 8 * MIB
_SECONDS_A_BYTE = 1e-7


class Lanes:
    def __init__(self, settings: Settings, routes: str = __name__) -> None:
        """`routes` names the module that workers load as they start, so that no job waits for it."""
        self.settings, self.limits, self.spool = settings, settings.limits(), Spool(settings.max_spool_bytes)
        caps = Caps.of(settings)
        self.quick = Pool(1, max(settings.queue_size, 16), self.limits, caps, routes)
        self.heavy = Pool(settings.pool_size, settings.queue_size, self.limits, caps, routes, niceness=10)
        self._middling = 0

    async def start(self) -> None:
        await asyncio.gather(self.quick.start(), self.heavy.start())

    def stop(self) -> None:
        self.quick.stop()
        self.heavy.stop()

    async def run(self, job: Job, size: int, takes_files: bool, receive: Receive) -> Reply:
        """Each lane passes on what would take it too long, with its estimate of the time."""
        found: Reply | Deferred = Deferred(0.0)
        if size <= _INLINE_BYTES and not takes_files:
            found = answer(job, self.limits, _INLINE_SECONDS)
        is_small = size <= (_QUICK_FILE_BYTES if takes_files else QUICK_BYTES)
        if isinstance(found, Deferred) and is_small and found.seconds <= _SMALL_SECONDS:
            found = await self.quick.run(job, _SMALL_SECONDS, receive, cost=size * _SECONDS_A_BYTE)
        if isinstance(found, Deferred) and is_small and found.seconds <= _QUICK_SECONDS:
            return await self._run_middling(job, size, found, receive)
        return await self._finish(job, size, found, receive)

    async def _run_middling(self, job: Job, size: int, deferred: Deferred, receive: Receive) -> Reply:
        """A lone job of this size need not wait for heavy ones. Many of them would hold up the small ones."""
        found: Reply | Deferred = deferred
        self._middling += 1
        try:
            if self._middling == 1:
                found = await self.quick.run(job, _QUICK_SECONDS, receive, cost=deferred.seconds)
            return await self._finish(job, size, found, receive)
        finally:
            self._middling -= 1

    async def _finish(self, job: Job, size: int, found: Reply | Deferred, receive: Receive) -> Reply:
        if isinstance(found, Deferred):
            cost = found.seconds + size * _SECONDS_A_BYTE
            found = await self.heavy.run(job, math.inf, receive, cost=cost, large=size > _LARGE_BYTES)
        assert isinstance(found, Reply)
        return found
