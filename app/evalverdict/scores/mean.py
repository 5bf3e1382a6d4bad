"""One system's mean score, with an interval that respects repeats, clusters and replicates."""

import math

from evalverdict.contract import caveats
from evalverdict.contract.results import Caveat, Interval, Record, Result, caveat, interval_of
from evalverdict.scores.system import System
from evalverdict.stats.moments import misleading_skew, moments
from evalverdict.stats.numerics import ROUNDING, at_least

FEW_CLUSTERS = 20
# Found by simulation: very unequal clusters need this much weight, and a long tail this many scores to show itself.
_FEW_UNEQUAL_CLUSTERS, _FEW_SCORES = 30, 20


class ReplicateSpread(Record):
    """How the score moves from one example set, wording or order to another."""

    means: list[float]
    """Each replicate's mean, in the order met."""
    ids: list[str]
    """The replicates' ids, in that order."""
    standard_deviation: float | None
    """Of those means; null for one replicate."""
    min: float
    """The lowest of them."""
    max: float
    """The highest of them."""


class MeanResult(Result):
    """A mean with its interval."""

    name: str | None
    """The system's name, as given."""
    estimate: float
    """The mean of the items' means."""
    standard_error: float | None
    """Allowing for repeats, clusters and replicates; null for one item or cluster."""
    naive_standard_error: float
    """As if all scores were independent."""
    design_effect: float | None
    """The square of the ratio of the two; null without repeats, clusters or spread."""
    interval: Interval | None
    """Where the true mean lies."""
    n_scores: int
    """Scores used."""
    n_items: int
    """Items used."""
    n_clusters: int | None
    """Clusters used; null without clusters."""
    replicates: ReplicateSpread | None
    """The spread between replicates; null without them."""


def design_caveats(system: System) -> list[Caveat]:
    """Weaknesses of the layout, which hold for a comparison on it too."""
    warnings = []
    units, even = system.n_units, 1 / system.concentration
    if system.grouped and 1 < units < FEW_CLUSTERS:
        noun = "items" if system.clusters is None else "clusters"
        message = f"With {units} {noun} the standard error is itself rough. Use at least {FEW_CLUSTERS}."
        warnings.append(caveat("few_clusters", message))
    elif (
        system.clusters is not None
        and units > 1
        and even < max(FEW_CLUSTERS - 1e-9, min(_FEW_UNEQUAL_CLUSTERS, units / 2))
    ):
        message = (
            f"The {units} clusters are so unequal that they count as {even:.1f}, and the interval may be too narrow. "
            "Add clusters, or sample fewer items from the largest."
        )
        warnings.append(caveat("unequal_clusters", message))
    if system.n_replicates == 1:
        message = "With one replicate the result holds for that example set alone. Use at least 3, and better 5."
        warnings.append(caveat("single_replicate", message))
    return warnings


def shared_design_caveats(systems: list[System]) -> list[Caveat]:
    return list({warning.code: warning for system in systems for warning in design_caveats(system)}.values())


def _spread_caveats(system: System) -> list[Caveat]:
    summary = system.summary
    if system.n_units < 2:
        return [caveats.too_few("2 items" if system.clusters is None else "2 clusters")]
    if system.standard_error <= ROUNDING * summary.magnitude and (system.mark is None or system.grouped):
        message = (
            "The means of the items or clusters do not vary, so they show no noise. Add harder or more varied ones."
        )
        return [caveat("zero_variance", message)]
    if system.mark is None:
        units = (
            system.item_means if system.clusters is None else system.clusters.totals(system.item_means - summary.mean)
        )
        if misleading_skew(units, summary if system.clusters is None else moments(units)):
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
    return [] if at_least(rarer * summary.n, caveats.FEWEST_OUTCOMES) else [caveats.FEW_OUTCOMES]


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
    samples = system.summary if system.item_of is None else moments(system.scores)
    naive = samples.standard_error * math.sqrt(1 - 1 / samples.n)
    error = system.standard_error if system.n_units > 1 else None
    varies = naive > ROUNDING * samples.magnitude / samples.n
    return MeanResult(
        method=("clustered_" if system.grouped else "") + ("t" if system.mark is None else "wilson"),
        warnings=design_caveats(system) + _spread_caveats(system),
        name=system.name,
        estimate=system.summary.mean,
        standard_error=error,
        naive_standard_error=naive,
        design_effect=(error / naive) ** 2 if system.grouped and error is not None and varies else None,
        interval=interval_of(system.bounds(alpha or 1 - confidence), confidence),
        n_scores=system.n_scores,
        n_items=system.summary.n,
        n_clusters=None if system.clusters is None else system.clusters.count,
        replicates=_replicates(system),
    )
