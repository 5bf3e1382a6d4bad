"""How to split a number of model calls between items and samples of each."""

import numpy as np

from evalverdict.contract.calls import takes_fields
from evalverdict.contract.fields import PositiveCount, Size
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import Request, across_fields
from evalverdict.contract.results import Caveat, Record, Result, caveat
from evalverdict.designs.alignment import align
from evalverdict.designs.rules import AveragingRules
from evalverdict.designs.scores import Missing, MissingScores, Scores
from evalverdict.stats.power import best_samples_per_item, budget_variance, variance_components

_USUAL_SAMPLES = (*range(1, 11), 16, 20, 32, 50, 64, 100)


class BudgetRequest(Request):
    """A budget, with either the two variances or a pilot to measure them from."""

    calls: PositiveCount
    """How many samples can be paid for."""
    max_items: PositiveCount | None = None
    """How many items there are to hand."""
    between_item_variance: Size | None = None
    """The variance of the items' true means."""
    within_item_variance: Size | None = None
    """The mean variance of one item's samples."""
    pilot: Scores | None = None
    """Scores with several samples of each item."""
    missing: MissingScores = Missing.ERROR

    @across_fields
    def _check_one_source(self) -> None:
        variances = self.between_item_variance, self.within_item_variance
        if variances.count(None) != (0 if self.pilot is None else 2):
            raise Refusal.at(
                "/pilot", "Give either `pilot`, or both `between_item_variance` and `within_item_variance`"
            )

    def workload(self) -> Workload:
        pilot = self.pilot.workload() if self.pilot else Workload()
        return pilot._replace(seconds=pilot.seconds + 3e-7 * self.calls**0.5)


class BudgetOption(Record):
    """One way to spend the budget."""

    samples_per_item: int
    """Columns of each item."""
    n_items: int
    """Items."""
    standard_error: float
    """The standard error of the mean score."""


class BudgetPlan(Result):
    """Ways to spend a budget."""

    options: list[BudgetOption]
    """The usual numbers of samples, and the best."""
    best: BudgetOption
    """The smallest standard error that the budget allows."""
    between_item_variance: float
    """As given, or as measured in the pilot."""
    within_item_variance: float
    """As given, or as measured in the pilot."""


def _variances(request: BudgetRequest) -> tuple[float, float, list[Caveat]]:
    if request.pilot is None:
        return request.between_item_variance or 0.0, request.within_item_variance or 0.0, []
    unlabelled = request.pilot.model_copy(update={"human_scores": None})
    (pilot,), warnings, _ = align({"/pilot": unlabelled}, AveragingRules(missing=request.missing))
    if request.pilot.human_scores is not None:
        message = "The plan is for the judge's own scores, and leaves `human_scores` out. Budget for labels apart."
        warnings.append(caveat("structure_ignored", message))
    if pilot.item_of is None or pilot.summary.n < 2:
        raise Refusal.at("/pilot/items", "A pilot needs at least 2 items, and repeated ids for several samples of them")
    between, within = variance_components(pilot.scores, pilot.item_of)
    if between < 0 or pilot.summary.n < 20:
        message = (
            "The pilot is too small to tell the two variances apart well. Use 20 items or more, with more samples."
        )
        warnings.append(caveat("small_sample", message))
    if pilot.clusters is not None or pilot.n_replicates > 1 or not pilot.even:
        message = (
            "The plan takes items and samples as independent and of one weight, so its errors are too small for "
            "clusters, replicates or weights."
        )
        warnings.append(caveat("structure_ignored", f"{message} Scale them by the pilot's own standard error."))
    return max(between, 0.0), within, warnings


@takes_fields
def plan_budget(request: BudgetRequest) -> BudgetPlan:
    """The split of a number of calls between items and samples that gives the smallest standard error."""
    between, within, warnings = _variances(request)
    calls, most_items = request.calls, min(request.max_items or request.calls, request.calls)
    best = best_samples_per_item(between, within, calls, most_items)
    samples = np.array(sorted({best, *(count for count in _USUAL_SAMPLES if count <= calls)}))
    items = np.minimum(calls // samples, most_items)
    errors = np.sqrt(budget_variance(between, within, items, samples))
    options = {
        count: BudgetOption(samples_per_item=count, n_items=n_items, standard_error=error)
        for count, n_items, error in zip(samples.tolist(), items.tolist(), errors.tolist(), strict=True)
    }
    return BudgetPlan(
        method="variance_components",
        warnings=warnings,
        options=list(options.values()),
        best=options[best],
        between_item_variance=between,
        within_item_variance=within,
    )
