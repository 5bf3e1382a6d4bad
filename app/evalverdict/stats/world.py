"""An item bank whose truth is known: a probit model of ability against difficulty."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from evalverdict.stats.numerics import Flags, Floats


@dataclass(frozen=True)
class ItemBank:
    """Items that differ in difficulty, and in how they suit each system."""

    difficulty_sd: float
    interaction_sd: float

    @property
    def spread(self) -> float:
        """The SD of a system's margin over the items."""
        return math.hypot(self.difficulty_sd, self.interaction_sd)

    def margins(self, accuracies: Sequence[float], trials: int, n_items: int, rng: np.random.Generator) -> Floats:
        """Ability plus interaction minus difficulty: trials x systems x items."""
        difficulty = rng.normal(0, self.difficulty_sd, (trials, 1, n_items))
        margins = rng.standard_normal((trials, len(accuracies), n_items))
        margins *= self.interaction_sd
        margins += self.spread * special.ndtri(np.asarray(accuracies))[:, None]
        margins -= difficulty
        return margins

    def answers(self, accuracies: Sequence[float], trials: int, n_items: int, rng: np.random.Generator) -> Flags:
        """Whether each system is right on each item: trials x systems x items."""
        return self.margins(accuracies, trials, n_items, rng) > 0

    def chances(self, accuracies: Sequence[float], trials: int, n_items: int, rng: np.random.Generator) -> Floats:
        """The probability that one of several samples is right."""
        return np.asarray(special.expit(self.margins(accuracies, trials, n_items, rng)))

    def true_mean(self, accuracy: float, samples: int) -> float:
        """The mean score of a system of this accuracy, when each item is sampled that many times."""
        if samples == 1:
            return accuracy
        ability = self.spread * float(special.ndtri(accuracy))
        # P(normal > logistic), by the trapezoid rule over whichever is the narrower; it converges geometrically.
        if self.spread < 1:
            z = np.linspace(-10, 10, 201)
            return float(np.average(special.expit(ability + self.spread * z), weights=np.exp(-(z**2) / 2)))
        noise = np.linspace(-40, 40, 401)
        density = special.expit(noise) * special.expit(-noise)
        return float(np.average(special.ndtr((ability - noise) / self.spread), weights=density))
