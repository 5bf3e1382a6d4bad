"""Optional bearer keys."""

import hmac

from starlette.types import ASGIApp, Receive, Scope, Send

from evalverdict.api.replies import Reply
from evalverdict.api.work.bodies import EarlyResponse
from evalverdict.contract.refusal import Refusal

_MISSING = "No key was sent. Send one of the service's keys as `Authorization: Bearer KEY`."
_WRONG = "The key that was sent is not one of this service's. Check it, or ask whoever runs the service for one."


class RequireKey:
    """Probes, the page and the docs stay open: they hold no one's data and do no work."""

    def __init__(self, app: ASGIApp, keys: list[str]) -> None:
        self._app, self._keys = app, [key.encode() for key in keys]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and ("/v1/" in scope["path"] or scope["path"].endswith("/metrics")):
            scheme, _, given = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
            matches = [hmac.compare_digest(given.strip(), key) for key in self._keys]
            if scheme.lower() != b"bearer" or not any(matches):
                refusal = Refusal("unauthorized", _WRONG if scheme.lower() == b"bearer" and given.strip() else _MISSING)
                return await Reply.refusing(refusal).response(EarlyResponse)(scope, receive, send)
        return await self._app(scope, receive, send)
