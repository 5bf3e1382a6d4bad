import asyncio
import math
import os

import pytest

from evalverdict.api.replies import JSON, Reply
from evalverdict.api.routes.intervals import mean_interval
from evalverdict.api.work.bodies import ClientLeft
from evalverdict.api.work.caps import Caps
from evalverdict.api.work.jobs import Job
from evalverdict.api.work.pool import Pool
from evalverdict.contract.limits import Limits
from evalverdict.contract.refusal import Refusal

CAPS = Caps(memory=300_000_000, seconds=2)
SMALL = Job(mean_interval, b'{"scores": [1, 0]}', JSON, JSON)


async def stays():
    await asyncio.Event().wait()


@pytest.fixture
def pipe(tmp_path):
    """A body that holds its worker until the test writes it."""
    os.mkfifo(tmp_path / "body")
    return tmp_path / "body"


def test_the_queue_is_bounded_and_skips_work_whose_client_left(pipe, tmp_path):
    async def scenario():
        pool, gone = Pool(1, 2, Limits(), CAPS), asyncio.Event()
        working = asyncio.create_task(pool.run(SMALL._replace(body=pipe), math.inf, stays))
        # Starting this job would raise FileNotFoundError.
        abandoned = asyncio.create_task(pool.run(SMALL._replace(body=tmp_path / "absent"), math.inf, gone.wait))
        waiting = asyncio.create_task(pool.run(SMALL, math.inf, stays))
        await asyncio.sleep(0)
        with pytest.raises(Refusal, match="queue") as refused:
            await pool.run(SMALL, math.inf, stays)
        gone.set()
        with pytest.raises(ClientLeft):
            await abandoned
        await asyncio.to_thread(pipe.write_bytes, SMALL.body)
        replies = await asyncio.gather(working, waiting)
        pool.stop()
        return [reply.status for reply in (Reply.refusing(refused.value), *replies)], pool.held

    assert asyncio.run(scenario()) == ([503, 200, 200], 0)


def test_a_killed_worker_costs_one_request_and_is_replaced(pipe):
    async def scenario():
        pool = Pool(1, 1, Limits(), CAPS)
        await pool.start()
        pid = pool._idle[0].process.pid
        working = asyncio.create_task(pool.run(SMALL._replace(body=pipe), math.inf, stays))
        await asyncio.sleep(0)
        os.kill(pid, 9)
        with pytest.raises(Refusal, match="killed"):
            await working
        reply = await pool.run(SMALL, math.inf, stays)
        pool.stop()
        return reply.status

    assert asyncio.run(scenario()) == 200
