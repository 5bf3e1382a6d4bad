"""What a loop will spend on a hypothesis and how often it will adopt it, by running the evaluator on simulated runs."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from evalverdict.analyses.simulations.world import Rate, few_trials, rate_of
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.fields import MAX_MAGNITUDE, Number, PositiveCount, Probability, Seed, Size
from evalverdict.contract.limits import Workload
from evalverdict.contract.requests import AtAlpha
from evalverdict.contract.results import Record, Result
from evalverdict.decision import next_step
from evalverdict.decision.criteria import Direction, ImprovementMode, MetricSpec, Noise, RunRules
from evalverdict.decision.table import Ruling
from evalverdict.decision.verdict import Action
from evalverdict.designs.runs import Runs, Sample
from evalverdict.methods.choice import measure
from evalverdict.stats.numerics import generator


class LoopPlanRequest(AtAlpha):
    """A sequential, unpaired loop that knows its noise and adds one run at a time. Sizes are in the metric's unit."""

    standard_deviation: Annotated[float, Field(strict=True, gt=0, le=MAX_MAGNITUDE)]
    """The standard deviation of one run. The loop is given it as `noise`."""
    gains: Annotated[list[Number], Field(min_length=1, max_length=1000, fail_fast=True)]
    """True gains to try: 0 for a change that does nothing, and below 0 for harm."""
    improvement_threshold: Size
    """The smallest gain that matters."""
    max_n: PositiveCount = 10
    """The most runs that you will pay for, on each side."""
    futility: Probability | None = None
    """The chance of adoption under which the loop gives up, such as 0.1. If not given, it never does."""
    baseline_runs: PositiveCount = 1
    """The runs that the baseline already has. It gets more when the candidate would pass it."""
    trials: Annotated[PositiveCount, Field(ge=2)] = 2000
    """How many hypotheses to simulate for each gain."""
    seed: Seed = 0
    """Fixes the draws. Every gain meets the same noise."""

    def workload(self) -> Workload:
        runs = max(self.max_n, self.baseline_runs)
        advice = "lower `trials` or `max_n`, or give fewer `gains`"
        looks = self.trials * sum(map(self._looks, self.gains))
        return Workload(looks * (9e-5 + 3e-7 * runs), advice, 100 * runs + 50 * self.trials, scores=runs)

    def _looks(self, gain: float) -> float:
        """More than a hypothesis takes on average. It is settled once the half-width is under its distance to go."""
        threshold = self.improvement_threshold
        distance = max(abs(gain - threshold), min(abs(gain), threshold)) / self.standard_deviation
        looks = min(self.max_n, 2 + 8 * (3 - math.log(self.alpha)) / min(max(distance, 1e-6), 1e6) ** 2)
        # Giving up was measured to save over half of the runs on the slowest hypotheses.
        return min(looks, 2 + 0.4 * self.max_n) if (self.futility or 0) >= 0.05 else looks


class LoopPlanRow(Record):
    """What becomes of hypotheses with one true gain."""

    gain: float
    """As given."""
    adopted: Rate
    """The share that ended in `adopt`."""
    mean_runs: float
    """The candidate's runs, on average."""
    mean_added_baseline_runs: float
    """The runs that the baseline needed beyond `baseline_runs`, on average. Later hypotheses get them free."""


class LoopPlan(Result):
    """The cost and the yield of a loop."""

    rows: list[LoopPlanRow]
    """One for each gain, in the order given."""


@takes_fields
def plan_loop(request: LoopPlanRequest) -> LoopPlan:
    """How often a loop adopts a change of each true gain, and how many runs that takes. Runs are taken as normal."""
    rules = RunRules(paired=False, sequential=True, max_n=request.max_n, futility=request.futility, guardrails=[])
    spec = MetricSpec(
        name="gain",
        direction=Direction.HIGHER_IS_BETTER,
        improvement_mode=ImprovementMode.ABSOLUTE,
        improvement_threshold=request.improvement_threshold,
        noise=Noise(standard_deviation=request.standard_deviation),
    )
    first_look = measure(Runs.of(rules, spec, Sample.of([0.0] * request.baseline_runs), Sample.of([0.0])))
    return LoopPlan(
        method=first_look.method,
        warnings=next_step.max_n_caveats(first_look, request.alpha, rules) + few_trials(request.trials),
        rows=[_row(request, rules, spec, gain) for gain in request.gains],
    )


def _row(request: LoopPlanRequest, rules: RunRules, spec: MetricSpec, gain: float) -> LoopPlanRow:
    rng, sd, adopted, runs = generator(request.seed), request.standard_deviation, [], []
    for _ in range(request.trials):
        baseline = rng.normal(0, sd, max(request.baseline_runs, request.max_n)).tolist()
        candidate = rng.normal(gain, sd, request.max_n).tolist()
        n, action = 0, Action.RUN_MORE
        while action is Action.RUN_MORE:
            n += 1
            sides = Sample.of(baseline[: max(n, request.baseline_runs)]), Sample.of(candidate[:n])
            ruling = Ruling(spec, measure(Runs.of(rules, spec, *sides)), request.alpha)
            action = next_step.of_metric(ruling, rules).action
        adopted.append(action is Action.ADOPT)
        runs.append(n)
    return LoopPlanRow(
        gain=gain,
        adopted=rate_of([np.array(adopted)]),
        mean_runs=float(np.mean(runs)),
        mean_added_baseline_runs=float(np.maximum(np.array(runs) - request.baseline_runs, 0).mean()),
    )
