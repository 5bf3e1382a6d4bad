"""The probability of improvement (Agarwal et al. 2021), with an interval that needs no resampling."""

import numpy as np

from evalverdict.analyses.verdicts.suites.runs import SuiteRuns
from evalverdict.contract.results import interval_of
from evalverdict.decision.verdict import ProbabilityOfImprovement
from evalverdict.stats.averaging import Averaging
from evalverdict.stats.clusters import Clusters, clustered_wilson
from evalverdict.stats.influence import Estimate
from evalverdict.stats.numerics import Floats
from evalverdict.stats.satterthwaite import satterthwaite
from evalverdict.stats.superiority import placements


def probability_of_improvement(
    suite: SuiteRuns, gains: list[Floats], alpha: float, *, paired: bool
) -> ProbabilityOfImprovement:
    """`gains` are the two sides' values, signed so that higher is better."""
    before, after = suite.sides
    by_task = [
        (gains[0][old], gains[1][new]) for old, new in zip(before.tasks.split(), after.tasks.split(), strict=True)
    ]
    beaten = np.concatenate([1 - placements(old, new) for old, new in by_task])
    beating = np.concatenate([placements(new, old) for old, new in by_task])
    estimate = after.averaging.estimate(beating)
    if paired:
        # One seed may be one model on every task, so a seed's runs are a cluster.
        seeds = Clusters(np.arange(len(beating)) % after.tasks.sizes[0])
        terms = [(Averaging(len(beating), seeds, strata=after.tasks), beaten + beating)]
    else:
        terms = [(before.averaging, beaten), (after.averaging, beating)]
    if not all(averaging.testable for averaging, _ in terms):
        return ProbabilityOfImprovement(estimate=estimate, interval=None)
    error, degrees = satterthwaite(*(Estimate.of(values, averaging).error() for averaging, values in terms))
    fewest = min(1 / averaging.concentration for averaging, _ in terms)
    most = sum(1 / side.averaging.concentration for side in suite.sides)
    low, high = clustered_wilson(estimate, error, most, fewest, degrees, alpha)
    return ProbabilityOfImprovement(estimate=estimate, interval=interval_of((float(low), float(high)), 1 - alpha))
