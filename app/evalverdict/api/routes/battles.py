"""Votes on pairs of answers."""

import evalverdict as ev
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
def rank_battles(request: ev.BattlesRequest, reports: Reports) -> ev.BattleRanking:
    ranking = ev.rank_battles(request)
    reports.offer(battles_report, ranking)
    return ranking
