"""Simulated scores, ready for the other routes."""

import numpy as np

from evalverdict.analyses.simulations.world import Accuracies, InWorld
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.fields import PositiveCount
from evalverdict.contract.limits import Workload
from evalverdict.contract.results import Result
from evalverdict.designs.scores import Scores
from evalverdict.stats.numerics import generator


class ItemsSimulationRequest(InWorld):
    """Systems of known accuracy, to be scored on the same items."""

    accuracies: Accuracies
    """Each system's true accuracy."""
    samples_per_item: PositiveCount | None = None
    """Samples of each item. 1 is the same as none."""

    def workload(self) -> Workload:
        scores, systems = self.n_items * (self.samples_per_item or 1), len(self.accuracies)
        advice = "lower `n_items` or `samples_per_item`, or simulate fewer systems"
        return Workload(4e-7 * scores * systems + 1e-4 * systems, advice, 80 * scores * systems, scores, systems)


class SimulatedItems(Result):
    """Scores with a known truth."""

    systems: list[Scores]
    """One for each accuracy, in order."""
    true_means: list[float]
    """What each system's score would be on endless items. With repeats it is nearer to 0.5 than its accuracy."""


@takes_fields
def simulate_items(request: ItemsSimulationRequest) -> SimulatedItems:
    """Draws scores for systems of known accuracy on the same items."""
    bank, rng, samples, n = request.bank(), generator(request.seed), request.samples_per_item or 1, request.n_items
    if samples == 1:
        answers = bank.answers(request.accuracies, 1, n, rng)[0]
    else:
        chances = bank.chances(request.accuracies, 1, n, rng)[0].repeat(samples, axis=1)
        answers = rng.random(chances.shape) < chances
    items = np.arange(n).repeat(samples).tolist()
    return SimulatedItems(
        method="item_bank",
        warnings=[],
        systems=[
            Scores(name=f"system_{index}", scores=row, items=items, simulated=True)
            for index, row in enumerate(answers, 1)
        ],
        true_means=[bank.true_mean(accuracy, samples) for accuracy in request.accuracies],
    )
