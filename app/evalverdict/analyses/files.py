"""What files of scores come to. Readers make it and reports show it."""

from evalverdict.analyses.comparisons.comparison import Comparison
from evalverdict.analyses.leaderboards import Leaderboard
from evalverdict.contract.results import Result
from evalverdict.scores.mean import MeanResult


class ScoreFileResult(Result):
    """The systems that the files hold, and the analysis that suits their number."""

    metric: str
    """The column or scorer that was read."""
    systems: list[MeanResult]
    """The systems that were analysed, in the order met."""
    comparison: Comparison | None
    """For two systems; else null."""
    leaderboard: Leaderboard | None
    """For more than two; else null."""
