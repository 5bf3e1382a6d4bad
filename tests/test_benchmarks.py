import math

import pytest

from benchmarks.routes import ROUTES
from benchmarks.scaling import job_for
from benchmarks.workloads import requests_at
from evalverdict.api.work.worker import answer_in_worker
from evalverdict.contract.limits import Limits

REQUESTS = requests_at(1)


@pytest.mark.parametrize("name", ROUTES)
def test_every_route_answers_the_request_that_times_it(name):
    reply = answer_in_worker(job_for(ROUTES[name], REQUESTS[name]), Limits(), math.inf)
    assert reply.status == 200, reply.body
