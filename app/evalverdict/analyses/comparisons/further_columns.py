"""Cost beside the score: tokens, latency and other columns, compared on the same items."""

from evalverdict.contract.results import Caveat, Interval, Record, caveat, interval_of
from evalverdict.contract.text import listing
from evalverdict.designs.alignment import by_metric
from evalverdict.designs.items import Items
from evalverdict.designs.system import System
from evalverdict.methods.choice import measure


class MetricComparison(Record):
    """A further column on both sides, over the items where both have a value."""

    baseline_mean: float | None
    """The mean of the baseline's item means; null if it lacks the column."""
    candidate_mean: float | None
    """The mean of the candidate's item means; null if it lacks the column."""
    difference: float | None = None
    """Candidate minus baseline."""
    interval: Interval | None = None
    """For the difference. It is for one look, also under `sequential`."""


def further_columns(
    systems: list[System], alpha: float, *, paired: bool, paired_replicates: bool
) -> tuple[dict[str, MetricComparison], list[Caveat]]:
    columns, incomplete = {}, []
    for name in systems[0].metrics | systems[1].metrics:
        alone = [(name in system.metrics and by_metric([system], name)) or [] for system in systems]
        pair = alone[0] + alone[1]
        if paired and len(pair) == 2:
            pair = by_metric(systems, name) or []
        if len(pair) < 2 or any(part.n_scores < whole.n_scores for part, whole in zip(pair, systems, strict=True)):
            incomplete.append(name)
        if len(pair) < 2:
            first, second = (side[0].estimate if side else None for side in alone)
            columns[name] = MetricComparison(baseline_mean=first, candidate_mean=second)
            continue
        matched = paired_replicates and pair[0].shares_replicates(pair[1])
        measured = measure(Items(pair[0], pair[1], paired=paired, paired_replicates=matched))
        columns[name] = MetricComparison(
            baseline_mean=measured.baseline.own.mean,
            candidate_mean=measured.candidate.own.mean,
            difference=measured.test.difference,
            interval=interval_of(measured.test.bounds(alpha), 1 - alpha),
        )
    message = (
        f"Some samples have no {listing(incomplete)}; those figures are of the rest. Record them for every sample."
    )
    return columns, [caveat("incomplete_metrics", message)] if incomplete else []
