"""How often a comparison comes out significant."""

from evalverdict.analyses.simulations.world import Rate, Trials, rate_of
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.fields import Probability
from evalverdict.contract.limits import Workload
from evalverdict.contract.requests import AtAlpha
from evalverdict.contract.results import Result
from evalverdict.stats.distributions import z_p_value
from evalverdict.stats.mcnemar import exact_p_value
from evalverdict.stats.numerics import at_most, generator
from evalverdict.stats.two_proportions import pooled_z


class PowerSimulationRequest(AtAlpha, Trials):
    """Two systems on the same items, evaluated many times over."""

    baseline_accuracy: Probability
    """The baseline's true accuracy."""
    candidate_accuracy: Probability
    """The candidate's true accuracy."""

    def workload(self) -> Workload:
        return self.cost(2, 1e-8, 5e-7, self.n_items)


class SimulatedPower(Result):
    """The share of significant results: power, or with equal accuracies the false-positive rate."""

    discordance: float
    """The share of items on which the two disagreed."""
    paired: Rate
    """By the exact McNemar test."""
    unpaired: Rate
    """By the two-proportion z-test, wrongly used on the same items."""


@takes_fields
def simulate_power(request: PowerSimulationRequest) -> SimulatedPower:
    """How often two systems of known accuracy come out significantly different."""
    bank, rng, n = request.bank(), generator(request.seed), request.n_items
    paired, unpaired, discordant = [], [], 0
    for trials in request.batches(2):
        answers = bank.answers([request.baseline_accuracy, request.candidate_accuracy], trials, n, rng)
        (baseline, candidate), both = answers.sum(axis=2).T, answers.all(axis=1).sum(axis=1)
        paired.append(at_most(exact_p_value(candidate - both, baseline - both), request.alpha))
        unpaired.append(at_most(z_p_value(pooled_z(baseline, n, candidate, n)), request.alpha))
        discordant += int((baseline + candidate - 2 * both).sum())
    return SimulatedPower(
        method="item_bank",
        warnings=request.caveats(),
        discordance=discordant / (n * request.trials),
        paired=rate_of(paired),
        unpaired=rate_of(unpaired),
    )
