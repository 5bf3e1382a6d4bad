"""From a request's bytes to its reply. The same function runs on the event loop and in worker processes."""

import math
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pydantic_core

from evalverdict.analyses.leaderboards import LeaderboardRequest, rank_systems
from evalverdict.api.operations import OPERATIONS, Operation
from evalverdict.api.replies import JSON, MARKDOWN, Reply
from evalverdict.api.work.forms import read_form
from evalverdict.contract.limits import Limits
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import parse
from evalverdict.contract.results import Result
from evalverdict.readers.options import RunFileOptions, ScoreFileOptions
from evalverdict.reports.content.files import files_report
from evalverdict.reports.content.report import Report
from evalverdict.reports.content.verdicts import runs_report
from evalverdict.reports.writers.html import as_html
from evalverdict.reports.writers.markdown import as_markdown

_REPORT_SECONDS = 0.005


class Job(NamedTuple):
    operation_id: str
    body: bytes | Path
    content_type: str
    reply_type: str


def answer(job: Job, limits: Limits, seconds: float = math.inf) -> Reply | None:
    """None when the job is allowed, but would take longer than `seconds`."""
    operation = OPERATIONS[job.operation_id]
    try:
        if operation.analyse is None:
            return _answer_files(operation, job, limits)
        request = parse(operation.request, _json(job.body, limits))
        work = request.workload()
        limits.admit(work)
        if work.seconds + (job.reply_type != JSON) * _REPORT_SECONDS > seconds:
            return None
        result = (
            rank_systems(request, limits) if isinstance(request, LeaderboardRequest) else operation.analyse(request)
        )
        return _reply(result, job.reply_type, operation.report and partial(operation.report, result, request))
    except Refusal as refusal:
        return Reply.refusing(refusal)
    except MemoryError:
        return Reply.refusing(Refusal("too_large", "There is not enough memory for this request. Send less at once."))


def _json(body: bytes | Path, limits: Limits) -> Any:
    data = (body if isinstance(body, bytes) else body.read_bytes()).removeprefix(b"\xef\xbb\xbf")
    limits.admit_json(data)
    try:
        return pydantic_core.from_json(data, cache_strings="keys")
    except ValueError as error:
        raise Refusal("malformed_json", f"The body is not JSON: {error}. Send one JSON object, in UTF-8.") from None


def _answer_files(operation: Operation, job: Job, limits: Limits) -> Reply:
    # These load Polars, which only a worker that is given files needs.
    from evalverdict.readers.run_files import judge_files
    from evalverdict.readers.score_files import compare_files

    with tempfile.TemporaryDirectory(dir=job.body.parent if isinstance(job.body, Path) else None) as folder:
        sources, fields = read_form(job.body, job.content_type, Path(folder))
        if operation.request is ScoreFileOptions:
            result = compare_files(sources, ScoreFileOptions.from_text(fields), limits)
            return _reply(result, job.reply_type, lambda: files_report(result))
        judged = judge_files(sources, RunFileOptions.from_text(fields), limits)
        return _reply(judged.verdict, job.reply_type, lambda: runs_report(*judged))


def _reply(result: Result, media_type: str, report: Callable[[], Report] | None) -> Reply:
    if media_type == JSON or report is None:
        return Reply(200, JSON, result.__pydantic_serializer__.to_json(result))
    return Reply(200, media_type, (as_markdown if media_type == MARKDOWN else as_html)(report()).encode())
