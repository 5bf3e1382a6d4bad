"""One system's mean score, with an interval that respects repeats, clusters, replicates, weights and tasks."""

import math
from typing import TypeVar

import numpy as np

from evalverdict.analyses.judge_summary import JudgeSummary, judge_summary
from evalverdict.contract import caveats
from evalverdict.contract.results import Caveat, Interval, Record, Result, caveat, interval_of
from evalverdict.designs.item_set import Tasks
from evalverdict.designs.judged import Judged
from evalverdict.designs.label_weaknesses import labels_needed
from evalverdict.designs.summarised import Summarised
from evalverdict.designs.system import System, pass_mark_of
from evalverdict.designs.traits import Trait
from evalverdict.designs.weaknesses import design_caveats, few_replicates
from evalverdict.methods.choice import choose
from evalverdict.methods.prediction_powered import PredictionPowered
from evalverdict.methods.stratified_t import StratifiedT
from evalverdict.methods.weighted_t import WeightedT
from evalverdict.stats.clusters import cautious_size
from evalverdict.stats.distributions import t_critical, z_critical
from evalverdict.stats.moments import misleading_skew, moments
from evalverdict.stats.numerics import ROUNDING, Bounds, at_least
from evalverdict.stats.proportion import standard_error, wilson
from evalverdict.stats.skew import widened_t

# A long tail needs this many scores to show itself, and t this many of the rarer 0/1 outcome: see the studies
# "Continuous scores: mean" and "Weights: mean".
_FEW_SCORES, _FEW_OUTCOMES_FOR_T = 20, 30


class ReplicateSpread(Record):
    """How the score moves from one example set, wording or order to another."""

    means: list[float]
    """Each replicate's mean, in the order met."""
    ids: list[str]
    """The replicates' ids, in that order."""
    standard_deviation: float | None
    """The standard deviation of those means; null for one replicate."""
    min: float
    """The lowest of them."""
    max: float
    """The highest of them."""


class _Mean(Result):
    name: str | None
    """The system's name, as given."""
    estimate: float
    """The mean of the items' means, by their `weights` and the `average` if those are given; or the `statistic`.

    With `human_scores` it is the mean that the people would have given.
    """
    standard_error: float | None
    """Allowing for repeats, clusters and replicates; null for one item or cluster."""
    naive_standard_error: float
    """As if all scores were independent."""
    design_effect: float | None
    """The square of the ratio of the two; null without repeats, clusters or spread."""
    interval: Interval | None
    """Where the true mean lies; null if there is too little data, or if continuous scores do not vary."""
    n_scores: int
    """Scores used."""
    n_items: int
    """Items used."""
    n_clusters: int | None
    """Clusters used; null without clusters."""
    replicates: ReplicateSpread | None
    """The spread between replicates; null without them."""
    judge: JudgeSummary | None = None
    """The judge's own figure, and what it saved; null without `human_scores`."""


class TaskMean(_Mean):
    """One task's mean, as if the system had no other items."""

    name: str
    """The task's name."""


class MeanResult(_Mean):
    """A mean with its interval."""

    tasks: list[TaskMean] | None = None
    """Each task by itself, in the order met; null without `tasks`."""
    average: str = "mean"
    """What the estimate is, such as `mean`, `mean over tasks` or `F1`. More may be added."""
    pass_mark: float | None = None
    """What a pass is worth, 1 or 100, if the estimate is a pass rate; else null."""


AnyMean = TypeVar("AnyMean", bound=_Mean)


def bounds_of(system: System, alpha: float) -> Bounds | None:
    if isinstance(system, Summarised):
        return system.bounds(alpha)
    unit = system.mark or 1.0
    if system.mark is not None and system.even and not system.grouped and not system.corrected:
        low, high = wilson(system.rate, system.n_scores, z_critical(alpha))
        return unit * float(low), unit * float(high)
    if not system.testable:
        return None
    critical = t_critical(alpha, system.error.degrees_of_freedom)
    by_t = system.estimate - critical * system.standard_error, system.estimate + critical * system.standard_error
    if system.mark is None:
        if system.standard_error <= ROUNDING * system.magnitude:
            return None
        return by_t if system.corrected else widened_t(system.estimate, *system.error, system.skewness, alpha)
    if not system.corrected:
        size = system.effective_size(system.standard_error)
        size = cautious_size(system.rate, size, 1 / system.concentration)
        low, high = (unit * float(end) for end in wilson(system.rate, size, critical))
        if system.even:
            return low, high
        if size * min(system.rate, 1 - system.rate) < _FEW_OUTCOMES_FOR_T:
            by_t = min(by_t[0], low), max(by_t[1], high)
    return max(by_t[0], 0.0), min(by_t[1], unit)


def _corrected_caveats(system: Judged) -> list[Caveat]:
    if not system.testable:
        return [caveats.too_few(labels_needed(system))]
    if system.standard_error <= ROUNDING * system.magnitude:
        return [caveat("zero_variance", "The labels do not vary, so they show no noise. Label more items.")]
    return [caveats.SKEWED] if system.has_skewed_misses else []


def _spread_caveats(system: System, bounds: Bounds | None) -> list[Caveat]:
    if isinstance(system, Summarised):
        return [] if bounds else [caveats.too_few(system.needed)]
    if isinstance(system, Judged) and system.corrected:
        return _corrected_caveats(system)
    summary = system.summary
    if not system.testable:
        needed = "2 items" if system.clusters is None else "2 clusters"
        return [
            caveats.too_few(
                needed
                + " that have a weight" * (system.item_weights is not None)
                + " in some task" * system.item_set.stratified
            )
        ]
    if system.standard_error <= ROUNDING * summary.magnitude and (system.mark is None or system.grouped):
        message = (
            "The means of the items or clusters do not vary, so they cannot show their noise. Add more varied ones."
        )
        return [caveat("zero_variance", message)]
    if system.mark is None:
        if misleading_skew(system.item_means, summary) if system.plain else system.averaging.skewed(system.influences):
            return [caveats.SKEWED]
        message = f"Under {_FEW_SCORES} scores can hide a long tail, and the interval is then too narrow. Add items."
        return [caveat("small_sample", message)] if summary.n < _FEW_SCORES and not system.grouped else []
    rarer = min(system.rate, 1 - system.rate)
    if system.clusters is not None and rarer < 3 * system.concentration:
        message = (
            "The score is so near 0 or 100% that one cluster unlike those seen could move it out of the interval. "
            "Add clusters rather than items."
        )
        return [caveat("near_boundary", message)]
    items = summary.n * (1.0 if system.even else system.averaging.efficiency)
    return [] if at_least(rarer * items, caveats.FEWEST_OUTCOMES) else [caveats.FEW_OUTCOMES]


def _replicates(system: System) -> ReplicateSpread | None:
    if system.replicates is None:
        return None
    means = system.replicate_means.tolist()
    spread = moments(means)
    return ReplicateSpread(
        means=means,
        ids=system.replicates.ids,
        standard_deviation=spread.sd if spread.n > 1 else None,
        min=spread.low,
        max=spread.high,
    )


def mean_of(system: System, confidence: float, alpha: float | None = None) -> MeanResult:
    """`alpha` is 1 - confidence, for callers that hold it with more digits."""
    result = _mean(MeanResult, system, confidence, alpha)
    result.average, result.pass_mark, tasks = system.average, pass_mark_of([system]), system.item_set.tasks
    bare = not system.grouped and not system.replicates and system.weights is None and system.labels is None
    if tasks and system.mark is not None and bare:
        result.tasks = _from_counts(system, tasks, confidence, alpha or 1 - confidence)
    elif tasks:
        result.tasks = [_mean(TaskMean, task, confidence, alpha) for task in system.of_tasks.values()]
    return result


def _from_counts(system: System, tasks: Tasks, confidence: float, alpha: float) -> list[TaskMean]:
    """The tasks' means for plain 0/1 scores, all at once: a leaderboard can have thousands of them."""
    unit, sizes = system.mark or 1.0, tasks.groups.sizes
    rates = tasks.groups.means(system.scores) / unit
    columns = unit * np.array([rates, standard_error(rates, sizes), *wilson(rates, sizes, z_critical(alpha))])
    enough = at_least(np.minimum(rates, 1 - rates) * sizes, caveats.FEWEST_OUTCOMES).tolist()
    return [
        TaskMean(
            method="wilson",
            warnings=[] if plenty else [caveats.FEW_OUTCOMES if n > 1 else caveats.too_few("2 items")],
            name=name,
            estimate=estimate,
            standard_error=naive * math.sqrt(n / (n - 1)) if n > 1 else None,
            naive_standard_error=naive,
            design_effect=None,
            interval=Interval(low=low, high=high, confidence=confidence),
            n_scores=n,
            n_items=n,
            n_clusters=None,
            replicates=None,
        )
        for name, n, plenty, estimate, naive, low, high in zip(
            tasks.names, sizes.tolist(), enough, *columns.tolist(), strict=True
        )
    ]


def _method(system: System) -> str:
    if not system.traits.isdisjoint({Trait.STATISTIC, Trait.QUANTILE, Trait.FOLDS}):
        return choose(system.traits | {Trait.ITEMS, Trait.PAIRED}).name
    if system.corrected or not system.even:
        return (PredictionPowered if system.corrected else StratifiedT if system.stratified else WeightedT).name
    return "clustered_" * system.grouped + ("t" if system.mark is None else "wilson")


def _mean(kind: type[AnyMean], system: System, confidence: float, alpha: float | None) -> AnyMean:
    samples = system.summary if system.item_of is None else moments(system.scores)
    naive = samples.standard_error * math.sqrt(1 - 1 / samples.n)
    if isinstance(system, Judged) and system.corrected:
        naive = system.naive_error
    bounds = bounds_of(system, alpha or 1 - confidence)
    error = system.standard_error if system.testable and (bounds or not isinstance(system, Summarised)) else None
    varies = naive > ROUNDING * samples.magnitude / samples.n
    return kind(
        method=_method(system),
        warnings=design_caveats(system)
        + few_replicates(system.replicate_error.degrees_of_freedom)
        + _spread_caveats(system, bounds),
        name=system.name,
        estimate=system.estimate,
        standard_error=error,
        naive_standard_error=naive,
        design_effect=(error / naive) ** 2
        if (system.grouped or system.item_set.folds) and error is not None and varies
        else None,
        interval=interval_of(bounds, confidence),
        n_scores=system.n_scores,
        n_items=system.summary.n,
        n_clusters=None if system.clusters is None else system.clusters.count,
        replicates=_replicates(system),
        judge=judge_summary(system),
    )
