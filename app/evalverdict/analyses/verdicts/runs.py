"""The evaluator: a verdict from training or evaluation runs."""

import functools
from collections import defaultdict
from collections.abc import Callable
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field

from evalverdict.analyses.verdicts.curves import curve_caveats, is_curve
from evalverdict.analyses.verdicts.pairing import are_folds, count_folds, partners
from evalverdict.analyses.verdicts.records import (
    Run,
    check_one_task,
    curve_seconds,
    curves_of,
    failure_of,
    plain_values,
    values_of,
)
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.checks import one_unit
from evalverdict.contract.fields import Name
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal, pointer_to
from evalverdict.contract.requests import Request, across_fields
from evalverdict.decision.criteria import MetricSpec, RunRules
from evalverdict.decision.evidence import Case, Evidence, Failure, Measurement
from evalverdict.decision.metric_names import names_a_rate
from evalverdict.decision.ruling import rule_on
from evalverdict.decision.verdict import Verdict
from evalverdict.designs.design import asked_traits
from evalverdict.designs.runs import Runs, Sample
from evalverdict.designs.traits import Trait
from evalverdict.methods.choice import can_be_sequential, check_options, measure


class VerdictRequest(RunRules):
    """Runs with and without a change."""

    is_suite: ClassVar[bool] = False

    metric_spec: MetricSpec
    """The metric to judge by."""
    baseline: Annotated[list[Run], Field(fail_fast=True, default_factory=list)]
    """Runs without the change: at least one, unless the metric and every guardrail have a `target`."""
    candidate: Annotated[list[Run], Field(min_length=1, fail_fast=True)]
    """Runs with it."""
    baseline_name: Name | None = None
    """What the summary and the report call the baseline."""
    candidate_name: Name | None = None
    """What they call the candidate."""

    @property
    def names(self) -> tuple[str | None, str | None]:
        return self.baseline_name, self.candidate_name

    @across_fields
    def _check_baseline(self) -> None:
        if not self.baseline and self.needs_baseline(self.metric_spec):
            raise Refusal.at(
                "/baseline", "Needs at least one run, unless the metric and every guardrail have a `target`"
            )

    @across_fields
    def _check_options(self) -> None:
        check_options(self.unit, self, self.metric_spec, pooled=self.pooled)

    @property
    def unit(self) -> Trait:
        return Trait.RUNS

    def judged_sides(self, spec: MetricSpec) -> dict[str, list[Run]]:
        """Against a target, the baseline's runs do not count."""
        return ({"baseline": self.baseline} if spec.target is None else {}) | {"candidate": self.candidate}

    def with_folds_settled(self) -> Self:
        """The request with the `folds` that its runs show. Folds get one look, whatever the budget."""
        sides = [runs for runs in (self.baseline, self.candidate) if self.folds is None and are_folds(runs)]
        if not (folds := self.folds or min(map(count_folds, sides), default=None)):
            return self
        settled = self.model_copy(update={"folds": folds, "sequential": False})
        check_options(self.unit, settled, self.metric_spec, pooled=self.pooled)
        can_be_sequential(asked_traits(self.metric_spec, self.paired, self.pooled) | {self.unit, Trait.FOLDS}, self)
        return settled

    def _threshold_holder(self) -> tuple[str, Request]:
        return "/metric_spec", self.metric_spec

    def workload(self) -> Workload:
        runs = max(len(self.baseline), len(self.candidate))
        seconds = (1.5e-4 + 3e-6 * runs) * (1 + len(self.guardrails))
        seconds += curve_seconds(self.baseline + self.candidate, [self.metric_spec, *self.guardrails])
        return Workload(seconds, "use fewer guardrails, or a shorter `hypothesis_id`", self.echo_bytes(), runs)


def run_values(request: VerdictRequest, spec: MetricSpec) -> tuple[list[float], list[float]]:
    """Both sides' values; when paired, in the order of the baseline's seeds."""
    baseline, candidate = _baseline_values(request, spec), values_of("candidate", request.candidate, spec)
    order = partners(request.baseline, request.candidate) if request.paired and spec.target is None else None
    return baseline, candidate if order is None else [candidate[index] for index in order]


def _baseline_values(request: VerdictRequest, spec: MetricSpec) -> list[float]:
    return values_of("baseline", request.baseline, spec) if spec.target is None else [spec.target]


def _on_scale(side: str, values: list[float], spec: MetricSpec) -> Sample:
    return Sample.on_scale(values, spec.scale, lambda index: pointer_to(side, index, "metrics", spec.name))


def check_units(
    spec: MetricSpec, baseline: list[float], candidate: list[float], pointers: tuple[str, str] | None = None
) -> None:
    # Most requests are spared the arrays, which would cost more than their test.
    if (max(baseline) <= 1) != (max(candidate) <= 1):
        before, after = pointers or ("/baseline" if spec.target is None else "/metric_spec/target", "/candidate")
        sides = {before: baseline, after: candidate}
        one_unit({pointer: np.array(values) for pointer, values in sides.items()}, of_a_rate=names_a_rate(spec.name))


def first_failure(request: VerdictRequest, spec: MetricSpec) -> Failure | None:
    """The candidate's goes first."""
    failures = (failure_of(side, runs, spec) for side, runs in reversed(request.judged_sides(spec).items()))
    return next(filter(None, failures), None)


def _evidence(request: VerdictRequest, spec: MetricSpec, order: Callable[[], list[int] | None]) -> Evidence:
    before, after = plain_values(request.baseline, spec.name), plain_values(request.candidate, spec.name)
    may_be_curves = False
    if before is None or after is None or spec.target is not None or spec.asks_for_curves:
        may_be_curves = True
        if failure := first_failure(request, spec):
            return failure
        before, after = _baseline_values(request, spec), values_of("candidate", request.candidate, spec)
    check_units(spec, before, after)
    baseline, candidate = _on_scale("baseline", before, spec), _on_scale("candidate", after, spec)
    if request.paired and spec.target is None and (places := order()):
        candidate = candidate._replace(values=[candidate.values[index] for index in places])
    measured = measure(Runs.of(request, spec, baseline, candidate))
    return with_curves_noted(measured, request, spec) if may_be_curves else measured


def with_curves_noted(measured: Measurement, request: VerdictRequest, spec: MetricSpec) -> Measurement:
    """The measurement says what was taken of the runs' curves. Those of different tasks may end at different steps."""
    by_task = defaultdict(list)
    for side, runs in request.judged_sides(spec).items():
        having = (run for run in runs if is_curve(run.metric(spec.name)))
        for run, curve in zip(having, curves_of(side, runs, spec), strict=True):
            by_task[str(run.task) if request.is_suite else ""].append(curve)
    if by_task:
        warnings = (warning for task in sorted(by_task) for warning in curve_caveats(by_task[task], spec))
        measured.of_curve = spec.curve_in_words
        measured.warnings += {warning.code: warning for warning in warnings}.values()
    return measured


def measure_runs(request: VerdictRequest) -> Case:
    """The metric and its guardrails, measured and not yet judged."""
    check_one_task(request.baseline, request.candidate)
    request = request.with_folds_settled()
    # The runs are paired only if a metric needs it, and once for all the guardrails.
    order: Callable[[], list[int] | None] = functools.partial(partners, request.baseline, request.candidate)
    order = functools.cache(order) if request.guardrails else order
    evidence = _evidence(request, request.metric_spec, order)
    failed = isinstance(evidence, Failure)
    guardrails = [(spec, evidence if failed else _evidence(request, spec, order)) for spec in request.guardrails]
    return Case(
        request, request.metric_spec, evidence, guardrails, request.names, could_be_sequential=not request.folds
    )


@takes_fields
def judge(request: VerdictRequest) -> Verdict:
    """A verdict on a change from runs with and without it. A run that failed gives `failed`, not an error."""
    return rule_on(measure_runs(request))
