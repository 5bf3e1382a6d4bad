"""What files of scores come to. Readers make it and reports show it."""

from evalverdict.analyses.comparisons.comparison import Comparison
from evalverdict.analyses.leaderboards import Leaderboard
from evalverdict.contract.context import WithContext
from evalverdict.contract.results import Interval, Record
from evalverdict.scores.mean import MeanResult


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


class ScoreFileResult(WithContext):
    """The systems that the files hold, and the analysis that suits their number."""

    summary: str = ""
    """That of the comparison or the leaderboard, or the one system's score in a sentence."""
    metric: str
    """The column or scorer that was read."""
    systems: list[SystemResult]
    """The systems that were analysed, in the order met."""
    comparison: Comparison | None
    """For two systems; else null."""
    leaderboard: Leaderboard | None
    """For more than two; else null."""
