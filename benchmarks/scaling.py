"""Every route at a usual size and at ten times that: time, memory, and the cost that the work limit assumes."""

import math
import tracemalloc
from functools import partial

import httpx
import pydantic_core

from benchmarks.routes import ROUTES, signature
from benchmarks.timing import duration, encoded, heading, median_seconds, row
from benchmarks.workloads import requests_at
from evalverdict import parse
from evalverdict.api.replies import JSON
from evalverdict.api.route import WorkRoute
from evalverdict.api.work.jobs import Job
from evalverdict.api.work.worker import answer_in_worker
from evalverdict.contract.limits import Limits


def job_for(operation: WorkRoute, request: dict) -> Job:
    if not signature(operation).takes_files:
        return Job(operation.endpoint, encoded(request), JSON, JSON)
    options = {name: value for name, value in request.items() if name != "files"}
    form = httpx.Request("POST", "http://unused", data=options, files={"files": ("table.csv", request["files"])})
    return Job(operation.endpoint, form.read(), form.headers["content-type"], JSON)


def measure(job: Job) -> tuple[float, float]:
    """Seconds from bytes to bytes, and the peak of Python's and NumPy's allocations in MB."""
    run = partial(answer_in_worker, job, Limits(), math.inf)
    seconds = median_seconds(run, 7)
    tracemalloc.start()
    reply = run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    if reply.status != 200:
        raise RuntimeError(reply.body)
    return seconds, peak / 1e6


def main() -> None:
    sizes = requests_at(1), requests_at(10)
    heading("Scaling", "route", "usual", "10 times", "growth", "MB, usual", "MB, 10 times", "the work limit's estimate")
    for name, operation in ROUTES.items():
        jobs = [job_for(operation, requests[name]) for requests in sizes]
        (usual, usual_memory), (large, large_memory) = map(measure, jobs)
        estimate = (
            0
            if signature(operation).takes_files
            else parse(signature(operation).model, pydantic_core.from_json(jobs[1].body)).workload().seconds
        )
        memory = f"{usual_memory:.1f}", f"{large_memory:.1f}"
        row(
            f"`{operation.path}`",
            duration(usual),
            duration(large),
            f"{large / usual:.1f}x",
            *memory,
            duration(estimate) if estimate else "",
        )


if __name__ == "__main__":
    main()
