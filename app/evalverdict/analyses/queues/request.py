"""What a caller posts to a queue: its rules, its hypotheses and its log."""

from typing import Annotated

from pydantic import Field

from evalverdict.analyses.verdicts.records import Run, curve_seconds
from evalverdict.contract.checks import repeats_in
from evalverdict.contract.fields import MAX_NAME_LENGTH, Count, Flag, Id, Name, PositiveCount, Probability, Seed, Size
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import AtAlpha, Request, across_fields
from evalverdict.contract.scale import Scale
from evalverdict.contract.text import listing
from evalverdict.decision.criteria import (
    CurveRules,
    Direction,
    GuardrailSpec,
    ImprovementMode,
    MetricSpec,
    Noise,
    check_guardrails,
)
from evalverdict.stats.group_sequential import MOST_RUNS

FUTILITY = 0.25
Slots = Annotated[PositiveCount, Field(le=10_000)]


class Job(Request):
    """A run to start. Its record in the log is these three fields and the run's `metrics`."""

    hypothesis_id: Id | None = None
    """The hypothesis to try; null for a run of the champion itself."""
    base: Id | None = None
    """The champion to try it on, by the last id that was adopted; null for the original."""
    seed: Seed
    """A seed that no other run has."""


class QueueRun(Run):
    """A run that has ended, with the fields of its job."""

    hypothesis_id: Id | None = None
    """The hypothesis that it tried; null for a run of the champion itself."""
    base: Id | None = None
    """The champion that it ran on; null for the original."""


class QueueOptions(CurveRules, AtAlpha):
    """A queue apart from its log."""

    metric: Name
    """The metric's key in each run's `metrics`."""
    direction: Direction
    """Which way is better."""
    hypotheses: Annotated[list[Id], Field(fail_fast=True)]
    """The ids, in the order to try them. The list may grow between calls."""
    scale: Scale = Scale.LINEAR
    """The scale to test on."""
    improvement_threshold: Size = 0.0
    """The smallest improvement that matters."""
    improvement_mode: ImprovementMode = ImprovementMode.ABSOLUTE
    """How an improvement is measured."""
    guardrails: Annotated[list[GuardrailSpec], Field(max_length=100, fail_fast=True, default_factory=list)]
    """Other metrics that must not get worse than the champion's, or than their `target`. Their noise is learnt too."""
    noise: Noise | None = None
    """What is known of the metric's noise before the log begins."""
    max_n: Annotated[PositiveCount, Field(le=MOST_RUNS)] = 10
    """The most good runs of one hypothesis on one champion."""
    futility: Probability | None = FUTILITY
    """Discards a hypothesis whose chance of adoption is under this. 0 turns that off."""
    max_failures: PositiveCount = 2
    """A hypothesis has failed once this many of its runs have."""
    cumulative: Flag = True
    """Whether changes stack on the champion. If false they are alternatives, whose runs outlive a new champion."""
    confirm_runs: Count = 0
    """The fresh runs that the last champion should have at the end. `total` needs 2."""
    slots: Slots = 1
    """How many jobs can run at once."""

    @across_fields
    def _check_ids(self) -> None:
        # As with seeds, 1 and "1" are one id.
        ids = list(map(str, self.hypotheses))
        if repeated := listing(repeats_in(ids)):
            raise Refusal.at("/hypotheses", f"Has {repeated} more than once; give each hypothesis an id of its own")
        if not all(0 < len(each) <= MAX_NAME_LENGTH for each in ids):
            raise Refusal.at("/hypotheses", f"An id should have from 1 to {MAX_NAME_LENGTH:,} characters")

    @across_fields
    def _check_guardrails(self) -> None:
        check_guardrails(self.guardrails, of_items=False)

    def specs(self) -> list[MetricSpec]:
        """The metric, and then its guardrails."""
        shared = {name: getattr(self, name) for name in MetricSpec.model_fields.keys() & QueueOptions.model_fields}
        return [MetricSpec(name=self.metric, significance_threshold=self.alpha, **shared), *self.guardrails]


class QueueRequest(QueueOptions):
    """A queue's hypotheses, and the log of all its runs so far."""

    runs: Annotated[list[QueueRun], Field(fail_fast=True, default_factory=list)]
    """The log, in the order in which the runs ended. Only ever append to it."""
    running: Annotated[list[Job], Field(fail_fast=True, default_factory=list)]
    """The jobs that were started and have not ended."""

    def workload(self) -> Workload:
        runs, hypotheses, metrics = len(self.runs), len(self.hypotheses), 1 + len(self.guardrails)
        seconds = boundary_seconds(self.max_n) + 3e-4 * runs * metrics + 1e-5 * (hypotheses + self.slots)
        seconds += curve_seconds(self.runs, self.specs())
        memory = 20_000 * min(runs, hypotheses) * metrics + 1000 * (hypotheses + runs) + 5000 * self.slots
        advice = "start a new queue from the champion, or use fewer guardrails"
        return Workload(seconds, advice, memory, scores=runs)


def boundary_seconds(max_n: int) -> float:
    """The time that it takes to spread the level over that many looks, which a process spends once."""
    return 3e-3 * max_n * (1 + max_n / 40)
