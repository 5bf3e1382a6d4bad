"""Where a request runs: on the event loop, in the quick worker, or in the pool of heavy ones."""

import asyncio
import math

from starlette.types import Receive

from evalverdict.api.replies import Reply
from evalverdict.api.work.bodies import Spool
from evalverdict.api.work.caps import Caps
from evalverdict.api.work.jobs import Job, answer
from evalverdict.api.work.pool import Pool
from evalverdict.contract.limits import MIB
from evalverdict.settings import Settings

_INLINE_BYTES, _INLINE_SECONDS = 64 * 1024, 0.003
QUICK_BYTES, _QUICK_SECONDS = MIB, 0.25
_LARGE_BYTES = 8 * MIB


class Lanes:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.limits, self.spool = settings, settings.limits(), Spool(settings.max_spool_bytes)
        caps = Caps.of(settings)
        self.quick = Pool(1, max(settings.queue_size, 16), self.limits, caps)
        self.heavy = Pool(settings.pool_size, settings.queue_size, self.limits, caps)

    async def start(self) -> None:
        await asyncio.gather(self.quick.start(), self.heavy.start())

    def stop(self) -> None:
        self.quick.stop()
        self.heavy.stop()

    async def run(self, job: Job, size: int, takes_files: bool, receive: Receive) -> Reply:
        """Each lane passes on what would take it too long. What a file will cost is not known until it is read."""
        reply = None
        if size <= _INLINE_BYTES and not takes_files:
            reply = answer(job, self.limits, _INLINE_SECONDS)
        if reply is None and size <= QUICK_BYTES and not takes_files:
            reply = await self.quick.run(job, _QUICK_SECONDS, receive)
        reply = reply or await self.heavy.run(job, math.inf, receive, large=size > _LARGE_BYTES)
        assert reply is not None
        return reply
