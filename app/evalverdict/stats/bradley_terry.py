"""Bradley and Terry's (1952) strengths by maximum likelihood, with errors that allow for clusters and for ties."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg, special

from evalverdict.stats.distributions import t_p_value
from evalverdict.stats.numerics import Floats, Ints, Numeric
from evalverdict.stats.satterthwaite import Error
from evalverdict.stats.schedule import Schedule

ELO_POINTS, MEAN_RATING = 400 / math.log(10), 1000.0
# Where the likelihood has no peak, each of Newton's steps adds about 1 to the log odds, and rounding hides it at 37.
_MOST_STEPS, _SETTLED = 30, 1e-7
_CONFOUNDED = 1e-8
FEW_CLUSTERS = 20


class Votes(NamedTuple):
    """The first system's share of each battle, and each battle's weight."""

    outcomes: Floats
    weights: Floats

    def with_ties(self, ties: Numeric) -> "Votes":
        """A weak prior, as so much of a tie added to each battle."""
        weights = self.weights + ties
        return Votes((self.weights * self.outcomes + ties / 2) / weights, weights)


def _pinned(gram: Floats, n_systems: int) -> Floats:
    """Strengths are only known up to a shift. This makes the matrix regular, and its solutions sum to 0."""
    pinned = gram.copy()
    pinned[:n_systems, :n_systems] += np.trace(gram[:n_systems, :n_systems]) / n_systems**2
    return pinned


def first_confounded(schedule: Schedule) -> int | None:
    """The first covariate that the systems and the covariates before it explain."""
    count, gram = schedule.n_systems, schedule.gram(np.ones(len(schedule.first)))
    crossed = gram[:count, count:]
    left = gram[count:, count:] - crossed.T @ np.linalg.solve(_pinned(gram, count)[:count, :count], crossed)
    for index in range(len(left)):
        if left[index, index] <= _CONFOUNDED * gram[count + index, count + index]:
            return index
        left = left - np.outer(left[index], left[index]) / left[index, index]
    return None


def _misfit(margins: Floats, votes: Votes) -> float:
    """Minus the log-likelihood."""
    lost = np.where(margins > 0, 1 - votes.outcomes, votes.outcomes) * np.abs(margins)
    return float(votes.weights @ (lost + np.log1p(np.exp(-np.abs(margins)))))


def _slopes(margins: Floats, votes: Votes) -> tuple[Floats, Floats]:
    """Each battle's residual and its variance under the model."""
    win, loss = special.expit(margins), special.expit(-margins)
    return votes.weights * (votes.outcomes * loss - (1 - votes.outcomes) * win), votes.weights * win * loss


def _peak(schedule: Schedule, votes: Votes) -> tuple[Floats, bool]:
    """The likeliest coefficients by Newton's method, and whether they were reached. A step too far is halved."""
    coefficients, margins = np.zeros(schedule.n_systems + len(schedule.covariates)), np.zeros(len(schedule.first))
    misfit = _misfit(margins, votes)
    for _ in range(_MOST_STEPS):
        residuals, variances = _slopes(margins, votes)
        try:
            factor = linalg.cho_factor(_pinned(schedule.gram(variances), schedule.n_systems))
        except linalg.LinAlgError:
            break
        step = linalg.cho_solve(factor, schedule.totals(residuals))
        moves = schedule.margins(step)
        if np.abs(step).max() < _SETTLED:
            return coefficients + step, True
        while (after := _misfit(margins + moves, votes)) > misfit * (1 + 1e-9):
            step, moves = step / 2, moves / 2
        coefficients, margins, misfit = coefficients + step, margins + moves, after
    return coefficients, False


def _ties_between_groups(schedule: Schedule, group_of: Ints) -> Floats:
    """One tie for each group, spread over its battles with the others."""
    sides = group_of[schedule.first], group_of[schedule.second]
    between = (sides[0] != sides[1]).astype(float)
    battles = np.bincount(group_of, schedule.by_system(between, between))
    return np.asarray(between / np.maximum(np.minimum(battles[sides[0]], battles[sides[1]]), 1))


class BradleyTerry:
    """All systems must be linked by battles, and no covariate confounded. Everything is in log odds."""

    def __init__(self, schedule: Schedule, outcomes: Floats, cluster_of: Ints | None) -> None:
        self._schedule, self._cluster_of, n = schedule, cluster_of, len(outcomes)
        self.n_units = n if cluster_of is None else int(cluster_of.max()) + 1
        self.group_of = schedule.groups(outcomes)
        """Systems of different groups have no finite gap, so their battles get the prior."""
        votes = Votes(outcomes, np.ones(n)).with_ties(_ties_between_groups(schedule, self.group_of))
        self.coefficients, self.settled = _peak(schedule, votes)
        if not self.settled:
            votes = votes.with_ties(len(self.coefficients) / n)
            self.coefficients, _ = _peak(schedule, votes)
        self._residuals, self._variances = _slopes(schedule.margins(self.coefficients), votes)
        # For wins, ties and losses this is the share that were not ties. An outcome near a half is nearly a tie.
        self._decisive = max(float(((2 * outcomes - 1) ** 2).sum()), float(np.all(outcomes == 0.5))) / n

    @cached_property
    def _inverse(self) -> Floats:
        """The inverse of the Fisher information, under the constraint that strengths sum to 0."""
        count = self._schedule.n_systems
        inverse = np.linalg.inv(_pinned(self._schedule.gram(self._variances), count))
        inverse[:count] -= inverse[:count].mean(axis=0)
        inverse[:, :count] -= inverse[:, :count].mean(axis=1, keepdims=True)
        return np.asarray(inverse, float)

    @cached_property
    def _sandwich(self) -> Floats:
        """The cluster-robust covariance of the coefficients (Liang and Zeger 1986)."""
        if self._cluster_of is None:
            meat = self._schedule.gram(self._residuals**2)
        else:
            meat = self._schedule.clustered_gram(self._residuals, self._cluster_of)
        return np.asarray(self._inverse @ meat @ self._inverse)

    @cached_property
    def units(self) -> Ints:
        """The clusters behind each coefficient: all of them, unless its system was seen in only a few."""
        units = np.full(len(self.coefficients), self.n_units)
        if self._cluster_of is not None:
            own = self._schedule.clusters_met(self._cluster_of)
            units[: len(own)] = np.where(own < min(FEW_CLUSTERS, self.n_units / 2), own, self.n_units)
        return units

    def _error(self, sandwich: Numeric, model: Numeric, units: Numeric) -> Error:
        # Few battles can agree by chance, and the sandwich then sees less noise than votes must have.
        degrees = np.maximum(units - 1, 1)
        return Error(np.sqrt(np.maximum(sandwich * (1 + 1 / degrees), model * self._decisive)), degrees)

    def errors(self) -> Error:
        """The errors of the strengths and of the covariates' effects."""
        return self._error(np.diag(self._sandwich), np.diag(self._inverse), self.units)

    def gap_errors(self, first: Ints, second: Ints) -> Error:
        """The errors of the gaps between these systems' strengths. The less known system sets the degrees."""
        sandwich, model = (
            each[first, first] + each[second, second] - 2 * each[first, second]
            for each in (self._sandwich, self._inverse)
        )
        return self._error(sandwich, model, np.minimum(self.units[first], self.units[second]))

    def gap_p_values(self, first: Ints, second: Ints) -> Floats:
        """The two-sided p-values of those gaps."""
        errors, degrees = self.gap_errors(first, second)
        return np.asarray(t_p_value((self.coefficients[second] - self.coefficients[first]) / errors, degrees))

    def first_place_p_value(self) -> float:
        """The score test for an advantage of either place; 1 if the schedule cannot show one."""
        explained = self._schedule.margins(self._inverse @ self._schedule.totals(self._variances))
        model = float(self._variances @ (1 - explained) ** 2)
        if model <= _CONFOUNDED * self._variances.sum():
            return 1.0
        scores = self._residuals * (1 - explained)
        totals = scores if self._cluster_of is None else np.bincount(self._cluster_of, scores)
        error, degrees = self._error(self.n_units * totals.var(), model, self.n_units)
        return float(t_p_value(totals.sum() / error, degrees))
