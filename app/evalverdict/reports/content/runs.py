"""The report of a verdict on runs."""

from evalverdict.analyses.verdicts.pairing import keys_of, paired_by
from evalverdict.analyses.verdicts.runs import VerdictRequest, run_values
from evalverdict.analyses.verdicts.suites.request import Aggregate, SuiteRequest
from evalverdict.contract.text import counted, digits_to_tell_apart, number, short
from evalverdict.decision.verdict import Outcome, Verdict
from evalverdict.reports.content.charts import Axis, SeedChart
from evalverdict.reports.content.curves import curves_section
from evalverdict.reports.content.report import Grid, Report, Section, column_format, ends, figure, level_of
from evalverdict.reports.content.tasks import task_differences
from evalverdict.reports.content.verdicts import side_names, verdict_report

_MOST_RUNS_DRAWN, _MOST_RUNS_LISTED = 200, 30


def runs_report(verdict: Verdict, request: VerdictRequest | None = None) -> Report:
    """Without the request, the runs are not shown one by one."""
    if verdict.verdict is Outcome.FAILED:
        return verdict_report(verdict, [])
    digits = digits_to_tell_apart(verdict.baseline_mean or 0.0, verdict.candidate_mean or 0.0)
    is_suite = isinstance(request, SuiteRequest) or verdict.average != "mean"
    columns = {
        "System": list(side_names(verdict)),
        verdict.average.capitalize(): [
            figure(verdict.baseline_mean, digits),
            figure(verdict.candidate_mean, digits),
        ],
    }
    if not is_suite:
        columns["SD"] = [figure(verdict.baseline_sd, 3), figure(verdict.candidate_sd, 3)]
    if request is not None:
        columns["Runs"] = [
            "n/a" if verdict.target is not None else f"{len(request.baseline):,}",
            f"{len(request.candidate):,}",
        ]
    text = _about_aggregate(request) if isinstance(request, SuiteRequest) else ""
    evidence = [Section("Systems", text, Grid.of_columns(columns)), *_probability(verdict), *task_differences(verdict)]
    if request is not None and not is_suite:
        evidence += [*curves_section(request), _runs(verdict, request, digits)]
    return verdict_report(verdict, evidence)


def _about_aggregate(request: SuiteRequest) -> str:
    aggregate = request.aggregate.replace("_", " ")
    text = f"The {aggregate} is taken over all runs."
    if request.paired:
        text = f"The {aggregate} is taken over the tasks of each seed, and averaged over the seeds."
        if request.aggregate is Aggregate.INTERQUARTILE_MEAN:
            text += " Papers take it over all runs, as an unpaired verdict does."
    if request.references:
        text += " Each task's scores are on the scale of its references, from 0 to 1."
    return text


def _probability(verdict: Verdict) -> list[Section]:
    if not (chance := verdict.probability_of_improvement):
        return []
    text = "On a task picked at random, a run of the candidate beats one of the baseline with probability "
    text += f"{chance.estimate:.2f}"
    if chance.interval:
        text += f" ({level_of(chance.interval)} {ends(chance.interval, '{:.2f}'.format)})"
    return [Section("Probability of improvement", f"{text}.")]


def _runs(verdict: Verdict, request: VerdictRequest, digits: int) -> Section:
    values = run_values(request, request.metric_spec)
    baseline, candidate = (side[:_MOST_RUNS_DRAWN] for side in values)
    text, worse, grid = "", [], None
    paired = request.paired and request.metric_spec.target is None
    noun = "fold" if request.folds else paired_by(request.baseline)
    if paired:
        gains = [verdict.direction.sign * (after - before) for before, after in zip(*values, strict=True)]
        text = f"The candidate is better on {sum(gain > 0 for gain in gains):,} of {counted(len(gains), noun)}."
        worse = [gain < 0 for gain in gains[:_MOST_RUNS_DRAWN]]
    if paired and len(baseline) <= _MOST_RUNS_LISTED:
        written = column_format(baseline + candidate, digits)
        rows = [
            [short(key), written(before), written(after), number(after - before)]
            for key, before, after in zip(keys_of("baseline", request.baseline), baseline, candidate, strict=True)
        ]
        grid = Grid([noun.capitalize(), "Baseline", "Candidate", "Difference"], rows)
    chart = SeedChart(baseline, candidate, worse, Axis(baseline + candidate), f"Each run's {verdict.metric}")
    if request.metric_spec.target is not None:
        chart.baseline_label = "target"
    if max(map(len, values)) > _MOST_RUNS_DRAWN:
        chart.description += f" (the first {_MOST_RUNS_DRAWN})"
    return Section("Runs", text, grid, chart)
