"""What picking the best of many does to its score and to the rate of false discoveries."""

import numpy as np

from evalverdict.analyses.corrections import Correction, adjust
from evalverdict.analyses.simulations.world import Accuracies, Rate, Trials, rate_of
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.fields import Probability
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import AtAlpha, across_fields
from evalverdict.contract.results import Record, Result
from evalverdict.stats.mcnemar import exact_p_value
from evalverdict.stats.numerics import ROUNDING, Flags, at_most, generator
from evalverdict.stats.selection import corrected_best


class SelectionSimulationRequest(AtAlpha, Trials):
    """Several candidates against one baseline, evaluated many times over."""

    baseline_accuracy: Probability
    """The baseline's true accuracy."""
    accuracies: Accuracies
    """Each candidate's true accuracy."""

    @across_fields
    def _check_items(self) -> None:
        if self.n_items < 2:
            raise Refusal.at("/n_items", "Splitting the items in half needs at least 2")

    def workload(self) -> Workload:
        systems = len(self.accuracies) + 1
        cost = self.cost(systems, 2e-8, 3e-6, self.n_items)
        splits = -(-self.trials // max(1, (1 << 19) // (systems * max(self.n_items, 100))))
        return cost._replace(seconds=cost.seconds + splits * 1.5e-6 * self.n_items)


class RatesByCorrection(Record):
    """A rate under each correction."""

    none: Rate
    """Uncorrected."""
    bonferroni: Rate
    """With Bonferroni's correction."""
    holm: Rate
    """With Holm's."""


class SimulatedSelection(Result):
    """The winner's curse, and false discoveries."""

    winner_inflation: float
    """The mean excess of the top candidate's score over its true accuracy."""
    corrected_inflation: float
    """The same for the leaderboard's corrected estimate."""
    picked_best: Rate
    """How often the top candidate was a truly best one."""
    false_discovery: RatesByCorrection
    """How often any candidate that is no better than the baseline came out significantly better."""
    best_confirmed: RatesByCorrection
    """How often the truly best candidate did."""


@takes_fields
def simulate_selection(request: SelectionSimulationRequest) -> SimulatedSelection:
    """How much picking the best of many inflates its score, and how often it finds a false gain."""
    bank, rng, n = request.bank(), generator(request.seed), request.n_items
    truths = np.array(request.accuracies)
    useless, best = truths <= request.baseline_accuracy, np.flatnonzero(truths == truths.max())
    inflation = corrected_inflation = 0.0
    picked: list[Flags] = []
    false: dict[str, list[Flags]] = {name: [] for name in RatesByCorrection.model_fields}
    confirmed: dict[str, list[Flags]] = {name: [] for name in false}
    for trials in request.batches(len(truths) + 1):
        answers = bank.answers([request.baseline_accuracy, *request.accuracies], trials, n, rng)
        baseline, candidates, trial = answers[:, :1], answers[:, 1:], np.arange(trials)
        right, both = candidates.sum(axis=2), (candidates & baseline).sum(axis=2)
        winners = (right + rng.random(right.shape) / 2).argmax(axis=1)
        inflation += float((right[trial, winners] / n - truths[winners]).sum())
        corrected = corrected_best(candidates.astype(float), np.ones(n), ROUNDING, rng)
        corrected_inflation += float((corrected - truths[winners]).sum())
        picked.append(truths[winners] == truths.max())
        wins, losses = right - both, baseline.sum(axis=2) - both
        p_values, truly_best = exact_p_value(wins, losses), rng.choice(best, trials)
        for name in false:
            better = at_most(adjust(p_values, Correction(name)), request.alpha) & (wins > losses)
            false[name].append(better[:, useless].any(axis=1))
            confirmed[name].append(better[trial, truly_best])
    return SimulatedSelection(
        method="item_bank",
        warnings=request.caveats(),
        winner_inflation=inflation / request.trials,
        corrected_inflation=corrected_inflation / request.trials,
        picked_best=rate_of(picked),
        false_discovery=RatesByCorrection(**{name: rate_of(batches) for name, batches in false.items()}),
        best_confirmed=RatesByCorrection(**{name: rate_of(batches) for name, batches in confirmed.items()}),
    )
