"""What was measured on one metric, in the form that the decision table judges."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evalverdict.contract.results import Caveat
from evalverdict.decision.criteria import LoopRules, MetricSpec
from evalverdict.stats.difference import DifferenceTest
from evalverdict.stats.moments import Moments


class Side(NamedTuple):
    """One side's figures, as its test weighs them."""

    own: Moments
    """The moments in the metric's own unit."""
    tested: Moments
    """The moments on the scale that was tested."""


@dataclass(slots=True)
class Measurement:
    """What a method found in a design. It must not keep the design alive, as a request may have 100 guardrails."""

    test: DifferenceTest
    method: str
    baseline: Side
    candidate: Side
    side_errors: tuple[float, float]
    """The standard errors of the two tested means."""
    magnitude: float
    n: int
    noun: str
    """What `n` counts."""
    warnings: list[Caveat] = field(default_factory=list)
    fewest: int = 3
    """The `n` to ask for while there is no interval."""
    dropped: int = 0
    """Items that were paid for but left out."""
    sides: tuple[float, float] | None = None
    """The baseline's `n` and the candidate's, where they may differ. A target needs no runs, so its is infinite."""
    sequential: bool = False
    """Whether the test can afford another look."""
    grows: bool = True
    """Whether more of the same data would make the error as small as one likes. More repeats of folds do not."""
    patience: float = 0.0
    """The part of `max_n` that must be spent before a forecast may discard the hypothesis."""
    single_run: bool = False
    """Whether the candidate has only one run."""
    average: str = "mean"
    """What each side's figure is."""
    of_curve: str = ""
    """What was taken of each run's curve, in words."""
    corrected: bool = False
    """Whether people's labels corrected a judge's scores."""
    pass_mark: float | None = None
    """What a pass is worth, if both figures are pass rates."""
    data: str = ""
    """What it was measured on, in words, where `n` and `noun` do not say it well."""
    item_only: DifferenceTest | None = None
    """With replicates: the test as if these were the only ones of interest."""


class Failure(NamedTuple):
    reason: str
    detail: str
    warnings: tuple[Caveat, ...] = ()


Evidence = Measurement | Failure


class Case(NamedTuple):
    """One hypothesis, measured and not yet judged."""

    rules: LoopRules
    spec: MetricSpec
    evidence: Evidence
    guardrails: Sequence[tuple[MetricSpec, Evidence]] = ()
    names: tuple[str | None, str | None] = (None, None)
    """The baseline's and the candidate's."""
    task: str | None = None
    could_be_sequential: bool = True
    """Whether the design has a test that can afford another look."""

    @property
    def p_value(self) -> float | None:
        return None if isinstance(self.evidence, Failure) else self.evidence.test.p_value
