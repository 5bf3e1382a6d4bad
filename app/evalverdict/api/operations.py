"""Every route under /v1. Adding one takes an entry here, an example, and `make openapi`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from evalverdict.analyses import corrections
from evalverdict.analyses import leaderboards as leaderboard
from evalverdict.analyses.comparisons import comparison
from evalverdict.analyses.files import ScoreFileResult
from evalverdict.analyses.intervals import batch as interval_batch
from evalverdict.analyses.intervals import bootstrap, mean, pass_at_k, proportion
from evalverdict.analyses.plans import budget, paired, precision, sizing, unpaired
from evalverdict.analyses.plans import means as means_plan
from evalverdict.analyses.significance import mcnemar, means, two_proportions
from evalverdict.analyses.simulations import coverage, items, power, selection
from evalverdict.analyses.verdicts import batch as verdict_batch
from evalverdict.analyses.verdicts import runs
from evalverdict.contract.requests import Request
from evalverdict.contract.results import Result
from evalverdict.decision.verdict import Verdict
from evalverdict.readers.options import RunFileOptions, ScoreFileOptions
from evalverdict.reports.content.leaderboards import leaderboard_report
from evalverdict.reports.content.report import Report
from evalverdict.reports.content.verdicts import comparison_report, runs_report
from evalverdict.scores.mean import MeanResult


@dataclass(frozen=True)
class Operation:
    path: str
    id: str
    summary: str
    request: type[Request]
    result: type[Result]
    analyse: Callable[[Any], Result] | None = None
    """None for a route that takes files."""
    report: Callable[[Any, Any], Report] | None = None
    """From the result and the request."""

    @property
    def takes_files(self) -> bool:
        return self.analyse is None

    @property
    def has_report(self) -> bool:
        return self.takes_files or self.report is not None


# Routes are tried in this order, so the busiest comes first.
_OPERATIONS = [
    Operation(
        "/v1/verdicts",
        "judge_runs",
        "Judge a change from runs with and without it",
        runs.VerdictRequest,
        Verdict,
        runs.judge,
        runs_report,
    ),
    Operation(
        "/v1/verdicts/batch",
        "judge_batch",
        "Judge many hypotheses as one family",
        verdict_batch.VerdictBatchRequest,
        verdict_batch.VerdictBatch,
        verdict_batch.judge_batch,
    ),
    Operation(
        "/v1/comparisons",
        "compare_systems",
        "Judge a change from two systems' scores on items",
        comparison.ComparisonRequest,
        comparison.Comparison,
        comparison.compare,
        lambda result, _: comparison_report(result),
    ),
    Operation(
        "/v1/leaderboards",
        "rank_systems",
        "Rank many systems, with the ranks that the data support",
        leaderboard.LeaderboardRequest,
        leaderboard.Leaderboard,
        leaderboard.rank_systems,
        lambda result, _: leaderboard_report(result),
    ),
    Operation(
        "/v1/files/scores", "compare_files", "Compare the systems in result files", ScoreFileOptions, ScoreFileResult
    ),
    Operation("/v1/files/runs", "judge_files", "Judge a change from a table of runs", RunFileOptions, Verdict),
    Operation(
        "/v1/intervals/proportion",
        "proportion_interval",
        "Put an interval on a count of successes",
        proportion.ProportionRequest,
        proportion.ProportionResult,
        proportion.proportion_interval,
    ),
    Operation(
        "/v1/intervals/mean",
        "mean_interval",
        "Put an interval on a mean score",
        mean.MeanRequest,
        MeanResult,
        mean.mean_interval,
    ),
    Operation(
        "/v1/intervals/bootstrap",
        "bootstrap_interval",
        "Bootstrap a statistic, or its paired difference",
        bootstrap.BootstrapRequest,
        bootstrap.BootstrapResult,
        bootstrap.bootstrap_interval,
    ),
    Operation(
        "/v1/intervals/pass-at-k",
        "pass_at_k",
        "Estimate pass@k",
        pass_at_k.PassAtKRequest,
        pass_at_k.PassAtKResult,
        pass_at_k.pass_at_k,
    ),
    Operation(
        "/v1/intervals/batch",
        "interval_batch",
        "Get many intervals in one call",
        interval_batch.IntervalBatchRequest,
        interval_batch.IntervalBatch,
        interval_batch.interval_batch,
    ),
    Operation(
        "/v1/tests/mcnemar",
        "mcnemar_test",
        "Test paired 0/1 scores",
        mcnemar.McNemarRequest,
        mcnemar.McNemarResult,
        mcnemar.mcnemar_test,
    ),
    Operation(
        "/v1/tests/two-proportions",
        "two_proportions_test",
        "Test two independent proportions",
        two_proportions.TwoProportionsRequest,
        two_proportions.TwoProportionsResult,
        two_proportions.two_proportions_test,
    ),
    Operation(
        "/v1/tests/means", "means_test", "Test two means", means.MeansRequest, means.MeansResult, means.means_test
    ),
    Operation(
        "/v1/corrections",
        "correct_p_values",
        "Adjust a family of p-values",
        corrections.CorrectionsRequest,
        corrections.CorrectionsResult,
        corrections.correct,
    ),
    Operation(
        "/v1/plans/precision",
        "plan_precision",
        "Plan the items for an interval's width",
        precision.PrecisionPlanRequest,
        precision.PrecisionPlan,
        precision.plan_precision,
    ),
    Operation(
        "/v1/plans/paired",
        "plan_paired",
        "Plan a paired comparison of 0/1 scores",
        paired.PairedPlanRequest,
        paired.PairedPlan,
        paired.plan_paired,
    ),
    Operation(
        "/v1/plans/unpaired",
        "plan_unpaired",
        "Plan an unpaired comparison of 0/1 scores",
        unpaired.UnpairedPlanRequest,
        sizing.PowerPlan,
        unpaired.plan_unpaired,
    ),
    Operation(
        "/v1/plans/means",
        "plan_means",
        "Plan paired seeds or continuous scores",
        means_plan.MeansPlanRequest,
        sizing.PowerPlan,
        means_plan.plan_means,
    ),
    Operation(
        "/v1/plans/budget",
        "plan_budget",
        "Split a budget between items and samples",
        budget.BudgetRequest,
        budget.BudgetPlan,
        budget.plan_budget,
    ),
    Operation(
        "/v1/simulations/items",
        "simulate_items",
        "Simulate scores with a known truth",
        items.ItemsSimulationRequest,
        items.SimulatedItems,
        items.simulate_items,
    ),
    Operation(
        "/v1/simulations/coverage",
        "simulate_coverage",
        "Simulate how often intervals hold the truth",
        coverage.CoverageSimulationRequest,
        coverage.SimulatedCoverage,
        coverage.simulate_coverage,
    ),
    Operation(
        "/v1/simulations/power",
        "simulate_power",
        "Simulate a comparison's power",
        power.PowerSimulationRequest,
        power.SimulatedPower,
        power.simulate_power,
    ),
    Operation(
        "/v1/simulations/selection",
        "simulate_selection",
        "Simulate picking the best of many",
        selection.SelectionSimulationRequest,
        selection.SimulatedSelection,
        selection.simulate_selection,
    ),
]
OPERATIONS = {operation.id: operation for operation in _OPERATIONS}
