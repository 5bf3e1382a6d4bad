"""What a caller asks of a verdict: the metric, its thresholds, and the rules of the loop it runs in."""

import json
from enum import StrEnum
from typing import Annotated

from pydantic import Field

from evalverdict.contract.fields import Alpha, Count, Flag, Id, Name, PositiveCount, Size
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import Request, across_fields
from evalverdict.contract.scale import Scale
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
    """If not given, `relative` on the linear scale and `absolute` on the log scale."""


class MetricSpec(MetricRules):
    """A metric, and what counts as an improvement in it."""

    name: Name
    """The metric's key in `metrics`."""

    @property
    def mode(self) -> ImprovementMode:
        return self.improvement_mode or (
            ImprovementMode.ABSOLUTE if self.scale is Scale.LOG else ImprovementMode.RELATIVE
        )


class GuardrailSpec(MetricSpec):
    """A metric that must not get worse, such as latency or cost."""

    improvement_threshold: Size
    """The harm that is tolerated."""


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
    hypothesis_id: Id | None = None
    """Comes back in the verdict, as given."""
    paired: Flag = True
    """Whether both sides ran on the same seeds or items."""
    sequential: Flag = False
    """Keeps the p-value and interval valid however often you look. Set it from the first look. Paired only."""
    max_n: PositiveCount | None = None
    """The most seeds or items that you will pay for. There, `run_more` becomes `stop`."""
    guardrails: Annotated[list[GuardrailSpec], Field(max_length=100, fail_fast=True, default_factory=list)]
    """Other metrics that must not get worse. They steer `next_step` and leave `verdict` alone."""
    stream: Stream | None = None
    """Lowers the significance level by the hypothesis's place in a queue."""

    @across_fields
    def _check_sequential(self) -> None:
        if self.sequential and not self.paired:
            raise Refusal.at("/sequential", "A sequential test needs pairs; run both sides on the same seeds or items")

    def echo_bytes(self) -> int:
        """Memory for the id, which comes back in every guardrail's verdict. An answer is copied on its way out."""
        return 0 if self.hypothesis_id is None else 4 * len(json.dumps(self.hypothesis_id)) * (1 + len(self.guardrails))

    def applied_alpha(self, alpha: float) -> float:
        return lond_level(alpha, self.stream.position, self.stream.discoveries) if self.stream else alpha
