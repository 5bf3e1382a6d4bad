"""An answer as bytes, and which kind of them a caller wants."""

from typing import NamedTuple

from starlette.types import Send

from evalverdict.contract.refusal import Refusal

JSON, PROBLEM, MARKDOWN, HTML = "application/json", "application/problem+json", "text/markdown", "text/html"
_EXTRA_HEADERS = {401: [(b"www-authenticate", b"Bearer")], 503: [(b"retry-after", b"1")]}


class Reply(NamedTuple):
    status: int
    media_type: str
    body: bytes

    @classmethod
    def refusing(cls, refusal: Refusal) -> "Reply":
        problem = refusal.problem()
        return cls(problem.status, PROBLEM, problem.model_dump_json().encode())

    async def send(self, send: Send, *, hold_open: bool = False) -> None:
        kind = f"{self.media_type}; charset=utf-8" if self.media_type.startswith("text/") else self.media_type
        headers = [
            (b"content-type", kind.encode()),
            (b"content-length", b"%d" % len(self.body)),
            *_EXTRA_HEADERS.get(self.status, ()),
        ]
        await send({"type": "http.response.start", "status": self.status, "headers": headers})
        await send({"type": "http.response.body", "body": self.body, "more_body": hold_open})


def preferred_type(accept: str) -> str:
    """JSON, unless a report is named and outranks it."""
    accept = accept.lower()
    if "text/" not in accept:
        return JSON
    weights = {}
    for entry in accept.replace(" ", "").split(","):
        kind, *parameters = entry.split(";")
        try:
            weights[kind] = next((float(each[2:]) for each in parameters if each.startswith("q=")), 1.0)
        except ValueError:
            continue
    ranked = [kind for kind in weights if kind in {JSON, MARKDOWN, HTML} and weights[kind] > 0]
    return max(ranked, key=weights.__getitem__, default=JSON)
