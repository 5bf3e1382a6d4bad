"""A verdict on the aggregate of several tasks, and on each of them."""

import numpy as np

from evalverdict.analyses.task_verdicts import add_tasks, task_rules, task_verdicts
from evalverdict.analyses.verdicts.runs import check_units, first_failure
from evalverdict.analyses.verdicts.suites.aggregates import Values, measure_aggregate
from evalverdict.analyses.verdicts.suites.probability import probability_of_improvement
from evalverdict.analyses.verdicts.suites.request import SuiteRequest
from evalverdict.analyses.verdicts.suites.runs import SuiteRuns
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.scale import Scale
from evalverdict.contract.text import listing, percent, quoted
from evalverdict.decision.criteria import Goal, MetricSpec
from evalverdict.decision.evidence import Case, Evidence
from evalverdict.decision.overruling import heed_doubts
from evalverdict.decision.ruling import rule_on
from evalverdict.decision.verdict import TaskVerdict, Verdict
from evalverdict.designs.runs import Runs, Sample
from evalverdict.methods.choice import measure

# Of two or three tasks on one scale, one has over half of the variance by chance. It must also be this far ahead.
_TIMES_THE_OTHERS = 4
_NO_BASELINE = caveat(
    "undefined",
    "A `target` is for the aggregate, so there is no verdict on each task and no probability of improvement. "
    "Judge against a baseline's runs for those.",
)


def _guardrails(request: SuiteRequest, main: SuiteRuns) -> list[tuple[MetricSpec, Evidence]]:
    """Guardrails are aggregated as the metric is, but in their own units."""
    suites, found = {request.metric_spec.target is None: main}, list[Evidence]()
    for spec in request.guardrails:
        if failure := first_failure(request, spec):
            found.append(failure)
            continue
        if (with_baseline := spec.target is None) not in suites:
            suites[with_baseline] = SuiteRuns(request, with_baseline=with_baseline)
        suite = suites[with_baseline]
        values = [side.values(spec, None) for side in suite.sides]
        found.append(measure_aggregate(request, spec, suite, values))
    return list(zip(request.guardrails, found, strict=True))


def _tasks(request: SuiteRequest, suite: SuiteRuns, values: list[Values]) -> list[TaskVerdict]:
    rules, spec = task_rules(request), request.metric_spec
    if spec.noise and spec.noise.standard_deviation:
        # It is the noise of an aggregate, and one task's is larger.
        spec = spec.model_copy(update={"noise": None})
    before, after = (
        [Sample.of(tested[runs].tolist(), own[runs].tolist()) for runs in side.tasks.split()]
        for side, (own, tested) in zip(suite.sides, values, strict=True)
    )
    cases = [
        Case(rules, spec, measure(Runs.of(rules, spec, old, new)), [], request.names, name)
        for name, old, new in zip(suite.names, before, after, strict=True)
    ]
    return task_verdicts(cases, request.correction)


def _scale_caveats(request: SuiteRequest, suite: SuiteRuns, values: list[Values], *, doubt: bool) -> list[Caveat]:
    """`doubt` is whether the ranks of the runs, which know no scale, speak against the candidate."""
    if turned := sorted(set(request.reversed_tasks()).intersection(suite.names)):
        message = f"The references of {listing(turned)} have `high` under `low`, so a lower score counted as better."
        return [caveat("reversed_references", f"{message} If it is not, swap the two.")]
    if request.references is not None or request.metric_spec.scale is Scale.LOG or len(suite.names) < 2:
        return []
    columns = [tested for _, tested in values]
    if request.paired and len(columns) == 2:
        columns = [columns[1] - columns[0]]
    unit = max(np.abs(column).max() for column in columns) or 1.0
    variances = sum(
        side.tasks.totals(side.averaging.influences(column / unit) ** 2 * ~side.averaging.alone[side.tasks.of_item])
        for side, column in zip(suite.sides, columns, strict=False)
    )
    largest, total = np.max(variances), np.sum(variances)
    if largest <= max(total / 2, _TIMES_THE_OTHERS * (total - largest) / (len(suite.names) - 1), 1e-24):
        return []
    message = (
        f"{quoted(suite.names[int(np.argmax(variances))])} has {percent(largest / total, 2)} of the variance, so it "
        "may decide the verdict alone. Give `references` to put the tasks on one scale, or use `scale: log`."
    )
    return [caveat("unequal_scales", message, doubt=doubt)]


@takes_fields
def judge_suite(request: SuiteRequest) -> Verdict:
    """A verdict on a change from runs on several tasks: on their aggregate, and on each task."""
    spec, request = request.metric_spec, request.with_folds_settled()
    if failure := first_failure(request, spec):
        return rule_on(Case(request, spec, failure, [(each, failure) for each in request.guardrails], request.names))
    suite = SuiteRuns(request, with_baseline=spec.target is None)
    references = suite.references(request)
    values = [side.values(spec, references) for side in suite.sides]
    if len(values) == 2 and references is None:
        check_units(spec, values[0][0].tolist(), values[1][0].tolist())
    measured = measure_aggregate(request, spec, suite, values)
    guardrails = _guardrails(request, suite)
    verdict = rule_on(Case(request, spec, measured, guardrails, request.names, could_be_sequential=not request.folds))
    if spec.target is not None:
        verdict.warnings += [*_scale_caveats(request, suite, values, doubt=False), _NO_BASELINE]
        return verdict
    add_tasks(verdict, _tasks(request, suite, values), request.goal)
    gains = [spec.direction.sign * tested for _, tested in values]
    chance = probability_of_improvement(suite, gains, verdict.applied_alpha, paired=request.paired)
    # The interval takes the runs as independent, and folds are not.
    verdict.probability_of_improvement = chance.model_copy(update={"interval": None}) if request.folds else chance
    doubt = request.goal is Goal.IMPROVE and chance.estimate < 0.5
    verdict.warnings += _scale_caveats(request, suite, values, doubt=doubt)
    heed_doubts(verdict)
    return verdict
