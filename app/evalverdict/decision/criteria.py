"""What a caller asks of a verdict: the metric, its thresholds, and the rules of the loop it runs in."""

import json
from enum import StrEnum
from typing import Annotated

from pydantic import Field

from evalverdict.contract.fields import (
    NOT_NULLABLE,
    Alpha,
    Count,
    Flag,
    Folds,
    Id,
    Name,
    Number,
    PositiveCount,
    Probability,
    Size,
)
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import Request, across_fields
from evalverdict.contract.scale import Scale
from evalverdict.contract.statistics import StatisticRules
from evalverdict.stats.corrections import lond_level


class Direction(StrEnum):
    """Higher is better for accuracy or reward; lower for loss, latency or cost."""

    HIGHER_IS_BETTER = "higher_is_better"
    LOWER_IS_BETTER = "lower_is_better"

    @property
    def sign(self) -> int:
        return 1 if self is Direction.HIGHER_IS_BETTER else -1


class ImprovementMode(StrEnum):
    """`relative` divides the difference by the size of the baseline's mean; `absolute` leaves it as it is."""

    RELATIVE = "relative"
    ABSOLUTE = "absolute"


class Goal(StrEnum):
    """`improve` adopts a gain. `no_worse` adopts whatever is shown to do no more harm than the threshold."""

    IMPROVE = "improve"
    NO_WORSE = "no_worse"


class Noise(Request):
    """How much a metric varies from run to run, as known from earlier runs. /v1/noise measures it."""

    standard_deviation: Size
    """The SD of one run, on the scale that is tested. 0 marks an exact metric, such as a count of parameters."""
    degrees_of_freedom: PositiveCount = 20
    """How well it is known: it weighs as much as this many runs."""


class MetricRules(Request):
    direction: Direction
    """Which way is better."""
    scale: Scale = Scale.LINEAR
    """The scale to test on."""
    improvement_threshold: Size = 0.02
    """The smallest improvement that matters."""
    significance_threshold: Alpha = 0.05
    """The two-sided significance level."""
    improvement_mode: ImprovementMode | None = None
    """How an improvement is measured. If not given, `relative` on the linear scale and `absolute` on the log scale."""
    noise: Noise | None = None
    """For runs: what is already known of their noise, so that a single run can be judged. Unpaired, it pools."""
    target: Number | None = None
    """For runs: a fixed value, in the metric's own unit, that takes the baseline's place."""

    @across_fields
    def _check_target(self) -> None:
        if self.target is not None and self.target <= 0 and self.scale is Scale.LOG:
            raise Refusal.at("/target", "The log scale needs a positive target; give it in the metric's own unit")


class Reduction(StrEnum):
    """Which point of a curve counts: the `last`, the `best` by the metric's direction, or the `mean` of all."""

    LAST = "last"
    BEST = "best"
    MEAN = "mean"


class CurveRules(Request):
    reduce: Reduction = Reduction.LAST
    """For runs whose metric is a list: how that curve becomes one number."""
    window: PositiveCount = 1
    """For curves: how many neighbouring points to average first. `last` with 10 is the mean of the last ten."""
    at_step: Number | None = None
    """For curves: the last of the run's `steps` that counts. Without `steps`, they are the positions from 0."""

    @property
    def asks_for_curves(self) -> bool:
        return self.reduce is not Reduction.LAST or self.window > 1 or self.at_step is not None

    @property
    def curve_in_words(self) -> str:
        points = f"{self.window:,} points"
        taken = {
            Reduction.LAST: "last point" if self.window == 1 else f"mean of the last {points}",
            Reduction.BEST: "best point" if self.window == 1 else f"best mean over {points}",
            Reduction.MEAN: "mean" if self.window == 1 else f"mean of the means over {points}",
        }[self.reduce]
        return f"{taken} of each curve" + ("" if self.at_step is None else f" up to step {self.at_step:,.12g}")


class MetricSpec(CurveRules, MetricRules):
    """A metric, and what counts as an improvement in it."""

    name: Name
    """The metric's key in `metrics`."""

    @property
    def mode(self) -> ImprovementMode:
        return self.improvement_mode or (
            ImprovementMode.ABSOLUTE if self.scale is Scale.LOG else ImprovementMode.RELATIVE
        )


class GuardrailSpec(StatisticRules, MetricSpec):
    """A metric that must not get worse, such as latency or cost."""

    improvement_threshold: Size
    """The harm that is tolerated."""


def check_guardrails(guardrails: list[GuardrailSpec], *, of_items: bool) -> None:
    """Refuses the options that only the other kind of data could obey."""
    for index, each in enumerate(guardrails):
        if of_items:
            each.refuse_unused(
                CurveRules.model_fields, "runs' curves, not to scores on items", under=f"/guardrails/{index}"
            )
        else:
            each.refuse_unused(["statistic"], "items, as runs are judged by their mean", under=f"/guardrails/{index}")


class Stream(Request):
    """A hypothesis's place in an endless queue, for holding the false discovery rate of the whole queue."""

    position: PositiveCount
    """Its place, from 1."""
    discoveries: Count
    """How many earlier hypotheses were `improved`."""

    @across_fields
    def _check_discoveries(self) -> None:
        if self.discoveries >= self.position:
            raise Refusal.at("/discoveries", "Counts earlier hypotheses only, so it must be under `position`")


class LoopRules(Request):
    """What a loop asks of any verdict."""

    hypothesis_id: Id | None = None
    """Comes back in the verdict, as given."""
    sequential: Annotated[Flag | None, NOT_NULLABLE] = None
    """Keeps the p-value and interval valid however often you look. Set it from the first look.

    If not given, it is on with `max_n`, where the design has such a test.
    """
    max_n: PositiveCount | None = None
    """The most seeds, items or direct battles that you will pay for, on each side. There, `run_more` becomes `stop`."""
    futility: Probability | None = None
    """Discards a hypothesis whose `next_step.chance` is under this, such as 0.1. Needs `max_n`."""
    goal: Goal = Goal.IMPROVE
    """What earns `adopt`. Under `no_worse`, `improvement_threshold` is the harm that is tolerated, and is required."""

    @property
    def wants_sequential(self) -> bool:
        return self.max_n is not None if self.sequential is None else self.sequential

    @across_fields
    def _check_futility(self) -> None:
        if self.futility is not None and not (self.wants_sequential and self.max_n):
            raise Refusal.at("/futility", "Looks ahead to the end of a loop; set `max_n`, and leave `sequential` on")

    @across_fields
    def _check_tolerance(self) -> None:
        if self.goal is Goal.NO_WORSE:
            pointer, holder = self._threshold_holder()
            if "improvement_threshold" not in holder.model_fields_set:
                message = "The goal no_worse has no default for it; give the harm that you would tolerate"
                raise Refusal.at(f"{pointer}/improvement_threshold", message)

    def _threshold_holder(self) -> tuple[str, Request]:
        """The part of the request that has `improvement_threshold`, after its pointer."""
        return "", self

    def applied_alpha(self, alpha: float) -> float:
        return alpha


class FoldRules(Request):
    folds: Folds | None = None
    """The k of k-fold cross-validation, if the runs or items are its folds, perhaps repeated. They then overlap."""


class VerdictRules(FoldRules, LoopRules):
    """What a loop asks of a verdict on runs or items."""

    paired: Flag = True
    """Whether both sides ran on the same seeds or items."""
    guardrails: Annotated[list[GuardrailSpec], Field(max_length=100, fail_fast=True, default_factory=list)]
    """Other metrics that must not get worse. They steer `next_step` and leave `verdict` alone."""
    stream: Stream | None = None
    """Lowers the significance level by the hypothesis's place in a queue."""

    def echo_bytes(self) -> int:
        """Memory for the id, which comes back in every guardrail's verdict. An answer is copied on its way out."""
        return 0 if self.hypothesis_id is None else 4 * len(json.dumps(self.hypothesis_id)) * (1 + len(self.guardrails))

    def applied_alpha(self, alpha: float) -> float:
        return lond_level(alpha, self.stream.position, self.stream.discoveries) if self.stream else alpha


class RunRules(VerdictRules):
    pooled: Flag = False
    """Both sides are about as noisy, so that one run can be judged against many. Needs `paired: false`."""

    def needs_baseline(self, metric: MetricRules) -> bool:
        """Whether this metric or a guardrail has no target to take the baseline's place."""
        return any(spec.target is None for spec in (metric, *self.guardrails))
