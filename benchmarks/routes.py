"""The routes under /v1 with their examples, by operation id, for benchmarks and tests."""

from evalverdict.api.app import ROUTERS
from evalverdict.api.route import WorkRoute
from evalverdict.api.work.signatures import Signature, signature_of

ROUTES = {route.name: route for router in ROUTERS for route in router.routes if isinstance(route, WorkRoute)}
EXAMPLES = {
    name: next(iter(route.openapi_extra["requestBody"]["content"].values()))["example"]
    for name, route in ROUTES.items()
}


def signature(route: WorkRoute) -> Signature:
    return signature_of(route.endpoint)
