"""The report of files of scores."""

from dataclasses import replace

from evalverdict.analyses.files import ScoreFileResult
from evalverdict.reports.content.leaderboards import leaderboard_report, mean_report
from evalverdict.reports.content.report import Report
from evalverdict.reports.content.verdicts import comparison_report


def files_report(result: ScoreFileResult) -> Report:
    if result.comparison is not None:
        report = comparison_report(result.comparison)
    elif result.leaderboard is not None:
        report = leaderboard_report(result.leaderboard, result.metric)
    else:
        report = mean_report(result.systems[0], result.metric)
    return replace(report, warnings=result.warnings)
