"""What a verdict on a suite takes."""

from enum import StrEnum
from typing import Annotated, ClassVar

from pydantic import Field

from evalverdict.analyses.corrections import Correction
from evalverdict.analyses.verdicts.records import Run
from evalverdict.analyses.verdicts.runs import VerdictRequest
from evalverdict.contract.fields import Id, Number
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal, pointer_to
from evalverdict.contract.requests import Request, across_fields
from evalverdict.contract.text import quoted
from evalverdict.decision.criteria import Direction
from evalverdict.designs.traits import Trait


class Aggregate(StrEnum):
    """`interquartile_mean` is the mean of the middle half, which a few extreme tasks cannot move."""

    MEAN = "mean"
    INTERQUARTILE_MEAN = "interquartile_mean"


class Reference(Request):
    """Two scores that set a task's scale, such as a random player's and a person's."""

    low: Number
    """The score that becomes 0."""
    high: Number
    """The score that becomes 1."""

    @across_fields
    def _check_apart(self) -> None:
        if self.low == self.high:
            raise Refusal.at("/high", "Is the same as `low`; give two different scores")


class SuiteRun(Run):
    """One run on one task. Other fields are ignored."""

    task: Id | None = None
    """The game, benchmark or data set. Only a run that failed may lack it."""

    def place(self) -> str:
        return "" if self.task is None else f" on {quoted(self.task)}"


class SuiteRules(Request):
    aggregate: Aggregate = Aggregate.MEAN
    """How the tasks make one figure. Each task weighs alike."""
    references: dict[str, Reference] | None = None
    """For each task by its name, the scores to map to 0 and 1. The verdict's figures are then on that scale."""
    correction: Correction = Correction.HOLM
    """The correction for judging each task."""


class SuiteRequest(SuiteRules, VerdictRequest):
    """Runs with and without a change, on several tasks."""

    is_suite: ClassVar[bool] = True

    baseline: Annotated[list[SuiteRun], Field(fail_fast=True, default_factory=list)]  # type: ignore[assignment]
    """Runs without the change: at least one, unless the metric and every guardrail have a `target`."""
    candidate: Annotated[list[SuiteRun], Field(min_length=1, fail_fast=True)]  # type: ignore[assignment]
    """Runs with it."""

    @across_fields
    def _check_direction(self) -> None:
        if (turned := self.reversed_tasks()) and self.metric_spec.direction is Direction.LOWER_IS_BETTER:
            message = (
                "Has `high` under `low`, which turns the scores round, and lower_is_better would turn them back; "
                "swap the two, or use higher_is_better"
            )
            raise Refusal.at(pointer_to("references", turned[0]), message)

    @property
    def unit(self) -> Trait:
        return Trait.RUNS if self.paired else Trait.SUITE

    def reversed_tasks(self) -> list[str]:
        return [task for task, reference in (self.references or {}).items() if reference.high < reference.low]

    def workload(self) -> Workload:
        plain, tasks = super().workload(), len({run.task for run in self.candidate})
        return plain._replace(
            seconds=4 * plain.seconds + 1e-3 * tasks + 5e-5 * plain.scores * (1 + len(self.guardrails)) / tasks,
            advice="use fewer tasks or guardrails, or a shorter `hypothesis_id`",
            memory=plain.memory + tasks * (10_000 + plain.memory / (1 + len(self.guardrails))),
        )
