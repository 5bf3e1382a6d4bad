"""The report of a verdict on runs or on items."""

from evalverdict.analyses.comparisons.comparison import Comparison
from evalverdict.analyses.task_verdicts import regressed_tasks
from evalverdict.analyses.verdicts.runs import VerdictRequest, run_values
from evalverdict.analyses.verdicts.suites.request import Aggregate, SuiteRequest
from evalverdict.contract.results import Interval
from evalverdict.contract.scale import Scale
from evalverdict.contract.text import confidence_label, counted, digits_to_tell_apart, listing, number, percent, short
from evalverdict.decision.criteria import ImprovementMode
from evalverdict.decision.verdict import Judgement, Outcome, Verdict
from evalverdict.reports.content.charts import Axis, EffectChart, SeedChart, Span
from evalverdict.reports.content.judges import judge_section
from evalverdict.reports.content.methods import in_words
from evalverdict.reports.content.report import Grid, Report, Section, column_format, ends, figure
from evalverdict.reports.content.tasks import average_in_words, task_differences

_MOST_RUNS_DRAWN, _MOST_RUNS_LISTED = 200, 30


def runs_report(
    verdict: Verdict, request: VerdictRequest, names: tuple[str, str] = ("baseline", "candidate")
) -> Report:
    has_target = request.metric_spec.target is not None
    if has_target:
        names = "target", names[1]
    if verdict.verdict is Outcome.FAILED:
        return _report(verdict, names, [], [])
    if isinstance(request, SuiteRequest):
        return _report(verdict, names, _suite(verdict, request, names), [])
    values = run_values(request, request.metric_spec)
    digits = digits_to_tell_apart(verdict.baseline_mean or 0.0, verdict.candidate_mean or 0.0)
    summaries = (verdict.baseline_mean, verdict.baseline_sd), (verdict.candidate_mean, verdict.candidate_sd)
    rows = [
        [name, figure(mean, digits), figure(sd, 3), f"{len(runs):,}"]
        for name, (mean, sd), runs in zip(names, summaries, values, strict=True)
    ]
    if has_target:
        rows[0][-1] = "n/a"
    means = Section("Systems", grid=Grid(["System", "Mean", "SD", "Runs"], rows))
    return _report(verdict, names, [means, _runs(verdict, request, values, digits)], [])


def _suite(verdict: Verdict, request: SuiteRequest, names: tuple[str, str]) -> list[Section]:
    aggregate = request.aggregate.replace("_", " ")
    text = f"The {aggregate} is taken over all runs."
    if request.paired:
        text = f"The {aggregate} is taken over the tasks of each seed, and averaged over the seeds."
        if request.aggregate is Aggregate.INTERQUARTILE_MEAN:
            text += " Papers take it over all runs, as an unpaired verdict does."
    if request.references:
        text += " Each task's scores are on the scale of its references, from 0 to 1."
    digits = digits_to_tell_apart(verdict.baseline_mean or 0.0, verdict.candidate_mean or 0.0)
    counts = (
        "n/a" if request.metric_spec.target is not None else f"{len(request.baseline):,}",
        f"{len(request.candidate):,}",
    )
    means = figure(verdict.baseline_mean, digits), figure(verdict.candidate_mean, digits)
    rows = [list(row) for row in zip(names, means, counts, strict=True)]
    sections = [Section("Systems", text, Grid(["System", aggregate.capitalize(), "Runs"], rows))]
    if chance := verdict.probability_of_improvement:
        text = "On a task picked at random, a run of the candidate beats one of the baseline with probability "
        text += f"{chance.estimate:.2f}"
        if chance.interval:
            text += f" ({confidence_label(chance.interval.confidence)} CI {ends(chance.interval, '{:.2f}'.format)})"
        sections.append(Section("Probability of improvement", f"{text}."))
    return sections + task_differences(verdict)


def comparison_report(result: Comparison) -> Report:
    names = result.baseline.name or "baseline", result.candidate.name or "candidate"
    digits = digits_to_tell_apart(result.baseline.estimate, result.candidate.estimate)
    written = column_format([result.baseline.estimate, result.candidate.estimate], digits)
    level = confidence_label(1 - result.significance_threshold)
    rows = [
        [name, written(side.estimate), ends(side.interval, written), f"{side.n_items:,}", f"{side.n_scores:,}"]
        for name, side in zip(names, (result.baseline, result.candidate), strict=True)
    ]
    evidence = [Section("Systems", grid=Grid(["System", "Mean", f"{level} CI", "Items", "Scores"], rows))]
    evidence += judge_section([result.baseline, result.candidate], names)
    evidence += task_differences(result, average_in_words(result.baseline))
    if table := result.counts:
        cells = [
            ["Baseline right", f"{table.both:,}", f"{table.baseline_only:,}"],
            ["Baseline wrong", f"{table.candidate_only:,}", f"{table.neither:,}"],
        ]
        text = (
            f"Only the {counted(table.baseline_only + table.candidate_only, 'item')} on which they differ are evidence."
        )
        evidence.append(Section("Item by item", text, Grid(["Items", "Candidate right", "Candidate wrong"], cells)))
    if result.item_only_interval:
        text = f"On these example sets the difference is {ends(result.item_only_interval)}"
        text += f"; on others like them, {ends(result.interval)}."
        evidence.append(Section("Example sets", text))
    costs = [
        [name, figure(each.baseline_mean), figure(each.candidate_mean), figure(each.difference, 3), ends(each.interval)]
        for name, each in result.metrics.items()
    ]
    header = ["Metric", "Baseline", "Candidate", "Difference", f"{confidence_label(1 - result.applied_alpha)} CI"]
    return _report(result, names, evidence, [Section("Cost", grid=Grid(header, costs))] if costs else [])


def _report(verdict: Verdict, names: tuple[str, str], evidence: list[Section], costs: list[Section]) -> Report:
    sections = [*_effect(verdict), *evidence, *costs]
    if verdict.guardrails:
        rows = [
            [
                each.metric,
                each.status,
                _size(each, each.improvement),
                _ends(each, each.improvement_interval),
                _size(each, each.improvement_threshold),
            ]
            for each in verdict.guardrails
        ]
        sections.append(
            Section("Guardrails", grid=Grid(["Metric", "Status", "Improvement", "CI", "Harm allowed"], rows))
        )
    if verdict.verdict is not Outcome.FAILED:
        sections.append(Section("Smallest detectable difference", _detectable(verdict)))
    direction = verdict.direction.replace("_", " ")
    level = f"alpha = {verdict.applied_alpha:.3g}"
    method = f"{in_words(verdict.method)}. Two-sided at {level}, on the {verdict.scale} scale; {direction}."
    subject = "" if verdict.hypothesis_id is None else f"{short(verdict.hypothesis_id)}: "
    lead = verdict.rationale.removeprefix(f"{verdict.verdict}: ")
    if regressed := regressed_tasks(verdict.tasks):
        lead += f" It regressed on {listing(regressed)}."
    return Report(
        f"{subject}{names[1]} against {names[0]}",
        verdict.verdict,
        lead,
        verdict.warnings,
        [*sections, Section("Method", method)],
    )


def _size(verdict: Judgement, value: float | None) -> str:
    relative = verdict.improvement_mode is ImprovementMode.RELATIVE
    return percent(value) if relative and value is not None else figure(value, 3)


def _ends(verdict: Judgement, interval: Interval | None) -> str:
    return "n/a" if interval is None else f"{_size(verdict, interval.low)} to {_size(verdict, interval.high)}"


def _effect(verdict: Verdict) -> list[Section]:
    if verdict.improvement is None:
        return []
    interval, threshold = verdict.improvement_interval, verdict.improvement_threshold
    span = Span.of(verdict.improvement, interval)
    label = percent if verdict.improvement_mode is ImprovementMode.RELATIVE else number
    text = f"{_size(verdict, verdict.improvement)}{' in logs' if verdict.scale is Scale.LOG else ''}"
    text += (
        f", {confidence_label(interval.confidence)} CI {_ends(verdict, interval)}" if interval else ", with no interval"
    )
    text += f", against a threshold of {_size(verdict, threshold)}." if threshold else "."
    chart = EffectChart(span, threshold, Axis([*span, threshold, -threshold], label), f"Improvement: {text}")
    return [Section("Improvement", f"{text} Positive is better.", chart=chart)]


def _runs(verdict: Verdict, request: VerdictRequest, values: tuple[list[float], list[float]], digits: int) -> Section:
    baseline, candidate = (side[:_MOST_RUNS_DRAWN] for side in values)
    text, worse, grid = "", [], None
    paired = request.paired and request.metric_spec.target is None
    if paired:
        gains = [verdict.direction.sign * (after - before) for before, after in zip(*values, strict=True)]
        text = f"The candidate is better on {sum(gain > 0 for gain in gains):,} of {counted(len(gains), 'seed')}."
        worse = [gain < 0 for gain in gains[:_MOST_RUNS_DRAWN]]
    if paired and len(baseline) <= _MOST_RUNS_LISTED:
        written = column_format(baseline + candidate, digits)
        rows = [
            [short(run.given_seed()), written(before), written(after), number(after - before)]
            for run, before, after in zip(request.baseline, baseline, candidate, strict=True)
        ]
        grid = Grid(["Seed", "Baseline", "Candidate", "Difference"], rows)
    chart = SeedChart(baseline, candidate, worse, Axis(baseline + candidate), f"Each run's {verdict.metric}")
    if request.metric_spec.target is not None:
        chart.baseline_label = "target"
    if max(map(len, values)) > _MOST_RUNS_DRAWN:
        chart.description += f" (the first {_MOST_RUNS_DRAWN})"
    return Section("Runs", text, grid, chart)


def _detectable(verdict: Verdict) -> str:
    if verdict.detectable_difference is None:
        return "This much data cannot be relied on to find a difference of any size."
    if not verdict.detectable_difference:
        return "The metric is exact, so any difference is found."
    size = number(verdict.detectable_difference) + (" in logs" if verdict.scale is Scale.LOG else "")
    return f"This much data has an 80% chance of finding a true difference of {size}. A smaller one may be missed."
