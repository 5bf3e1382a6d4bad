"""The report that suits a result."""

from evalverdict.analyses.battles.ranking import BattleRanking
from evalverdict.analyses.comparisons.comparison import Comparison
from evalverdict.analyses.files import FileResult, FilesRead, ScoreFileResult
from evalverdict.analyses.leaderboards.leaderboard import Leaderboard
from evalverdict.analyses.mean import MeanResult
from evalverdict.analyses.queues.state import QueueState
from evalverdict.analyses.races.state import RaceState
from evalverdict.analyses.series.result import SeriesEntry, SeriesResult
from evalverdict.analyses.verdicts.runs import VerdictRequest
from evalverdict.contract.results import Result
from evalverdict.decision.verdict import Verdict
from evalverdict.reports.content.battles import battles_report
from evalverdict.reports.content.comparisons import comparison_report
from evalverdict.reports.content.fields import fields_report
from evalverdict.reports.content.files import files_report
from evalverdict.reports.content.leaderboards import leaderboard_report, mean_report
from evalverdict.reports.content.queues import queue_report
from evalverdict.reports.content.races import race_report
from evalverdict.reports.content.report import Report
from evalverdict.reports.content.runs import runs_report
from evalverdict.reports.content.scope import add_files
from evalverdict.reports.content.series import series_report


def report_of(result: Result, request: VerdictRequest | None = None, read: FilesRead | None = None) -> Report:
    """A result's report. With its `request` it lists the runs, and with `read` it names the files."""
    report = _by_kind(result, request)
    if read is not None:
        add_files(report, read)
    return report


def _by_kind(result: Result, request: VerdictRequest | None) -> Report:
    match result:
        case Comparison():
            return comparison_report(result)
        case Verdict():
            return runs_report(result, request)
        case Leaderboard():
            return leaderboard_report(result)
        case MeanResult():
            return mean_report(result)
        case BattleRanking():
            return battles_report(result)
        case QueueState():
            return queue_report(result)
        case RaceState():
            return race_report(result)
        case SeriesResult() | SeriesEntry():
            return series_report(result)
        case ScoreFileResult():
            return files_report(result)
        case FileResult() if inner := result.scores or result.runs or result.battles or result.series:
            return _by_kind(inner, request)
    return fields_report(result)
