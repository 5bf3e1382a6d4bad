"""What a loop should do after a ruling, and how much data that will take."""

import math

from evalverdict.contract.fields import MAX_COUNT
from evalverdict.decision.evidence import Failure, Measurement
from evalverdict.decision.table import Ruling
from evalverdict.decision.verdict import Action, GuardrailStatus, GuardrailVerdict, NextStep, Outcome
from evalverdict.stats.numerics import at_least
from evalverdict.stats.sequential import size_to_settle

_OF_GUARDRAIL = {
    GuardrailStatus.HELD: Action.ADOPT,
    GuardrailStatus.BREACHED: Action.DISCARD,
    GuardrailStatus.UNKNOWN: Action.RUN_MORE,
}


def of_metric(ruling: Ruling, max_n: int | None) -> NextStep:
    hopeless = ruling.bounds is not None and not at_least(ruling.bounds[1], ruling.spec.improvement_threshold)
    if ruling.outcome is Outcome.IMPROVED:
        action = Action.ADOPT
    else:
        action = Action.DISCARD if ruling.outcome is Outcome.REGRESSED or hopeless else Action.RUN_MORE
    return _sized(ruling, action, max_n, sign=1)


def of_guardrail(ruling: Ruling, max_n: int | None) -> NextStep:
    """A guardrail is settled just as a verdict is, with harm in the place of gain."""
    return _sized(ruling, _OF_GUARDRAIL[ruling.guardrail_status], max_n, sign=-1)


def guarded(step: NextStep, guardrails: list[GuardrailVerdict]) -> tuple[NextStep, GuardrailVerdict | None]:
    """The step that the guardrails allow, and the guardrail that asks for it."""
    if not guardrails or step.action in {Action.DISCARD, Action.RERUN}:
        return step, None
    for action in (Action.DISCARD, Action.RERUN, Action.STOP, Action.RUN_MORE):
        if asking := [guardrail for guardrail in guardrails if guardrail.next_step.action is action]:
            steps = [step, *(guardrail.next_step for guardrail in asking)]
            needed = max(each.n_needed or 0 for each in steps) if action is Action.RUN_MORE else None
            return NextStep(action=action, n_needed=needed), asking[0]
    return step, None


def _sized(ruling: Ruling, action: Action, max_n: int | None, *, sign: int) -> NextStep:
    measured = ruling.evidence
    if isinstance(measured, Failure):
        return NextStep(action=Action.RERUN, n_needed=None)
    if action is not Action.RUN_MORE:
        return NextStep(action=action, n_needed=None)
    # Dropped items were paid for: without them a loop could wait forever to reach `max_n`.
    spent, limit = measured.n + measured.dropped, max_n or MAX_COUNT
    if spent >= limit:
        return NextStep(action=Action.STOP, n_needed=None)
    needed = math.ceil(_size(ruling, measured, sign, limit) * spent / measured.n)
    return NextStep(action=action, n_needed=min(max(needed, spent + 1), limit))


def _size(ruling: Ruling, measured: Measurement, sign: int, limit: int) -> int:
    test, improvement = measured.test, ruling.improvement
    # A correction acts as a stricter level for this hypothesis.
    alpha = ruling.alpha * (test.p_value / ruling.adjusted if test.p_value and ruling.adjusted else 1.0)
    if ruling.bounds is None:
        return test.size_to_bound(measured.n, alpha) or measured.fewest
    gain, bar = sign * improvement.value * improvement.unit, ruling.spec.improvement_threshold * improvement.unit
    return size_to_settle(test, measured.n, gain, bar, alpha, limit)
