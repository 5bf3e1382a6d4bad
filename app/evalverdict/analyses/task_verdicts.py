"""A verdict for each task of a suite, of items or of runs, with the tasks as one family."""

from typing import TypeVar

from evalverdict.analyses.corrections import Correction, adjust
from evalverdict.contract.results import caveat
from evalverdict.contract.text import counted, listing
from evalverdict.decision.criteria import Goal, VerdictRules
from evalverdict.decision.evidence import Case
from evalverdict.decision.overruling import discard_for_task
from evalverdict.decision.ruling import rule_on
from evalverdict.decision.verdict import Outcome, TaskVerdict, Verdict

AnyRules = TypeVar("AnyRules", bound=VerdictRules)


def task_rules(rules: AnyRules) -> AnyRules:
    """The guardrails and the budget are the whole suite's."""
    return rules.model_copy(
        update={"guardrails": [], "max_n": None, "futility": None, "sequential": rules.wants_sequential}
    )


def task_verdicts(cases: list[Case], correction: Correction) -> list[TaskVerdict]:
    adjusted = zip(cases, adjust([case.p_value for case in cases], correction).tolist(), strict=True)
    return [
        TaskVerdict.model_validate(vars(rule_on(case, p_value)) | {"name": case.task}) for case, p_value in adjusted
    ]


def add_tasks(verdict: Verdict, tasks: list[TaskVerdict], goal: Goal) -> None:
    """An average can hide a loss, so the verdict names those that regressed. Under `no_worse` one is too many."""
    verdict.tasks = tasks
    if not (names := [task.name for task in tasks if task.verdict is Outcome.REGRESSED]):
        return
    message = f"The candidate regressed on {len(names):,} of {counted(len(tasks), 'task')}: {listing(names)}."
    verdict.warnings.insert(0, caveat("task_regressed", f"{message} The verdict is about the average."))
    verdict.summary += f" The candidate regressed on {listing(names)}."
    if goal is Goal.NO_WORSE:
        discard_for_task(verdict, min(names))
