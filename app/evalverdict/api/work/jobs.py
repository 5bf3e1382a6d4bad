"""From a request's bytes to its reply. The same function runs on the event loop and in worker processes."""

import math
import tempfile
from pathlib import Path
from typing import Any, NamedTuple, cast

import pydantic_core

from evalverdict.api.replies import JSON, MARKDOWN, Reply
from evalverdict.api.work.bodies import no_room
from evalverdict.api.work.forms import read_form
from evalverdict.api.work.signatures import Endpoint, Reporter, signature_of
from evalverdict.contract.limits import Limits
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import Request, parse
from evalverdict.readers.options import TableOptions
from evalverdict.readers.source import NO_ROOM
from evalverdict.reports.writers.html import as_html
from evalverdict.reports.writers.markdown import as_markdown

_REPORT_SECONDS = 0.005


class Job(NamedTuple):
    endpoint: Endpoint
    body: bytes | Path
    content_type: str
    reply_type: str


def answer(job: Job, limits: Limits, seconds: float = math.inf) -> Reply | None:
    """None when the job is allowed, but would take longer than `seconds`."""
    signature = signature_of(job.endpoint)
    try:
        if signature.takes_files:
            return _answer_form(job, cast(type[TableOptions], signature.model), limits)
        request = _admitted(job, signature.model, limits, seconds - (job.reply_type != JSON) * _REPORT_SECONDS)
        return None if request is None else _reply(job, request, limits)
    except Refusal as refusal:
        return Reply.refusing(refusal)


def _admitted(job: Job, model: type[Request], limits: Limits, seconds: float) -> Request | None:
    data = _json(job.body, limits)
    if (parsing := model.parsing_workload(data)).seconds:
        limits.admit(parsing)
        if parsing.seconds > max(seconds, 0):
            return None
    request = parse(model, data)
    work = request.workload()
    limits.admit(work)
    return request if work.seconds <= seconds else None


def _json(body: bytes | Path, limits: Limits) -> Any:
    data = (body if isinstance(body, bytes) else body.read_bytes()).removeprefix(b"\xef\xbb\xbf")
    limits.admit_json(data)
    try:
        return pydantic_core.from_json(data, cache_strings="keys")
    except ValueError as error:
        fix = "Send one JSON object in UTF-8, plain or with `Content-Encoding: gzip`"
        raise Refusal("malformed_json", f"The body is not JSON: {error}. {fix}.") from None


def _answer_form(job: Job, model: type[TableOptions], limits: Limits) -> Reply:
    try:
        scratch = tempfile.TemporaryDirectory(dir=job.body.parent if isinstance(job.body, Path) else None)
    except OSError:
        raise no_room() from None
    try:
        with scratch as folder:
            sources, fields = read_form(job.body, job.content_type, Path(folder))
            return _reply(job, model.from_text(fields, files=sources), limits)
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise no_room() from None


def _reply(job: Job, request: Request, limits: Limits) -> Reply:
    signature, reporter = signature_of(job.endpoint), Reporter()
    by_type = {signature.model: request, Limits: limits, Reporter: reporter}
    result = job.endpoint(**{name: by_type[kind] for name, kind in signature.parameters.items()})
    if job.reply_type == JSON or reporter.make is None:
        return Reply(200, JSON, result.__pydantic_serializer__.to_json(result))
    return Reply(
        200, job.reply_type, (as_markdown if job.reply_type == MARKDOWN else as_html)(reporter.make()).encode()
    )
