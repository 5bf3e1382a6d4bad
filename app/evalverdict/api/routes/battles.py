"""Votes on pairs of answers."""

from evalverdict.analyses.battles import ranking
from evalverdict.analyses.battles.request import BattlesRequest
from evalverdict.api.openapi import example
from evalverdict.api.route import work_router
from evalverdict.api.routes.samples import digits
from evalverdict.api.work.signatures import Reports
from evalverdict.reports.content.battles import battles_report

router = work_router("battles")

_BATTLES = {
    "first": ["new", "old"] * 8,
    "second": ["old", "new"] * 8,
    "outcomes": [points / 2 for points in digits("2020202120022010")],
    "baseline_name": "old",
}


@router.post("", summary="Rate systems from votes on pairs of answers", openapi_extra=example(_BATTLES))
def rank_battles(request: BattlesRequest, reports: Reports) -> ranking.BattleRanking:
    result = ranking.rank_battles(request)
    reports.offer(battles_report, result)
    return result
