"""Verdicts from runs."""

from evalverdict.analyses.verdicts import batch
from evalverdict.analyses.verdicts.runs import VerdictRequest, judge
from evalverdict.analyses.verdicts.suites import suite
from evalverdict.analyses.verdicts.suites.request import SuiteRequest
from evalverdict.api.openapi import example
from evalverdict.api.route import work_router
from evalverdict.api.routes.samples import HYPOTHESIS, SUITE
from evalverdict.api.work.signatures import Reports
from evalverdict.decision.verdict import Verdict
from evalverdict.reports.content.runs import runs_report

router = work_router("verdicts")


@router.post("", summary="Judge a change from runs with and without it", openapi_extra=example(HYPOTHESIS))
def judge_runs(request: VerdictRequest, reports: Reports) -> Verdict:
    verdict = judge(request)
    reports.offer(runs_report, verdict, request)
    return verdict


@router.post("/suite", summary="Judge a change from runs on several tasks", openapi_extra=example(SUITE))
def judge_suite(request: SuiteRequest, reports: Reports) -> Verdict:
    verdict = suite.judge_suite(request)
    reports.offer(runs_report, verdict, request)
    return verdict


@router.post(
    "/batch",
    summary="Judge many hypotheses as one family",
    openapi_extra=example({"hypotheses": [HYPOTHESIS], "correction": "holm"}),
)
def judge_batch(request: batch.VerdictBatchRequest) -> batch.VerdictBatch:
    return batch.judge_batch(request)
