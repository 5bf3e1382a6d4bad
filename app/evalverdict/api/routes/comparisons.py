"""Verdicts from scores on items."""

from evalverdict.analyses.comparisons.comparison import Comparison, compare
from evalverdict.analyses.comparisons.request import ComparisonRequest
from evalverdict.api.openapi import example
from evalverdict.api.route import work_router
from evalverdict.api.routes.samples import NEW, OLD
from evalverdict.api.work.signatures import Reports
from evalverdict.reports.content.comparisons import comparison_report

router = work_router("comparisons")


@router.post(
    "",
    summary="Judge a change from two systems' scores on items",
    openapi_extra=example({"baseline": OLD, "candidate": NEW}),
)
def compare_systems(request: ComparisonRequest, reports: Reports) -> Comparison:
    comparison = compare(request)
    reports.offer(comparison_report, comparison)
    return comparison
