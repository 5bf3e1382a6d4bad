"""References: binomial and bivariate normal probabilities from scipy.stats, and quadrature."""

import math

import numpy as np
import pytest
from scipy import integrate, special, stats
from statsmodels.stats.proportion import proportion_confint

from tests.helpers import ask, close, fault

SPREAD = math.hypot(1.5, 0.7)


def test_items_have_the_stated_accuracy():
    found = ask("simulations/items", accuracies=[0.3, 0.9], n_items=40_000)
    assert [system.scores.mean() for system in found.systems] == pytest.approx([0.3, 0.9], abs=0.007)


def test_repeats_have_the_logistic_normal_mean():
    ability = stats.norm(SPREAD * stats.norm.ppf(0.8), SPREAD)
    expected = integrate.quad(lambda margin: special.expit(margin) * ability.pdf(margin), -30, 30)[0]
    found = ask("simulations/items", accuracies=[0.8], n_items=20_000, samples_per_item=3)
    assert found.true_means == close([expected], 1e-7)
    assert ask("intervals/mean", **found.systems[0].model_dump()).estimate == pytest.approx(expected, abs=0.007)


@pytest.mark.parametrize(("name", "method"), [("wald", "normal"), ("wilson", "wilson")])
def test_simulated_coverage_matches_enumeration(name, method):
    successes = np.arange(41)
    low, high = proportion_confint(successes, 40, method=method)
    expected = stats.binom.pmf(successes, 40, 0.95)[(low <= 0.95) & (high >= 0.95)].sum()
    found = ask("simulations/coverage", accuracy=0.95, n_items=40, trials=20_000)
    assert getattr(found.coverage, name).estimate == pytest.approx(expected, abs=0.007)


def test_repeats_fool_the_naive_interval_only():
    found = ask("simulations/coverage", accuracy=0.7, n_items=100, samples_per_item=8).coverage
    assert found.naive.interval.high < 0.85 < 0.93 < found.clustered.interval.low


def test_discordance_and_power_match_the_bivariate_normal():
    shared = 1.5**2 / SPREAD**2
    both = stats.multivariate_normal(cov=[[1, shared], [shared, 1]], seed=0).cdf(stats.norm.ppf([0.7, 0.76]))
    found = ask("simulations/power", baseline_accuracy=0.7, candidate_accuracy=0.76, n_items=300, trials=8000)
    plan = ask("plans/paired", discordance=1.46 - 2 * both, difference=0.06, n=300)
    assert found.discordance == pytest.approx(1.46 - 2 * both, abs=0.002)
    assert found.paired.estimate == pytest.approx(plan.power, abs=0.02)
    assert found.unpaired.interval.high < found.paired.interval.low


def test_picking_among_equals_inflates_and_the_correction_removes_it():
    found = ask("simulations/selection", baseline_accuracy=0.7, accuracies=[0.7] * 12, n_items=200)
    assert found.winner_inflation > 0.02 > 0.003 > abs(found.corrected_inflation)
    assert found.false_discovery.holm.interval.high < 0.05 < found.false_discovery.none.interval.low


def test_work_past_the_limit_is_refused():
    assert fault("simulations/coverage", accuracy=0.5, n_items=10**6, trials=10**6)[0] == "too_much_work"
