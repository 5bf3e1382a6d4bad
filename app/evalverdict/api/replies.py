"""An answer as bytes, and which kind of them a caller wants."""

from typing import NamedTuple

import mimeparse
from starlette.responses import Response

from evalverdict.contract.refusal import Refusal

JSON, PROBLEM, MARKDOWN, HTML = "application/json", "application/problem+json", "text/markdown", "text/html"
_EXTRA_HEADERS = {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": "1"}}


class Reply(NamedTuple):
    """Unlike a Response, it can come back from a worker process."""

    status: int
    media_type: str
    body: bytes

    @classmethod
    def refusing(cls, refusal: Refusal) -> "Reply":
        problem = refusal.problem()
        return cls(problem.status, PROBLEM, problem.model_dump_json().encode())

    def response(self, kind: type[Response] = Response) -> Response:
        return kind(self.body, self.status, _EXTRA_HEADERS.get(self.status), self.media_type)


def preferred_type(accept: str) -> str:
    """JSON, unless a report outranks it. A header that cannot be read asks for nothing."""
    accept = accept.lower()
    if "text/" not in accept:
        return JSON
    # mimeparse breaks a tie for the last type offered, which should be the first that the caller named.
    offered = sorted((HTML, MARKDOWN, JSON), key=lambda kind: (kind in accept, -accept.find(kind)))
    try:
        # It would also take a weight that is no number for 1.
        for entry in filter(str.strip, accept.split(",")):
            float(mimeparse.parse_mime_type(entry)[2].get("q", 1))
        return mimeparse.best_match(offered, accept) or JSON
    except ValueError:
        return JSON
