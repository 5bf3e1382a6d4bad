"""A verdict on two systems from their scores on items. The data choose the method."""

import math
from functools import partial
from typing import Any

import numpy as np

from evalverdict.analyses.comparisons.further_columns import MetricComparison, further_columns
from evalverdict.analyses.comparisons.judges import correlation_between, judge_caveats, with_advice_on_labels
from evalverdict.analyses.comparisons.rules import ComparisonRules, ItemLoopRules
from evalverdict.analyses.comparisons.tasks import disagreement_caveats, shared_tasks
from evalverdict.analyses.task_verdicts import regression_caveats, regressions_in_words, task_rules, task_verdicts
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.fields import Name
from evalverdict.contract.limits import Workload, combined
from evalverdict.contract.refusal import Refusal, pointer_to
from evalverdict.contract.requests import across_fields
from evalverdict.contract.results import Caveat, Interval, caveat, interval_of
from evalverdict.contract.scale import Scale
from evalverdict.contract.text import counted, folded, listing, quoted, short
from evalverdict.decision.criteria import GuardrailSpec, MetricSpec
from evalverdict.decision.evidence import Case, Evidence, Failure, Measurement, Side
from evalverdict.decision.ruling import rule_on
from evalverdict.decision.table import Ruling
from evalverdict.decision.verdict import Outcome, Verdict
from evalverdict.scores.alignment import Aligned, align, align_apart, label
from evalverdict.scores.item_tests import ItemTest, magnitude, paired_test, sequential_test, unpaired_test
from evalverdict.scores.judged import METHOD
from evalverdict.scores.mean import MeanResult, mean_of
from evalverdict.scores.paired_table import PairedTable
from evalverdict.scores.scores import Missing, Scores, as_system, count_tasks
from evalverdict.scores.system import System
from evalverdict.scores.weaknesses import shared_design_caveats
from evalverdict.scores.wording import average_of, items_of, pass_mark_of
from evalverdict.stats.numerics import shared_pass_mark


class ComparisonRequest(ComparisonRules, ItemLoopRules):
    """Two systems' scores."""

    baseline: Scores
    """The system to beat."""
    candidate: Scores
    """The changed system."""
    metric: Name = "score"
    """What to call the scores. If it names a column of both sides' `metrics`, that column is judged instead."""

    @classmethod
    def spelt_out(cls, data: dict[str, Any]) -> dict[str, Any]:
        return data | {side: as_system(data[side]) for side in ("baseline", "candidate") if side in data}

    @property
    def sides(self) -> dict[str, Scores]:
        return {"baseline": self.baseline, "candidate": self.candidate}

    @property
    def names(self) -> tuple[str | None, str | None]:
        return self.baseline.name, self.candidate.name

    @property
    def simulated(self) -> bool:
        return self.baseline.simulated or self.candidate.simulated

    def sides_with_column(self) -> list[str]:
        """Those whose `metrics` have the column that `metric` names. The default names none."""
        return [
            name for name, side in self.sides.items() if self.metric != "score" and self.metric in (side.metrics or {})
        ]

    @across_fields
    def _check_paired_replicates(self) -> None:
        if self.paired_replicates and not self.paired:
            raise Refusal.at("/paired_replicates", "Needs `paired: true`; leave it out when the items differ")

    @across_fields
    def _check_tasks(self) -> None:
        self.check_has_tasks(self.sides.values())

    @across_fields
    def _check_columns(self) -> None:
        holding = self.sides_with_column()
        for name, side in reversed(self.sides.items()):
            columns = side.metrics or {}
            if holding and name not in holding:
                message = f"`metric` names this column, which only the {holding[0]} has; give it on both sides"
                raise Refusal.at(pointer_to(name, "metrics", self.metric), message)
            for guardrail in self.guardrails:
                if guardrail.name not in columns:
                    message = f"A guardrail needs this column; the {name} has {listing(columns) or 'no `metrics`'}"
                    raise Refusal.at(pointer_to(name, "metrics", guardrail.name), message)

    @across_fields
    def _check_labels(self) -> None:
        if all(side.human_scores is None for side in self.sides.values()):
            return
        if self.sequential:
            raise Refusal.at("/sequential", "A judge that `human_scores` correct has no such test; plan a fixed size")
        if self.sides_with_column():
            message = "Names a column of `metrics`, and `human_scores` are labels for `scores`; leave one of them out"
            raise Refusal.at("/metric", message)

    def workload(self) -> Workload:
        advice = "use fewer `metrics`, guardrails or tasks, or a shorter `hypothesis_id`"
        sides = combined((self.baseline.workload(), self.candidate.workload()), advice)
        tests = 1 + len(self.guardrails) + len(self.baseline.metrics or ()) + 2 * (self.missing is Missing.DROP)
        bets = 0.003 + 3e-6 * sides.scores if self.sequential else 0.0
        seconds = sides.seconds * (1 + 2 * (self.missing is Missing.DROP)) + tests * (0.002 + 1e-7 * sides.scores)
        tasks = count_tasks([self.baseline, self.candidate])
        seconds *= 1 if self.baseline.human_scores is None else 2
        memory = self.echo_bytes() + tasks * (15_000 + self.echo_bytes() / (1 + len(self.guardrails)))
        return sides._replace(seconds=seconds + bets * (2 if tasks else 1) + 0.004 * tasks, memory=memory)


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


def _misspelt_metric(request: ComparisonRequest) -> list[Caveat]:
    if request.metric == "score" or request.sides_with_column():
        return []
    columns = (name for side in request.sides.values() for name in side.metrics or ())
    if (similar := next((name for name in columns if folded(name) == folded(request.metric)), None)) is None:
        return []
    message = f"No column is named {quoted(request.metric)}, so `scores` was judged. Set `metric` to {quoted(similar)}"
    return [caveat("similar_metric", f"{message} to judge that column.")]


def _aligned(request: ComparisonRequest, fills: list[float] | None = None) -> Aligned:
    return (align if request.paired else align_apart)(_judged_scores(request), request, fills, _judged_column(request))


def _fixed_test(request: ComparisonRequest, systems: list[System]) -> ItemTest:
    if request.paired:
        return paired_test(*systems, paired_replicates=request.paired_replicates)
    return unpaired_test(*systems)


def _measure(
    request: ComparisonRequest, spec: MetricSpec, own: list[System], dropped: int
) -> tuple[Measurement, ItemTest]:
    """A guardrail is measured on its column of `metrics`."""
    guardrail = isinstance(spec, GuardrailSpec)
    column = pointer_to("metrics", spec.name) if guardrail else _judged_column(request)
    tested = [system.on_scale(spec.scale, f"/{side}{column}") for side, system in zip(request.sides, own, strict=True)]
    chosen = sequential_test(*tested, guardrail=guardrail) if request.sequential else _fixed_test(request, tested)
    before, after = (
        Side(chosen.summary(given), chosen.summary(scaled), chosen.standard_error(scaled))
        for given, scaled in zip(own, tested, strict=True)
    )
    n, units = min(system.summary.n for system in own), min(system.n_units for system in own)
    measured = Measurement(
        chosen.test,
        chosen.method,
        before,
        after,
        magnitude(*tested),
        n,
        "paired item" if request.paired else "unpaired item",
        chosen.warnings,
        fewest=math.ceil(max(chosen.fewest_units, 3) * n / units),
        dropped=dropped,
        shrinks=chosen.item_only is None,
        average=average_of(own),
        corrected=chosen.method == METHOD,
        pass_mark=pass_mark_of(own) if spec.scale is Scale.LINEAR else None,
        data=items_of(*own, paired=request.paired, simulated=request.simulated),
    )
    return measured, chosen


def _guardrail(request: ComparisonRequest, spec: GuardrailSpec, aligned: Aligned) -> Evidence:
    sides = {"candidate": aligned.systems[1], "baseline": aligned.systems[0]}
    for side, system in sides.items():
        if nulls := int(np.isnan(system.metrics[spec.name]).sum()):
            return Failure(f"{side}_failed", f"the {side} has no {short(spec.name)} for {counted(nulls, 'sample')}")
    systems = [system.scored_by(spec.name) for system in aligned.systems]
    return _measure(request, spec, systems, aligned.dropped_items)[0]


def _task_case(request: ComparisonRequest, spec: MetricSpec, name: str, systems: list[System]) -> Case:
    rules = task_rules(request)
    rules.paired_replicates &= systems[0].shares_replicates(systems[1])
    measured, _ = _measure(rules, spec, systems, 0)
    measured.warnings[:0] = shared_design_caveats(systems)
    return Case(rules, spec, measured, [], request.names, name)


def _outcome(request: ComparisonRequest, spec: MetricSpec, systems: list[System]) -> Outcome:
    return Ruling.of(Case(request, spec, _measure(request, spec, systems, 0)[0], [])).outcome


def _depends_on_missing(request: ComparisonRequest, spec: MetricSpec, aligned: Aligned, found: Outcome) -> list[Caveat]:
    unit = shared_pass_mark(*(system.mark for system in aligned.systems))
    if request.missing is not Missing.DROP or not aligned.warnings or unit is None or spec.scale is Scale.LOG:
        return []
    for fills in ([0.0, unit], [unit, 0.0]):
        if (other := _outcome(request, spec, _aligned(request, fills).systems)) is not found:
            message = f"The missing scores could make the verdict {quoted(other)}. Rerun them before acting on it."
            return [caveat("verdict_depends_on_missing", message)]
    return []


def _layout_caveats(systems: list[System]) -> list[Caveat]:
    warnings = shared_design_caveats(systems)
    if {system.mark for system in systems} == {1.0, 100.0}:
        message = (
            f"{label('candidate', systems[1].name)} and the baseline look like 0/1 and 0/100 scores. Use one unit."
        )
        warnings.append(caveat("mixed_units", message))
    return warnings


@takes_fields
def compare(request: ComparisonRequest) -> Comparison:
    """A verdict on two systems from their scores on items, by the test that suits the scores."""
    spec = MetricSpec(
        name=request.metric,
        direction=request.direction,
        scale=request.scale,
        improvement_threshold=request.improvement_threshold,
        significance_threshold=request.alpha,
        improvement_mode=request.improvement_mode,
    )
    aligned = _aligned(request)
    systems, alpha = aligned.systems, request.applied_alpha(request.alpha)
    tasks, unshared = shared_tasks(*systems, by_task=request.by_task)
    measured, chosen = _measure(request, spec, systems, aligned.dropped_items)
    guardrails = [_guardrail(request, each, aligned) for each in request.guardrails]
    verdict = rule_on(Case(request, spec, measured, guardrails, request.names))
    if tasks:
        cases = [_task_case(request, spec, name, sides) for name, sides in tasks.items()]
        verdict.tasks = task_verdicts(cases, request.correction)
        verdict.summary += regressions_in_words(verdict.tasks)
        for task in verdict.tasks:
            task.warnings = with_advice_on_labels(task, tasks[task.name])
    columns, column_warnings = further_columns(
        systems, alpha, paired=request.paired, paired_replicates=request.paired_replicates
    )
    verdict.warnings = [
        *_misspelt_metric(request),
        *aligned.warnings,
        *_depends_on_missing(request, spec, aligned, verdict.verdict),
        *judge_caveats(systems, verdict, partial(_outcome, request, spec)),
        *regression_caveats(verdict.tasks or []),
        *disagreement_caveats(systems, spec.scale, measured.test.difference),
        *unshared,
        *_layout_caveats(systems),
        *with_advice_on_labels(verdict, systems),
        *column_warnings,
    ]
    if verdict.detectable_difference is None and chosen.test.rests_on_disagreements:
        message = "The systems disagree on too few items for any difference to be found 80% of the time. Add items."
        verdict.warnings.append(caveat("few_disagreements", message))
    return Comparison(
        **dict(verdict),
        baseline=mean_of(systems[0], 1 - request.alpha, request.alpha),
        candidate=mean_of(systems[1], 1 - request.alpha, request.alpha),
        counts=chosen.table,
        correlation=correlation_between(*systems) if request.paired else None,
        item_only_interval=interval_of(chosen.item_only.bounds(alpha) if chosen.item_only else None, 1 - alpha),
        metrics=columns,
    ).in_context(verdict.context, simulated=request.simulated)
