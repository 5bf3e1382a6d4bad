"""A next step in words."""

from evalverdict.contract.text import percent, short
from evalverdict.decision.criteria import Goal
from evalverdict.decision.next_step import ONE_LOOK
from evalverdict.decision.verdict import Action, GuardrailVerdict, NextStep, Outcome


def advice_on(step: NextStep, goal: Goal, guardrail: GuardrailVerdict | None, *, could_be_sequential: bool) -> str:
    """`guardrail` is the one that asks for the step, if one does."""
    if step.action is Action.RUN_MORE:
        action = f"run more{'' if step.side == 'both' else f' of the {step.side}'}, about {step.n_needed:,} in all"
    else:
        cause = guardrail.next_step.cause if guardrail else step.cause
        action = step.action + ", at max_n" * (
            step.action is Action.STOP and step.n_needed is None and cause != ONE_LOOK
        )
    words = next_in_words(action, _why(step, goal, guardrail))
    if step.action is not Action.STOP or step.n_needed is None:
        return words
    words += f" A fresh test would take about {step.n_needed:,}."
    if could_be_sequential:
        return f"{words} With max_n, and sequential left on, you can add data as you go."
    return f"{words} This design has no test that lets you add data as you go, with or without max_n."


def next_in_words(action: str, why: str | None) -> str:
    return f"Next: {action} ({why})." if why else f"Next: {action}."


def _why(step: NextStep, goal: Goal, guardrail: GuardrailVerdict | None) -> str | None:
    if guardrail is not None:
        state = "failed" if guardrail.verdict is Outcome.FAILED else f"is {guardrail.status}"
        return f"guardrail {short(guardrail.metric)} {state}"
    if step.cause == ONE_LOOK:
        return "this test has had its one look"
    if step.cause == "single_run":
        return "one run is not enough to adopt"
    if step.cause == "futility" and step.chance is not None:
        return f"its chance of adoption at max_n is {percent(step.chance, 2) if step.chance >= 1e-3 else 'under 0.1%'}"
    return "any harm is within the threshold" if goal is Goal.NO_WORSE and step.action is Action.ADOPT else None
