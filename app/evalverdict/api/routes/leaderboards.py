"""Many systems at once."""

import evalverdict as ev
from evalverdict.api.openapi import example
from evalverdict.api.route import work_router
from evalverdict.api.routes.samples import NEW, OLD, digits
from evalverdict.api.work.signatures import Reports, ServiceLimits
from evalverdict.reports.content.leaderboards import leaderboard_report

router = work_router("leaderboards")


@router.post(
    "",
    summary="Rank many systems, with the ranks that the data support",
    openapi_extra=example({"systems": [OLD, NEW, {"name": "no prompt", "scores": digits("000100000001")}]}),
)
def rank_systems(request: ev.LeaderboardRequest, limits: ServiceLimits, reports: Reports) -> ev.Leaderboard:
    leaderboard = ev.rank_systems(request, limits)
    reports.offer(leaderboard_report, leaderboard)
    return leaderboard
