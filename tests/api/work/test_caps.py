"""Work that an estimate lets through must still end in a refusal, and leave the worker fit for the next request."""

import asyncio
import math
import tempfile

import httpx
import numpy as np
import pytest

from evalverdict import Limits, MeanRequest, MeanResult, Refusal, Settings
from evalverdict.api.replies import JSON
from evalverdict.api.routes.files import compare_files
from evalverdict.api.routes.intervals import bootstrap_interval, mean_interval
from evalverdict.api.work.caps import Caps
from evalverdict.api.work.jobs import Job, answer
from evalverdict.api.work.worker import Worker

SMALL = Job(mean_interval, b'{"scores": [1, 0]}', JSON, JSON)
TOO_LARGE = ("too_large", "EVALVERDICT_WORKER_MEMORY_BYTES")


def form(table):
    request = httpx.Request("POST", "http://unused", files={"files": table})
    return Job(compare_files, request.read(), request.headers["content-type"], JSON)


def spin(request: MeanRequest) -> MeanResult:
    while True:
        math.factorial(10**7)


def hoard(request: MeanRequest) -> MeanResult:
    np.empty(10**11)


JOBS = {
    "NumPy": (lambda: Job(bootstrap_interval, b'{"scores": [1, 2, 4], "resamples": 900000000}', JSON, JSON), TOO_LARGE),
    "the JSON parser": (lambda: SMALL._replace(body=b'{"scores": [' + b"0.5," * 15_000_000 + b"1]}"), TOO_LARGE),
    "Pydantic": (
        lambda: SMALL._replace(body=b"{" + b",".join(b'"%d":0' % n for n in range(1_500_000)) + b"}"),
        TOO_LARGE,
    ),
    "Polars": (lambda: form(b"item,score\n" + b"".join(b"%080d,1\n" % n for n in range(999_999))), TOO_LARGE),
    "one huge array": (lambda: SMALL._replace(endpoint=hoard), TOO_LARGE),
    "a long computation": (lambda: SMALL._replace(endpoint=spin), ("too_much_work", "EVALVERDICT_WORKER_CPU_SECONDS")),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", JOBS)
def test_a_worker_past_its_cap_refuses_and_serves_again(name):
    make, (code, setting) = JOBS[name]
    lax = Limits(max_resamples=10**9, max_work_seconds=1e9, max_scores=10**8)

    async def scenario():
        worker = Worker(lax, Caps(memory=300_000_000, seconds=1 if code == "too_much_work" else 100))
        try:
            with pytest.raises(Refusal, match=setting) as raised:
                await worker.run(make(), math.inf)
            return raised.value.code, (await worker.run(SMALL, math.inf)).status
        finally:
            worker.stop()

    assert asyncio.run(scenario()) == (code, 200)


def test_the_caps_follow_a_raised_limit_unless_they_are_set():
    usual = Caps.of(Settings())
    assert Caps.of(Settings(max_work_seconds=300, max_scores=5)) == (10 * usual.memory, 10 * usual.seconds)
    assert Caps.of(Settings(max_work_seconds=300, worker_cpu_seconds=7, worker_memory_bytes=8)) == (8, 7)


def test_a_temporary_folder_that_is_gone_is_overloaded(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert answer(form(b"item,score\n1,1\n"), Limits()).status == 503


def test_a_full_temporary_folder_is_overloaded(monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: open("/dev/full", "r+b"))  # noqa: SIM115
    assert answer(form(b"item,score\n1,1\n"), Limits()).status == 503
