"""Many systems at once."""

from evalverdict.analyses.leaderboards import leaderboard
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
def rank_systems(
    request: leaderboard.LeaderboardRequest, limits: ServiceLimits, reports: Reports
) -> leaderboard.Leaderboard:
    result = leaderboard.rank_systems(request, limits)
    reports.offer(leaderboard_report, result)
    return result
