"""A verdict on two systems from their scores on items. The data choose the method."""

from dataclasses import replace
from functools import partial

import numpy as np

from evalverdict.analyses.comparisons.columns import check_not_misspelt
from evalverdict.analyses.comparisons.further_columns import MetricComparison, further_columns
from evalverdict.analyses.comparisons.judges import correlation_between, judge_caveats
from evalverdict.analyses.comparisons.request import ComparisonRequest
from evalverdict.analyses.comparisons.rules import check_zero_is_worst
from evalverdict.analyses.comparisons.tasks import disagreement_caveats, mix_caveats, on_shared_tasks
from evalverdict.analyses.mean import MeanResult, mean_of
from evalverdict.analyses.task_verdicts import add_tasks, task_rules, task_verdicts
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.checks import one_unit
from evalverdict.contract.refusal import pointer_to
from evalverdict.contract.results import Caveat, Interval, caveat, interval_of
from evalverdict.contract.scale import Scale
from evalverdict.contract.statistics import WITH_LABELS
from evalverdict.contract.text import counted, quoted, short
from evalverdict.decision.criteria import Direction, Goal, GuardrailSpec, MetricSpec
from evalverdict.decision.evidence import Case, Evidence, Failure
from evalverdict.decision.metric_names import direction_by_name, names_a_rate
from evalverdict.decision.overruling import heed_doubts
from evalverdict.decision.ruling import rule_on
from evalverdict.decision.table import Ruling
from evalverdict.decision.verdict import Outcome, Verdict
from evalverdict.designs.alignment import Aligned, align, align_apart, check_one_unit
from evalverdict.designs.items import Items
from evalverdict.designs.paired_table import PairedTable
from evalverdict.designs.scores import Missing, Scores
from evalverdict.designs.summarised import with_statistic
from evalverdict.designs.system import System, shared_tasks
from evalverdict.designs.weaknesses import shared_design_caveats
from evalverdict.methods.choice import can_be_sequential, measure
from evalverdict.stats.numerics import shared_pass_mark


class Comparison(Verdict):
    """A Verdict on items, with each side's own mean."""

    baseline: MeanResult
    """The baseline by itself."""
    candidate: MeanResult
    """The candidate by itself."""
    counts: PairedTable | None
    """The 2x2 table, for paired 0/1 scores with one sample an item."""
    correlation: float | None
    """Between the two sides' item means; null when unpaired or when a side does not vary.

    With `human_scores` it is between the labels, on the items that have both.
    """
    item_only_interval: Interval | None
    """With replicates: the interval as if these example sets were the only ones of interest."""
    metrics: dict[str, MetricComparison]
    """Each further column, such as tokens or latency."""


def _judged_scores(request: ComparisonRequest) -> dict[str, Scores]:
    """Each side by its pointer, with the column to judge as its scores."""
    sides = {f"/{name}": side for name, side in request.sides.items()}
    if not request.sides_with_column():
        return sides
    return {at: side.model_copy(update={"scores": (side.metrics or {})[request.metric]}) for at, side in sides.items()}


def _judged_column(request: ComparisonRequest) -> str:
    return pointer_to("metrics", request.metric) if request.sides_with_column() else "/scores"


def _aligned(request: ComparisonRequest, fills: list[float] | None = None) -> Aligned:
    given, column = _judged_scores(request), _judged_column(request)
    if request.paired:
        return align(given, request, fills, column)
    shared, left_out = on_shared_tasks(given, request.missing)
    aligned = align_apart(shared, request, fills, column)
    return aligned._replace(warnings=left_out + aligned.warnings)


def _check_units(request: ComparisonRequest) -> None:
    is_rate = request.metric == "score" or names_a_rate(request.metric)
    check_one_unit(_judged_scores(request), request, _judged_column(request), of_a_rate=is_rate)
    for name in (guardrail.name for guardrail in request.guardrails if guardrail.statistic not in WITH_LABELS):
        columns = {pointer_to(side, "metrics", name): (own.metrics or {})[name] for side, own in request.sides.items()}
        one_unit(columns, of_a_rate=names_a_rate(name))


def _design(request: ComparisonRequest, spec: MetricSpec, own: list[System], dropped: int = 0) -> Items:
    """A guardrail's design is that of its column of `metrics`."""
    guardrail = isinstance(spec, GuardrailSpec)
    column = pointer_to("metrics", spec.name) if guardrail else _judged_column(request)
    sides = zip(request.sides, own, strict=True)
    baseline, candidate = (system.on_scale(spec.scale, f"/{side}{column}") for side, system in sides)
    return Items(
        baseline,
        candidate,
        own,
        spec=spec,
        paired=request.paired,
        sequential=bool(request.sequential),
        paired_replicates=request.paired_replicates,
        bounds_known=not guardrail,
        dropped=dropped,
        simulated=request.simulated,
    )


def _guardrail(request: ComparisonRequest, spec: GuardrailSpec, aligned: Aligned) -> Evidence:
    column = spec.name if request.takes_column(spec) else None
    sides = {side: system.scored_by(column) for side, system in zip(request.sides, aligned.systems, strict=True)}
    for side, system in reversed(sides.items()):
        if nulls := int(np.isnan(system.scores).sum()):
            return Failure(f"{side}_failed", f"the {side} has no {short(spec.name)} for {counted(nulls, 'sample')}")
    systems = [with_statistic(system, spec, f"/{side}") for side, system in sides.items()]
    return measure(_design(request, spec, systems, aligned.dropped_items))


def _task_case(request: ComparisonRequest, whole: Case, name: str, systems: list[System]) -> Case:
    rules = task_rules(request)
    rules.paired_replicates &= systems[0].shares_replicates(systems[1])
    design = _design(rules, whole.spec, systems)
    # A task that waited could not stop the adoption of a change that had ruined it.
    design.may_wait = request.goal is not Goal.NO_WORSE
    measured = measure(design)
    measured.warnings[:0] = shared_design_caveats(systems)
    return whole._replace(rules=rules, evidence=measured, guardrails=(), task=name)


def _outcome(request: ComparisonRequest, spec: MetricSpec, systems: list[System]) -> Outcome:
    return Ruling.of(Case(request, spec, measure(_design(request, spec, systems)))).outcome


def _depends_on_missing(request: ComparisonRequest, spec: MetricSpec, aligned: Aligned, found: Outcome) -> list[Caveat]:
    unit = shared_pass_mark(*(system.mark for system in aligned.systems))
    if request.missing is not Missing.DROP or not aligned.warnings or unit is None or spec.scale is Scale.LOG:
        return []
    for fills in ([0.0, unit], [unit, 0.0]):
        if (other := _outcome(request, spec, _aligned(request, fills).systems)) is not found:
            message = f"The missing scores could make the verdict {quoted(other)}. Rerun them before acting on it."
            return [caveat("verdict_depends_on_missing", message)]
    return []


@takes_fields
def compare(request: ComparisonRequest) -> Comparison:
    """A verdict on two systems from their scores on items, by the test that suits the scores."""
    if request.metric != "score" and not request.sides_with_column():
        check_not_misspelt(request.metric, (name for side in request.sides.values() for name in side.metrics or ()))
    return comparison_of(request)


def comparison_of(request: ComparisonRequest) -> Comparison:
    """`metric` is known to be meant as it is spelt."""
    direction = request.direction or direction_by_name([request.metric])
    check_zero_is_worst(request.missing, direction)
    request = request.model_copy(update={"direction": direction})
    _check_units(request)
    return comparison_in_one_unit(request, direction)


def comparison_in_one_unit(request: ComparisonRequest, direction: Direction) -> Comparison:
    """The comparison of two sides that are known to be in the same unit."""
    spec = MetricSpec(
        name=request.metric,
        direction=direction,
        scale=request.scale,
        improvement_threshold=request.improvement_threshold,
        significance_threshold=request.alpha,
        improvement_mode=request.improvement_mode,
    )
    aligned = _aligned(request)
    systems, alpha = aligned.systems, request.applied_alpha(request.alpha)
    design = _design(request, spec, systems, aligned.dropped_items)
    could_be_sequential = can_be_sequential(replace(design, sequential=True).traits(), request)
    design.sequential = request.wants_sequential and could_be_sequential
    request = request.model_copy(update={"sequential": design.sequential})
    measured = measure(design)
    guardrails = [(each, _guardrail(request, each, aligned)) for each in request.guardrails]
    case = Case(request, spec, measured, guardrails, request.names, could_be_sequential=could_be_sequential)
    verdict = rule_on(case)
    columns, column_warnings = further_columns(
        systems, alpha, paired=request.paired, paired_replicates=request.paired_replicates
    )
    verdict.warnings = [
        *aligned.warnings,
        *_depends_on_missing(request, spec, aligned, verdict.verdict),
        *judge_caveats(systems, verdict, partial(_outcome, request, spec)),
        *disagreement_caveats(systems, spec.scale, measured.test.difference),
        *([] if request.paired or request.average or request.by_task else mix_caveats(*systems)),
        *shared_design_caveats(systems),
        *verdict.warnings,
        *column_warnings,
    ]
    if tasks := shared_tasks(systems):
        cases = [_task_case(request, case, name, [system.of_tasks[name] for system in systems]) for name in tasks]
        add_tasks(verdict, task_verdicts(cases, request.correction), request.goal)
    heed_doubts(verdict)
    if verdict.detectable_difference is None and measured.test.rests_on_disagreements:
        message = "The systems disagree on too few items for any difference to be found 80% of the time. Add items."
        verdict.warnings.append(caveat("few_disagreements", message))
    return Comparison(
        **vars(verdict) | {"simulated": request.simulated},
        baseline=mean_of(systems[0], 1 - request.alpha, request.alpha),
        candidate=mean_of(systems[1], 1 - request.alpha, request.alpha),
        counts=design.table,
        correlation=correlation_between(*systems) if request.paired else None,
        item_only_interval=interval_of(measured.item_only.bounds(alpha) if measured.item_only else None, 1 - alpha),
        metrics=columns,
    )
