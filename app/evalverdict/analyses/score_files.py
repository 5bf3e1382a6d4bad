"""What files of scores come to. Readers make it and reports show it."""

from evalverdict.analyses.comparison import Comparison
from evalverdict.analyses.leaderboard import Leaderboard
from evalverdict.analyses.mean import MeanResult
from evalverdict.analyses.results import Result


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
