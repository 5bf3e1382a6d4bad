"""Two systems, right or wrong on the same items."""

from enum import StrEnum

from evalverdict.analyses.significance.shared import SignificanceResult, melding_seconds
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.fields import Count, PositiveCount, ScoreList
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import AtAlpha, Request, across_fields
from evalverdict.contract.results import Caveat, caveat
from evalverdict.designs.paired_table import PairedTable, paired_table, pass_unit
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

    @across_fields
    def _check_total(self) -> None:
        if self.n is not None and self.n < self.candidate_only + self.baseline_only:
            raise Refusal.at("/n", "Is less than the two counts together; it counts all items")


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

    @across_fields
    def _check_one_source(self) -> None:
        if self.counts is None and self.baseline is not None and self.candidate is not None:
            pass_unit(self.baseline, self.candidate)
        elif self.counts is None or self.baseline is not None or self.candidate is not None:
            raise Refusal.at("/counts", "Give either `counts`, or both `baseline` and `candidate`")

    def workload(self) -> Workload:
        scores = max((len(side) for side in (self.baseline, self.candidate) if side is not None), default=0)
        return Workload(melding_seconds((self.counts and self.counts.n) or scores), scores=scores)


class McNemarResult(SignificanceResult):
    """McNemar's test, with the interval that agrees with it."""

    counts: PairedTable
    """The table that was tested."""


def _table(request: McNemarRequest) -> tuple[PairedTable, float]:
    if request.counts is not None:
        return PairedTable(**dict(request.counts)), 1.0
    assert request.baseline is not None
    assert request.candidate is not None
    return paired_table(request.baseline, request.candidate), pass_unit(request.baseline, request.candidate)


@takes_fields
def mcnemar_test(request: McNemarRequest) -> McNemarResult:
    """Tests two systems that are right or wrong on the same items (McNemar 1947)."""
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
