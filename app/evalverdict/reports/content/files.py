"""The report of files of scores."""

from dataclasses import replace

from evalverdict.analyses.files import ScoreFileResult
from evalverdict.contract.text import short
from evalverdict.reports.content.comparisons import comparison_report
from evalverdict.reports.content.leaderboards import leaderboard_report, mean_report
from evalverdict.reports.content.report import Grid, Report, Section, column_format, ends, figure


def files_report(result: ScoreFileResult) -> Report:
    if result.comparison is not None:
        report = comparison_report(result.comparison)
    elif result.leaderboard is not None:
        report = leaderboard_report(result.leaderboard, result.metric)
    else:
        report = mean_report(result.systems[0], result.metric)
    scope, *others = report.sections
    return replace(report, warnings=result.warnings, sections=[scope, *_in_own_terms(result), *others])


def _in_own_terms(result: ScoreFileResult) -> list[Section]:
    """Only where the tool's figure is not the mean, as a perplexity is not."""
    figures = [(each, each.reported) for each in result.systems if each.reported and not each.judge]
    if all(own.estimate == each.estimate for each, own in figures):
        return []
    written = column_format([own.estimate for _, own in figures], 4)
    rows = [
        [each.name or "", written(own.estimate), ends(own.interval, written), figure(each.estimate)]
        for each, own in figures
    ]
    text = "The tool does not report the mean itself. The rest of this report is about the mean."
    return [Section("As its tool reports it", text, Grid(["System", short(result.metric), "Interval", "Mean"], rows))]
