"""The changes in all of a request's series, which share one chance of a false alarm."""

from evalverdict.analyses.series.history import METHOD, History
from evalverdict.analyses.series.request import Series, SeriesRequest
from evalverdict.analyses.series.result import SeriesEntry, SeriesResult, SeriesStatus
from evalverdict.analyses.series.summary import overall_summary
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.results import Caveat
from evalverdict.decision.metric_names import asking_direction, plain_direction


@takes_fields
def find_changes(request: SeriesRequest) -> SeriesResult:
    """Finds where each series changed its level, and tells whether it is worse now than it has been."""
    histories = [_history(series, request, f"/series/{place}") for place, series in enumerate(request.series)]
    family_size = sum(history.can_be_tested for history in histories)
    entries = [history.entry(request.alpha, family_size) for history in histories]
    found = {entry.status for entry in entries}
    return SeriesResult(
        method=METHOD,
        warnings=_gathered(entries),
        status=next(status.value for status in SeriesStatus if status in found),
        summary=overall_summary(entries),
        series=entries,
    )


def _history(series: Series, request: SeriesRequest, pointer: str) -> History:
    direction = series.direction or plain_direction(series.name)
    if direction is None:
        raise asking_direction([series.name], pointer)
    return History(series, direction, series.labels or request.labels, pointer)


def _gathered(entries: list[SeriesEntry]) -> list[Caveat]:
    """One warning of each kind, in the words of the first series that has it."""
    by_code: dict[str, list[Caveat]] = {}
    for warning in (warning for entry in entries for warning in entry.warnings):
        by_code.setdefault(warning.code, []).append(warning)
    return [
        first.model_copy(
            update={"message": first.message + f" {len(others):,} more series are like it." * bool(others)}
        )
        for first, *others in by_code.values()
    ]
