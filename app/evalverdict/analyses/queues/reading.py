"""A run of a queue's log, read: how it failed, or its values."""

from collections.abc import Sequence

from evalverdict.analyses.queues.records import Configuration
from evalverdict.analyses.queues.request import QueueRun
from evalverdict.analyses.verdicts.curves import is_curve, read_curve
from evalverdict.analyses.verdicts.records import how_it_failed, value_of
from evalverdict.analyses.verdicts.runs import check_units
from evalverdict.contract.endings import Ending, ending_of
from evalverdict.contract.refusal import Refusal, pointer_to
from evalverdict.contract.scale import NOT_POSITIVE, Scale
from evalverdict.contract.text import quoted, short
from evalverdict.decision.criteria import MetricSpec


def failure_of(run: QueueRun, index: int, specs: Sequence[MetricSpec]) -> str | None:
    """Words that follow "its run", if it failed."""
    for spec in specs:
        if how := how_it_failed(run, spec, f"/runs/{index}"):
            if ending_of(run.terminal) is Ending.GOING:
                message = f"Has not ended, as {quoted(run.terminal)} says; list its job in `running` until it has"
                raise Refusal.at(f"/runs/{index}", message)
            return how if (seed := run.given("seed")) is None else f"with seed {short(seed)} {how}"
    return None


def row_of(run: QueueRun, index: int, specs: Sequence[MetricSpec], base: Configuration) -> list[float]:
    """The metric and the guardrails of a run that did not fail."""
    row = []
    for spec in specs:
        _check_length(run, index, spec)
        row.append(value := value_of(run, spec, "runs", index))
        if value <= 0 and spec.scale is Scale.LOG:
            raise Refusal.at(pointer_to("runs", index, "metrics", spec.name), NOT_POSITIVE)
    # A collapse to a score under 1% is no fault of units, and whatever looks worse is not adopted anyway.
    if base.n and specs[0].direction.sign * (row[0] - (seen := base.samples[0].own).mean) > 0:
        check_units(specs[0], [seen.low, seen.high], row[:1], ("/runs", f"/runs/{index}"))
    return row


def _check_length(run: QueueRun, index: int, spec: MetricSpec) -> None:
    """A queue settles each hypothesis for good, so it cannot wait to see whether the other runs end as early."""
    points = run.metric(spec.name)
    if is_curve(points) and read_curve(points, run.steps, spec, f"/runs/{index}").falls_short(spec):
        message = "Ends before `at_step`; train for that long, or lower `at_step`"
        raise Refusal.at(pointer_to("runs", index, "metrics", spec.name), message)
