"""Released import paths whose code now lives elsewhere. Each hands its names on from the top level."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import evalverdict

MOVED = {
    "batches": (
        "ProportionEntry MeanEntry VerdictEntry IntervalBatchRequest IntervalBatch VerdictBatchRequest "
        "VerdictBatch interval_batch judge_batch"
    ),
    "bootstrap": "BootstrapMethod BootstrapRequest BootstrapResult bootstrap_interval",
    "bootstrap_statistics": "Statistic",
    "budget": "BudgetRequest BudgetOption BudgetPlan plan_budget",
    "comparison": "ComparisonRequest Comparison compare",
    "criteria": "Direction Scale ImprovementMode MetricSpec GuardrailSpec Stream",
    "further_columns": "MetricComparison",
    "leaderboard": "LeaderboardRequest LeaderboardRow Pair Winner Leaderboard rank_systems",
    "limits": "Limits",
    "mcnemar": "McNemarMethod DiscordantCounts PairedTable McNemarRequest McNemarResult mcnemar_test",
    "mean": "MeanRequest ReplicateSpread MeanResult mean_interval",
    "means": "MeansMethod MeansRequest MeansResult means_test",
    "pass_at_k": "PassAtKRequest PassAtKResult pass_at_k",
    "plans": (
        "PrecisionPlanRequest PrecisionPlan PairedPilot PairedPlanRequest UnpairedPlanRequest MeansPlanRequest "
        "PowerPlan PairedPlan plan_precision plan_paired plan_unpaired plan_means"
    ),
    "proportion": "ProportionMethod Tally ProportionRequest ProportionResult proportion_interval",
    "refusal": "FieldError Problem Refusal",
    "requests": "parse",
    "results": "Interval Caveat",
    "runs": "Run VerdictRequest judge",
    "score_files": "ScoreFileResult",
    "scores": "Missing Scores",
    "two_proportions": "TwoProportionsMethod TwoProportionsRequest TwoProportionsResult two_proportions_test",
    "verdict": "Outcome Action GuardrailStatus NextStep GuardrailVerdict Verdict",
}


def keep_importable(package: ModuleType) -> None:
    for name, names in MOVED.items():
        path = f"{package.__name__}.{name}"
        # A path may have become a folder, as `plans` has.
        module = importlib.import_module(path) if find_spec(path) else ModuleType(path)
        module.__spec__ = module.__spec__ or ModuleSpec(path, None)
        _forward(module, names.split())
        sys.modules[path] = module
        setattr(package, name, module)


def _forward(module: ModuleType, names: list[str]) -> None:
    def find(name: str) -> Any:
        if name not in names:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return getattr(evalverdict, name)

    vars(module).update(__getattr__=find, __all__=names)
