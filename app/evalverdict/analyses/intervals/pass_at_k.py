"""The chance that any, or all, of k samples pass."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalverdict.analyses.intervals.mean import MeanRequest
from evalverdict.analyses.mean import MeanResult, mean_of
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.checks import zero_one_unit
from evalverdict.contract.fields import PositiveCount
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import across_fields
from evalverdict.contract.results import Result
from evalverdict.designs.alignment import align
from evalverdict.designs.system import System
from evalverdict.designs.weaknesses import design_caveats
from evalverdict.stats.numerics import Floats
from evalverdict.stats.pass_at_k import pass_all, pass_any


class PassAtKRequest(MeanRequest):
    """0/1 scores with several samples of each item."""

    k: PositiveCount
    """How many tries an item gets. Every item needs at least this many samples."""

    @across_fields
    def _check_scores(self) -> None:
        if self.replicates is not None:
            raise Refusal.at("/replicates", "pass@k is defined for one prompt; send each replicate by itself")
        if self.weights is not None:
            raise Refusal.at("/weights", "pass@k counts every item of a task alike; leave them out")
        if self.human_scores is not None:
            raise Refusal.at("/human_scores", "pass@k has no correction for a judge; send the labelled items' labels")
        zero_one_unit({"/scores": np.nan_to_num(self.scores)})


class PassAtKResult(Result):
    """pass@k and its strict counterpart."""

    k: int
    """As given."""
    pass_at_k: MeanResult
    """The chance that at least one of k samples passes."""
    pass_all_k: MeanResult
    """The chance that all k pass."""


@dataclass(frozen=True, eq=False, kw_only=True)
class _Chances(System):
    """One chance for each item, which takes the interval of the 0/1 samples that it came from."""

    source: System

    @cached_property
    def mark(self) -> float | None:
        return self.source.mark

    @property
    def n_scores(self) -> int:
        return self.source.n_scores

    @property
    def grouped(self) -> bool:
        return self.source.grouped

    @cached_property
    def of_tasks(self) -> dict[str, System]:
        return {
            name: _Chances(name, self.scores[items], item_set, source=self.source.of_tasks[name])
            for name, (items, item_set) in self.item_set.of_tasks.items()
        }


@takes_fields
def pass_at_k(request: PassAtKRequest) -> PassAtKResult:
    """The unbiased estimate of pass@k (Chen et al. 2021), and the chance that all k samples pass."""
    unit = zero_one_unit({"/scores": np.nan_to_num(request.scores)})
    (system,), warnings, _ = align({"": request}, request)
    item_of = np.arange(system.n_scores) if system.item_of is None else system.item_of
    samples = np.bincount(item_of)
    passes = np.bincount(item_of[system.scores != 0], minlength=len(samples))
    if request.k > samples.min():
        raise Refusal.at("/k", f"An item has only {samples.min()} of the {request.k} samples needed; lower `k`")

    def over_items(chances: Floats) -> MeanResult:
        by_item = _Chances(system.name, unit * chances, system.item_set, source=system)
        return mean_of(by_item, request.confidence)

    return PassAtKResult(
        method="unbiased",
        warnings=warnings + design_caveats(system),
        k=request.k,
        pass_at_k=over_items(pass_any(passes, samples, request.k)),
        pass_all_k=over_items(pass_all(passes, samples, request.k)),
    )
