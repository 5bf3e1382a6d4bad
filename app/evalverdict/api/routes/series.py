"""Where nightly metrics changed."""

from evalverdict.analyses.series import changes
from evalverdict.analyses.series.request import SeriesRequest
from evalverdict.analyses.series.result import SeriesResult
from evalverdict.api.openapi import example
from evalverdict.api.route import work_router
from evalverdict.api.routes.samples import NIGHTS
from evalverdict.api.work.signatures import Reports
from evalverdict.reports.content.series import series_report

router = work_router("series")


@router.post("", summary="Find where nightly metrics changed", openapi_extra=example(NIGHTS))
def find_changes(request: SeriesRequest, reports: Reports) -> SeriesResult:
    found = changes.find_changes(request)
    reports.offer(series_report, found)
    return found
