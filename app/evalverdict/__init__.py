"""Is a change to a model, a prompt or a training run real? The same functions that the routes call."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evalverdict.analyses.bootstrap import BootstrapRequest, bootstrap_interval
    from evalverdict.analyses.comparison import Comparison, ComparisonRequest, compare
    from evalverdict.analyses.criteria import MetricSpec
    from evalverdict.analyses.leaderboard import Leaderboard, LeaderboardRequest, rank_systems
    from evalverdict.analyses.mean import MeanRequest, mean_interval
    from evalverdict.analyses.refusal import Refusal
    from evalverdict.analyses.requests import parse
    from evalverdict.analyses.runs import Run, VerdictRequest, judge
    from evalverdict.analyses.scores import Scores
    from evalverdict.analyses.verdict import Verdict

__version__ = "1.0.0"
__all__ = [
    "BootstrapRequest",
    "Comparison",
    "ComparisonRequest",
    "Leaderboard",
    "LeaderboardRequest",
    "MeanRequest",
    "MetricSpec",
    "Refusal",
    "Run",
    "Scores",
    "Verdict",
    "VerdictRequest",
    "bootstrap_interval",
    "compare",
    "judge",
    "mean_interval",
    "parse",
    "rank_systems",
]
_MODULES = ("requests", "runs", "mean", "comparison", "leaderboard", "bootstrap")


def __getattr__(name: str) -> Any:
    """Names load on first use, so that `evalverdict --help` does not wait for SciPy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (importlib.import_module(f"evalverdict.analyses.{module}") for module in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
