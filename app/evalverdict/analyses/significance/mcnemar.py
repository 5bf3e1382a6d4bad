"""Two systems, right or wrong on the same items."""

from enum import StrEnum

from evalverdict.analyses.significance.shared import SignificanceResult, melding_seconds
from evalverdict.contract.fields import Count, PositiveCount, ScoreList
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import AtAlpha, Request
from evalverdict.contract.results import Caveat, caveat
from evalverdict.scores.paired_table import PairedTable, checked_table
from evalverdict.stats.mcnemar import ExactMcNemar, ScoreMcNemar, exact_p_value, score_p_value
from evalverdict.stats.numerics import at_most


class McNemarMethod(StrEnum):
    """`exact` never errs more often than alpha; `score` is the chi-square test, with Tango's interval."""

    EXACT = "exact"
    SCORE = "score"


class DiscordantCounts(Request):
    """The items on which two systems disagree."""

    candidate_only: Count
    """Items that only the candidate got right."""
    baseline_only: Count
    """Items that only the baseline got right."""
    n: PositiveCount | None = None
    """All items. Without it there is a p-value, but no difference or interval."""


class McNemarRequest(AtAlpha):
    """Either two lists of 0/1 scores, or their counts."""

    baseline: ScoreList | None = None
    """The baseline's 0/1 scores."""
    candidate: ScoreList | None = None
    """The candidate's, on the same items in the same order."""
    counts: DiscordantCounts | None = None
    """The disagreements, instead of the two lists."""
    method: McNemarMethod = McNemarMethod.EXACT
    """Which test to run."""

    def workload(self) -> Workload:
        scores = max((len(side) for side in (self.baseline, self.candidate) if side is not None), default=0)
        return Workload(melding_seconds((self.counts and self.counts.n) or scores), scores=scores)


class McNemarResult(SignificanceResult):
    """McNemar's test, with the interval that agrees with it."""

    counts: PairedTable
    """The table that was tested."""


def _table(request: McNemarRequest) -> tuple[PairedTable, float]:
    counts = request.counts
    if counts is None and request.baseline is not None and request.candidate is not None:
        return checked_table(request.baseline, request.candidate)
    if counts is None or request.baseline is not None or request.candidate is not None:
        raise Refusal.at("/counts", "Give either `counts`, or both `baseline` and `candidate`")
    if counts.n is not None and counts.n < counts.candidate_only + counts.baseline_only:
        raise Refusal.at("/counts/n", "Is less than the two counts together; it counts all items")
    return PairedTable(candidate_only=counts.candidate_only, baseline_only=counts.baseline_only, n=counts.n), 1.0


def mcnemar_test(request: McNemarRequest) -> McNemarResult:
    table, unit = _table(request)
    wins, losses, exact = table.candidate_only, table.baseline_only, request.method is McNemarMethod.EXACT
    warnings: list[Caveat] = []
    if not exact and wins + losses < 10:
        message = "With under 10 discordant pairs the chi-square test is only approximate. Use `exact`."
        warnings.append(caveat("small_sample", message))
    if table.n is not None:
        test = (ExactMcNemar if exact else ScoreMcNemar)(wins, losses, table.n, unit)
        return McNemarResult.of(test, request.alpha, method=request.method, warnings=warnings, counts=table)
    p_value = float(exact_p_value(wins, losses)) if exact else score_p_value(wins, losses)
    return McNemarResult(
        method=request.method,
        warnings=[*warnings, caveat("no_total", "The difference and its interval need all items: give `counts.n`.")],
        counts=table,
        difference=None,
        interval=None,
        p_value=p_value,
        significant=at_most(p_value, request.alpha),
    )
