"""A design whose unit is a run."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from evalverdict.contract import caveats
from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.scale import Scale, logs
from evalverdict.contract.text import counted_apart
from evalverdict.decision.criteria import MetricSpec, RunRules
from evalverdict.decision.evidence import Measurement, Side
from evalverdict.designs.design import Design
from evalverdict.designs.traits import Trait
from evalverdict.stats.difference import DifferenceTest
from evalverdict.stats.moments import Moments, moments

_CONSTANT = caveat(
    "zero_variance",
    f"{caveats.CONSTANT.message} If the metric is exact, as a count of parameters is, give it a `noise` whose "
    "`standard_deviation` is 0.",
)


class Sample(NamedTuple):
    """One side's runs. A target is a baseline of one value."""

    values: list[float]
    """The values on the scale to test."""
    tested: Moments
    own: Moments
    """The moments in the metric's own unit."""

    @classmethod
    def of(cls, values: list[float], own: list[float] | None = None) -> Self:
        summary = moments(values)
        return cls(values, summary, summary if own is None else moments(own))

    @classmethod
    def on_scale(cls, values: list[float], scale: Scale, pointer_of: Callable[[int], str] = str) -> Self:
        """`pointer_of` says where in the request a value came from, if it may not suit the scale."""
        return cls.of(values) if scale is Scale.LINEAR else cls.of(logs(values, pointer_of).tolist(), values)


@dataclass
class Runs(Design):
    """Both sides' runs. Paired ones come in the same order."""

    baseline: Sample
    candidate: Sample
    folds: int | None = field(default=None, kw_only=True)
    """The k of k-fold cross-validation, if the runs are its folds."""
    magnitude: float = field(init=False)

    def __post_init__(self) -> None:
        self.magnitude = self.spec.scale.magnitude(self.baseline.tested, self.candidate.tested)

    @classmethod
    def of(cls, rules: RunRules, spec: MetricSpec, baseline: Sample, candidate: Sample) -> Self:
        looks = rules.wants_sequential
        return cls(
            baseline,
            candidate,
            spec=spec,
            paired=rules.paired,
            sequential=looks,
            pooled=rules.pooled,
            folds=rules.folds,
        )

    def data_traits(self) -> set[Trait]:
        return {Trait.RUNS} if self.folds is None else {Trait.RUNS, Trait.FOLDS}

    @property
    def by_pairs(self) -> bool:
        return self.paired and self.spec.target is None

    def samples(self) -> dict[str, Sample]:
        """The samples whose noise a test rests on, by what a warning calls them."""
        if self.by_pairs:
            differences = list(map(operator.sub, self.candidate.values, self.baseline.values))
            return {"The paired differences": Sample.of(differences)}
        own = {"The candidate's runs": self.candidate}
        return {"The baseline's runs": self.baseline} | own if self.spec.target is None else own

    def measured(self, method: str, test: DifferenceTest, warnings: list[Caveat]) -> Measurement:
        before, after, noise = self.baseline.tested, self.candidate.tested, self.spec.noise
        apart = not self.paired and self.spec.target is None
        return Measurement(
            test,
            method,
            Side(self.baseline.own, before),
            Side(self.candidate.own, after),
            test.side_errors or (before.standard_error, after.standard_error),
            # A baseline that is as nothing beside the noise is as good as zero.
            max(self.magnitude, noise.standard_deviation) if noise else self.magnitude,
            min(before.n, after.n) if apart else after.n,
            "unpaired run" if apart else "paired seed" if self.by_pairs else "run",
            caveats.of_test(test, "2 runs a side, and better 5, or the metric's `noise`", _CONSTANT) + warnings,
            sides=(before.n if self.spec.target is None else math.inf, after.n),
            sequential=self.sequential,
            single_run=after.n == 1,
            of_curve=self.spec.curve_in_words if self.spec.asks_for_curves else "",
            data=counted_apart(before.n, after.n, "run") if apart else "",
        )
