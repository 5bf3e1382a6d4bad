"""The best of many systems, from a part of their scores."""

from evalverdict.analyses.races import state
from evalverdict.analyses.races.request import RaceRequest
from evalverdict.api.openapi import example
from evalverdict.api.route import work_router
from evalverdict.api.routes.samples import RACE
from evalverdict.api.work.signatures import Reports
from evalverdict.reports.content.races import race_report

router = work_router("races")


@router.post(
    "", summary="Find the best of many systems, and get the scores to pay for next", openapi_extra=example(RACE)
)
def advance_race(request: RaceRequest, reports: Reports) -> state.RaceState:
    found = state.advance_race(request)
    reports.offer(race_report, found)
    return found
