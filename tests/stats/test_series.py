"""The parts of the search for changes, each against a reference of its own."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, stats

from evalverdict.stats.series import outline
from evalverdict.stats.series.levels import Chain, Points, gain, merged
from evalverdict.stats.series.noise import Autoregression, SerialNoise
from evalverdict.stats.series.runs_of_luck import chance_of_run
from evalverdict.stats.series.spikes import despike
from evalverdict.stats.series.step import StepTest
from tests.helpers import close, nights

SEEDS = st.integers(0, 10**6)


def weighted(seed, n=30):
    rng = np.random.default_rng(seed)
    return Points(rng.normal(size=n), rng.uniform(1, 3, n))


def plain(values):
    return Points(np.asarray(values, dtype=float), np.ones(len(values)))


def squares(points, start, stop):
    values, weights = points.values[start:stop], points.weights[start:stop]
    return weights @ (values - np.average(values, weights=weights)) ** 2


@given(SEEDS, st.integers(0, 10), st.integers(14, 30))
def test_each_gain_is_the_fall_in_the_sum_of_squares(seed, start, stop):
    points = weighted(seed)
    falls = [
        squares(points, start, stop) - squares(points, start, cut) - squares(points, cut, stop)
        for cut in range(start + 2, stop - 1)
    ]
    whole = points.level(start, stop)
    assert points.gains(whole) == pytest.approx(falls, abs=1e-12)
    assert merged(*points.split(whole, start + 2)) == pytest.approx(whole)


@given(SEEDS)
def test_a_chain_merges_as_a_search_of_all_pairs_would(seed):
    points, edges, expected = weighted(seed), list(range(0, 31, 3)), []
    chain = Chain([points.level(*each) for each in itertools.pairwise(edges)])
    while len(edges) > 2:
        triples = zip(edges, edges[1:], edges[2:], strict=False)
        _, cut = min((squares(points, a, c) - squares(points, a, b) - squares(points, b, c), b) for a, b, c in triples)
        expected.append(cut)
        edges.remove(cut)
    assert [after.start for _, _, after in chain.weakest_first(gain)] == expected


@given(SEEDS, st.floats(0.5, 8))
def test_the_running_criterion_picks_the_model_that_a_direct_one_picks(seed, penalty):
    rng, edges = np.random.default_rng(seed), list(range(0, 61, 5))
    points = plain(rng.normal(size=60) + rng.normal(size=6).repeat(10))
    levels, scored = [points.level(*each) for each in itertools.pairwise(edges)], []
    for cut in [*(after.start for _, _, after in Chain(levels).weakest_first(gain)), 0]:
        residuals = points.residuals([points.level(*each) for each in itertools.pairwise(edges)])
        total, variation = residuals @ residuals, np.diff(residuals) @ np.diff(residuals)
        rho = np.clip(1 - variation / (2 * total), 0, 0.9)
        scored.append((60 * math.log((1 - rho) ** 2 * total + rho * variation) + penalty * len(edges), set(edges)))
        edges.remove(cut)
    assert outline._dropped_cuts(points, levels, penalty, 0.0) == set(range(0, 61, 5)) - min(scored)[1]


@pytest.mark.parametrize("rho", [0, 0.3, 0.9])
@pytest.mark.parametrize("gap", [0, 4])
def test_the_variances_of_means_are_those_of_the_covariance_matrix(rho, gap):
    matrix, process = 2.5 * linalg.toeplitz(rho ** np.arange(10 + gap)), Autoregression(2.5, rho)
    assert process.variance_of_mean(7) == close(matrix[:7, :7].mean())
    assert process.covariance_of_means(7, 3, gap) == close(matrix[:7, -3:].mean())


def test_the_correlation_is_near_that_of_the_exact_restricted_likelihood():
    rng, grid = np.random.default_rng(1), np.linspace(0, 0.9, 61)[1::2]
    values = linalg.cholesky(linalg.toeplitz(0.5 ** np.arange(80)), lower=True) @ rng.normal(size=80)
    design, log_posterior = np.c_[np.arange(80) < 30, np.arange(80) >= 30, np.arange(80)], []
    for rho in grid:
        # Harville (1974), with each level as a process of its own.
        inverse = np.linalg.inv(linalg.block_diag(*(linalg.toeplitz(rho ** np.arange(n)) for n in (30, 50))))
        information = design.T @ inverse @ design
        residuals = values - design @ np.linalg.solve(information, design.T @ inverse @ values)
        determinants = np.linalg.slogdet(inverse)[1] - np.linalg.slogdet(information)[1]
        log_posterior.append(
            (determinants - 77 * math.log(residuals @ inverse @ residuals)) / 2 + 2 * math.log(1 - rho)
        )
    weights, memory = np.exp(np.array(log_posterior) - max(log_posterior)), -np.log(1 - grid)
    mean, sd = np.average(memory, weights=weights), math.sqrt(np.cov(memory, aweights=weights, ddof=0))
    points = plain(values)
    noise = SerialNoise(points, points.split(points.level(0, 80), 30), 1e-12)
    expected = [1 - math.exp(-mean + sd), 1 - math.exp(-mean - sd)]
    assert [each.correlation for each in noise.processes] == pytest.approx(expected, abs=0.01)


class KnownError:
    def __init__(self, degrees):
        self.degrees = degrees

    def of_difference(self, before, after):
        return 1.0, self.degrees


def step_of(t, n, degrees):
    level = plain([0] * n).level(0, 2)
    return StepTest(level, level._replace(mean=t), KnownError(degrees), n)


@pytest.mark.parametrize("n", [8, 30, 100])
def test_the_largest_t_of_all_places_passes_the_critical_value_at_most_as_often_as_promised(n):
    values = np.random.default_rng(n).normal(size=(8000, n))
    largest = np.max([abs(stats.ttest_ind(values[:, :k], values[:, k:], axis=1)[0]) for k in range(2, n - 1)], axis=0)
    critical = step_of(1, n, n - 2).critical_value(0.05)
    assert 0.025 < np.mean(largest >= critical) <= 0.055
    assert step_of(critical, n, n - 2).p_value == close(0.05)


def test_the_interval_inverts_the_truncated_distribution_and_ends_as_the_plain_one():
    test, large = step_of(5.0, 100, 1e9), step_of(-40.0, 100, 20)
    low, high = test.bounds(0.05, 0.05)
    assert stats.truncnorm.sf(5, test.critical_value(0.05) - low, np.inf, loc=low) == close(0.025, 1e-3)
    assert high == close(5 + stats.norm.isf(0.025), 1e-6)
    assert large.bounds(0.05, 0.05) == close(stats.t.interval(0.95, 20, -40))


def test_the_chance_of_a_run_is_that_of_enumeration():
    others, run = np.array([0.0, 0, 1, 2, 5]), np.array([1.0, 5, 2])
    draws = np.sort(list(itertools.product(others, repeat=3)))
    assert chance_of_run(run, others) == close(min(np.mean(draws[:, 0] >= 1), np.mean(draws[:, 1] >= 2)))
    assert chance_of_run(run + 9, others) == 0


def test_spikes_are_set_aside_and_a_step_is_left_alone():
    values = np.array(nights((30, 0), (30, 50)))
    values[[0, 11, 12, 45]] += [20, -20, -20, 1e90]
    clean = despike(values, 0.05)
    assert sorted(set(range(60)) - set(clean.places)) == [0, 11, 12, 45]
    assert (clean.values == values[clean.places]).all()


def test_a_noisy_spell_is_no_heap_of_spikes():
    values = np.random.default_rng(0).normal(size=200) * np.where(np.arange(200) < 140, 1, 20)
    clean = despike(values, 0.05)
    assert len(clean.places) >= 197
    assert 12 < np.median(clean.roughness[-60:]) / np.median(clean.roughness[:120]) < 25
