"""What files of scores come to. Readers make it and reports show it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evalverdict.analyses.comparisons.comparison import Comparison
from evalverdict.analyses.leaderboards.leaderboard import Leaderboard
from evalverdict.analyses.mean import MeanResult
from evalverdict.contract.results import Interval, Record, Result


class Reported(Record):
    """Our figure in the terms of a file's own headline, such as a perplexity or a percentage."""

    estimate: float
    """Our estimate in those terms."""
    interval: Interval | None
    """Our interval in those terms."""
    stated: float | None
    """The file's own figure; null if no one figure covers the system's tasks."""


class SystemResult(MeanResult):
    """The mean of a system that was read from files."""

    reported: Reported | None
    """Null unless the files state a headline for it."""


class ScoreFileResult(Result):
    """The systems that the files hold, and the analysis that suits their number."""

    summary: str = ""
    """The summary of the comparison or the leaderboard, or the one system's score in a sentence."""
    metric: str
    """The column or scorer that was read."""
    systems: list[SystemResult]
    """The systems that were analysed, in the order met."""
    comparison: Comparison | None
    """For two systems; else null."""
    leaderboard: Leaderboard | None
    """For more than two; else null."""


@dataclass(frozen=True)
class FilesRead:
    """What a report says of the files. It is no part of a result, so that a file's name cannot change an answer."""

    files: Sequence[str]
    systems: Sequence[str]
    """All the systems that the files hold, whether or not they were analysed."""
    columns: Sequence[str]
    baseline_named: bool
    metrics: Sequence[str]
    """The metrics that could be judged."""
    tasks: Sequence[str]
    filters: Sequence[str]
    conditions: Mapping[str, Sequence[str]]
