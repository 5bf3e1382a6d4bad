"""What a loop should do after a ruling, and how much data that will take."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from evalverdict.contract.fields import MAX_COUNT
from evalverdict.contract.results import Caveat, caveat
from evalverdict.decision.criteria import Goal, LoopRules
from evalverdict.decision.evidence import Failure, Measurement
from evalverdict.decision.table import Ruling
from evalverdict.decision.verdict import Action, GuardrailStatus, GuardrailVerdict, NextStep, Outcome
from evalverdict.stats.forecast import Forecast
from evalverdict.stats.numerics import Bounds, at_least

ONE_LOOK = "one_look"
_BY_CAUTION = Action.DISCARD, Action.RERUN, Action.STOP, Action.RUN_MORE, Action.ADOPT


class Step(NamedTuple):
    """A next step before its size is known."""

    action: Action
    cause: str
    chance: float | None = None


def of_metric(ruling: Ruling, rules: LoopRules) -> Step:
    """What the judged metric alone asks for."""
    step, measured = _settled(ruling, rules.goal), ruling.evidence
    if isinstance(measured, Failure):
        return step
    if ruling.outcome is Outcome.IMPROVED and _needs_a_second_run(measured):
        step = Step(Action.RUN_MORE, "single_run")
    step = _within_budget(step, ruling, rules.goal, rules.max_n)
    may_give_up = step.cause == "interval" and at_least(_spent(measured), measured.patience * (rules.max_n or 0))
    if rules.futility and may_give_up and step.chance is not None and step.chance < rules.futility:
        return Step(Action.DISCARD, "futility", step.chance)
    return step


def of_guardrail(ruling: Ruling, max_n: int | None) -> Step:
    """A guardrail is a metric whose goal is to be no worse. A forecast about it never discards a hypothesis."""
    return _within_budget(_settled(ruling, Goal.NO_WORSE), ruling, Goal.NO_WORSE, max_n)


def allowed(own: Action, of_guardrails: Iterable[Action]) -> Action:
    """The most cautious of the metric's own action and those of its guardrails."""
    return own if own is Action.RERUN else min([own, *of_guardrails], key=_BY_CAUTION.index)


def guarded(
    own_step: Step, ruling: Ruling, rules: LoopRules, guardrails: list[GuardrailVerdict]
) -> tuple[NextStep, GuardrailVerdict | None]:
    """The step that the guardrails allow, and the guardrail that asks for it."""
    own, measured = sized(own_step, ruling, rules.goal, rules.max_n, rules.futility), ruling.evidence
    if not guardrails or isinstance(measured, Failure) or own.action is Action.DISCARD:
        return own, None
    action = allowed(own.action, (guardrail.next_step.action for guardrail in guardrails))
    asking = [guardrail for guardrail in guardrails if guardrail.next_step.action is action]
    if not asking or action is Action.ADOPT:
        return own, None
    step = NextStep(action=action, n_needed=None, cause=own.cause if action is own.action else "guardrail")
    steps = [each.next_step for each in asking] + [own] * (action is own.action)
    if sizes := [each.n_needed for each in steps if each.n_needed]:
        # Against a target, `n` may be above what a guardrail counts, and `n_needed` must still pass it.
        step.n_needed = min(max(*sizes, _spent(measured) + 1), rules.max_n or MAX_COUNT)
    if action is Action.RUN_MORE:
        sides = {each.side for each in steps}
        step.chance, step.side = own.chance, sides.pop() if len(sides) == 1 else "both"
    return step, asking[0]


def max_n_caveats(measured: Measurement, alpha: float, rules: LoopRules) -> list[Caveat]:
    """Whether the loop is bound to end without an answer, whatever its data."""
    if rules.max_n is None:
        return []
    if not measured.test.could_be_significant(max(_kept(measured, rules.max_n) / measured.n, 1.0), alpha):
        fix = "Raise `max_n`. For runs, giving the metric's `noise` helps too."
        return [caveat("cannot_settle", f"No result at `max_n` could be significant at {alpha:.3g}. {fix}")]
    if rules.max_n == 1 and _needs_a_second_run(measured):
        return [caveat("cannot_settle", "A sequential loop adopts no gain on one run. Raise `max_n`.")]
    return []


def _needs_a_second_run(measured: Measurement) -> bool:
    # One run may be a fluke that the noise of other runs knows nothing of, and a second costs little.
    return measured.sequential and measured.single_run and not measured.test.exact


def _settled(ruling: Ruling, goal: Goal) -> Step:
    if isinstance(ruling.evidence, Failure):
        return Step(Action.RERUN, "verdict")
    if ruling.outcome is Outcome.REGRESSED:
        return Step(Action.DISCARD, "verdict")
    if goal is Goal.NO_WORSE:
        return Step(Action.ADOPT if ruling.guardrail_status is GuardrailStatus.HELD else Action.RUN_MORE, "interval")
    if ruling.outcome is Outcome.IMPROVED:
        return Step(Action.ADOPT, "verdict")
    hopeless = not at_least(ruling.improvement.range[1], ruling.threshold)
    return Step(Action.DISCARD if hopeless or ruling.evidence.test.exact else Action.RUN_MORE, "interval")


def _within_budget(step: Step, ruling: Ruling, goal: Goal, max_n: int | None) -> Step:
    """An open question stops at `max_n`, or once its test has had the one look that it can afford."""
    measured = ruling.evidence
    if step.action is not Action.RUN_MORE or isinstance(measured, Failure):
        return step
    if _spent(measured) >= (max_n or MAX_COUNT):
        return Step(Action.STOP, "max_n")
    test = measured.test
    if test.p_value is None:
        return step
    if not measured.sequential:
        return Step(Action.STOP, ONE_LOOK)
    # While every value is the same, the runs say nothing of how far the next may move the estimate.
    if max_n is None or (test.constant and not test.difference):
        return step
    return step._replace(chance=_forecast(ruling, measured, goal).chance(_kept(measured, max_n)))


def sized(step: Step, ruling: Ruling, goal: Goal, max_n: int | None, futility: float | None = None) -> NextStep:
    """A step with the amount of data that it needs."""
    measured, found = ruling.evidence, NextStep(action=step.action, n_needed=None, chance=step.chance, cause=step.cause)
    if isinstance(measured, Failure) or (step.action is not Action.RUN_MORE and step.cause != ONE_LOOK):
        return found
    if step.cause == ONE_LOOK and not measured.grows:
        return found
    spent, limit, forecast = _spent(measured), max_n or MAX_COUNT, _forecast(ruling, measured, goal)
    most = math.ceil(_kept(measured, limit))
    if step.cause == "single_run":
        size = 2
    elif ruling.improvement.difference_bounds is None:
        size = measured.test.size_to_bound(measured.n, forecast.alpha) or measured.fewest
    elif step.cause == ONE_LOOK:
        size = forecast.size_of_fresh_test(most)
    else:
        size = forecast.size_to_settle(most, futility, measured.patience)
    found.n_needed = needed = min(max(math.ceil(size * spent / measured.n), spent + 1), limit)
    if step.action is Action.RUN_MORE:
        baseline, candidate = measured.sides or (0, 0)
        found.side = "candidate" if baseline >= needed else "baseline" if candidate >= needed else "both"
    return found


def _spent(measured: Measurement) -> int:
    # Dropped items were paid for: without them a loop could wait forever to reach `max_n`.
    return measured.n + measured.dropped


def _kept(measured: Measurement, total: int) -> float:
    """What is left of `total` if items go on being dropped at the same rate."""
    return total * measured.n / _spent(measured)


def _forecast(ruling: Ruling, measured: Measurement, goal: Goal) -> Forecast:
    test, improvement, no_worse = measured.test, ruling.improvement, goal is Goal.NO_WORSE
    bar = ruling.threshold * improvement.unit
    widening = improvement.widening(-ruling.threshold if no_worse else ruling.threshold)

    def stays_open(half_width: float) -> Bounds:
        # A verdict takes an estimate that reaches both the threshold and the half-width.
        verdict, reach = max(bar, half_width), widening * half_width
        return (-verdict, reach - bar) if no_worse else (bar - reach, verdict)

    # A correction acts as a stricter level for this hypothesis.
    alpha = ruling.alpha * (test.p_value / ruling.adjusted if test.p_value and ruling.adjusted else 1.0)
    alpha = min(alpha, ruling.harm_alpha) if no_worse else alpha
    return Forecast(test, measured.n, improvement.value * improvement.unit, stays_open, alpha)
