import os

import pytest
from hypothesis import HealthCheck, settings

from benchmarks.service import running

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
# Tests talk to their own servers, never through a proxy.
os.environ["no_proxy"] = os.environ["NO_PROXY"] = ",".join(filter(None, ["127.0.0.1", os.environ.get("no_proxy")]))


@pytest.fixture(scope="session")
def service():
    with running() as started:
        yield started


@pytest.fixture(scope="session")
def client(service):
    with service.client() as opened:
        yield opened
