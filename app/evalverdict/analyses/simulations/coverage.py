"""How often one system's interval holds the truth."""

from collections import defaultdict

import numpy as np

from evalverdict.analyses.simulations.world import Rate, Trials, rate_of
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.fields import Confidence, PositiveCount, Probability
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import across_fields
from evalverdict.contract.results import Record, Result
from evalverdict.stats.clusters import clustered_wilson
from evalverdict.stats.distributions import z_critical
from evalverdict.stats.numerics import generator
from evalverdict.stats.proportion import wald, wilson


class CoverageSimulationRequest(Trials):
    """One system, evaluated many times over."""

    accuracy: Probability
    """Its true accuracy."""
    samples_per_item: PositiveCount | None = None
    """Samples of each item. 1 is the same as none."""
    confidence: Confidence = 0.95
    """The intervals' confidence level."""

    @across_fields
    def _check_items(self) -> None:
        if (self.samples_per_item or 1) > 1 and self.n_items < 2:
            raise Refusal.at("/n_items", "An interval over repeats needs at least 2 items")

    def workload(self) -> Workload:
        samples = self.samples_per_item or 1
        return self.cost(1, 1e-8 if samples == 1 else 5e-8, 1e-7, self.n_items * samples)


class Coverage(Record):
    """How often each interval held the true mean."""

    wald: Rate | None = None
    """The textbook interval; null with repeats."""
    wilson: Rate | None = None
    """The default; null with repeats."""
    naive: Rate | None = None
    """With repeats: Wilson's, as if every sample were an item."""
    clustered: Rate | None = None
    """With repeats: the default of /v1/intervals/mean."""


class SimulatedCoverage(Result):
    """How much a score wobbles, and whether its intervals keep their word."""

    true_mean: float
    """What the intervals should hold."""
    estimate_sd: float
    """The SD of the score from one evaluation to the next."""
    coverage: Coverage
    """By method."""


@takes_fields
def simulate_coverage(request: CoverageSimulationRequest) -> SimulatedCoverage:
    """How often each interval holds a known true accuracy."""
    bank, rng, samples, n = request.bank(), generator(request.seed), request.samples_per_item or 1, request.n_items
    truth, alpha = bank.true_mean(request.accuracy, samples), 1 - request.confidence
    critical, estimates, covered = z_critical(alpha), [], defaultdict(list)
    for trials in request.batches(1):
        if samples == 1:
            rates = bank.answers([request.accuracy], trials, n, rng)[:, 0].mean(axis=1)
            intervals = {"wald": wald(rates, n, critical), "wilson": wilson(rates, n, critical)}
        else:
            item_means = rng.binomial(samples, bank.chances([request.accuracy], trials, n, rng)[:, 0]) / samples
            rates, errors = item_means.mean(axis=1), item_means.std(axis=1, ddof=1) / n**0.5
            intervals = {
                "naive": wilson(rates, n * samples, critical),
                "clustered": clustered_wilson(rates, errors, n * samples, n, n - 1, alpha),
            }
        estimates.append(rates)
        for name, (low, high) in intervals.items():
            covered[name].append((low <= truth) & (truth <= high))
    return SimulatedCoverage(
        method="item_bank",
        warnings=request.caveats(),
        true_mean=truth,
        estimate_sd=float(np.concatenate(estimates).std(ddof=1)),
        coverage=Coverage(**{name: rate_of(batches) for name, batches in covered.items()}),
    )
