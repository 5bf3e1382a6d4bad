"""References: statsmodels, enumeration with scipy.stats, and Connor (1987)."""

import math

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.power import TTestPower
from statsmodels.stats.proportion import proportion_confint, samplesize_proportions_2indep_onetail

from tests.helpers import ask, close, codes, fault


def enumerated_power(n, discordance, difference, alpha=0.05):
    pairs, wins = np.ogrid[: n + 1, : n + 1]
    rejected = 2 * stats.binom.cdf(np.minimum(wins, pairs - wins), pairs, 0.5) <= alpha
    chances = stats.binom.pmf(pairs, n, discordance) * stats.binom.pmf(wins, pairs, (1 + difference / discordance) / 2)
    return (chances * rejected).sum()


@pytest.mark.parametrize(("discordance", "difference"), [(0.3, 0.15), (0.2, 0.2), (0.95, 0.35), (1.0, -0.4)])
def test_a_paired_plan_is_the_first_size_that_delivers(discordance, difference):
    plan = ask("plans/paired", discordance=discordance, difference=difference)
    powers = [enumerated_power(n, discordance, difference) for n in range(1, plan.n + 1)]
    assert max(powers[:-1]) < 0.8 <= powers[-1] == close(plan.power, 1e-8)
    root = 1.959964 * math.sqrt(discordance) + 0.841621 * math.sqrt(discordance - difference**2)
    assert plan.n_formula == math.ceil((root / difference) ** 2)


def test_the_detectable_difference_has_the_wanted_power_after_correction():
    plan = ask("plans/paired", discordance=0.25, n=300, comparisons=5, power=0.9)
    assert enumerated_power(300, 0.25, plan.difference, 0.01) == close(0.9, 1e-7)


def test_large_plans_agree_with_the_normal_limit():
    plan = ask("plans/paired", discordance=0.2, difference=0.0005)
    assert plan.n_formula < plan.n < 1.002 * plan.n_formula


def test_a_pilot_gives_the_discordance():
    plan = ask("plans/paired", pilot={"baseline": [1, 0, 1, 1], "candidate": [1, 1, 1, 1]}, difference=0.1)
    assert (plan.discordance, codes(plan)) == (0.25, {"small_sample"})


def test_unpaired_plans_match_statsmodels():
    expected = samplesize_proportions_2indep_onetail(0.05, 0.7, 0.8)
    assert ask("plans/unpaired", baseline_rate=0.7, difference=0.05).n == math.ceil(expected)


@pytest.mark.parametrize("effect", [0.2, 1.0, 2.0])
def test_means_plans_match_statsmodels(effect):
    plan = ask("plans/means", standard_deviation=3, difference=3 * effect)
    assert TTestPower().power(effect, plan.n - 1, 0.05) < 0.8 <= plan.power
    assert plan.power == close(TTestPower().power(effect, plan.n, 0.05), 1e-7)


def test_a_precision_plan_is_the_first_size_that_is_narrow_enough():
    plan = ask("plans/precision", half_width=0.03, proportion=0.9)
    before, reached = (np.ptp(proportion_confint(0.9 * n, n, method="wilson")) / 2 for n in (plan.n - 1, plan.n))
    assert before > 0.03 >= reached
    assert plan.n_formula == math.ceil(1.959964**2 * 0.09 / 0.03**2)


@pytest.mark.parametrize("max_items", [7, 130, 5000])
def test_the_best_budget_is_the_best_of_all_splits(max_items):
    plan = ask("plans/budget", calls=1000, max_items=max_items, between_item_variance=0.02, within_item_variance=0.2)
    best = min((0.02 + 0.2 / samples) / min(1000 // samples, max_items) for samples in range(1, 1001))
    assert plan.best.standard_error == close(math.sqrt(best))
    assert plan.best in plan.options


def test_a_pilots_variances_are_those_of_one_way_anova():
    samples = np.random.default_rng(0).normal(np.arange(30)[:, None] / 10, 1, (30, 4))
    plan = ask("plans/budget", calls=100, pilot={"scores": samples.ravel(), "items": np.arange(30).repeat(4)})
    within = samples.var(axis=1, ddof=1).mean()
    assert plan.within_item_variance == close(within)
    assert plan.between_item_variance == close(within * (stats.f_oneway(*samples).statistic - 1) / 4)


@pytest.mark.parametrize("difference", [0, 0.3, 1e-9, None])
def test_impossible_plans_point_at_the_difference(difference):
    assert fault("plans/paired", discordance=0.2, difference=difference) == ("invalid_request", "/difference")


def fishers_power(rate, difference, n, alpha=0.05):
    """By enumeration, with SciPy's hypergeometric and binomial distributions."""
    before, after = np.ogrid[: n + 1, : n + 1]
    tables = stats.hypergeom(2 * n, before + after, n)
    significant = 2 * np.minimum(tables.cdf(after), tables.sf(after - 1)) <= alpha * (1 + 1e-9)
    return (stats.binom.pmf(before, n, rate) * stats.binom.pmf(after, n, rate + difference))[significant].sum()


@pytest.mark.parametrize(
    ("rate", "difference", "n", "alpha"),
    [(0.7, 0.2, 62, 0.05), (0.5, 0.1, 41, 0.2), (0, 1, 3, 0.05), (1, -0.3, 30, 0.01), (0.5, 0.49, 90, 1e-12)],
)
def test_an_exact_unpaired_plan_has_the_power_of_fishers_test(rate, difference, n, alpha):
    plan = ask("plans/unpaired", baseline_rate=rate, difference=difference, n=n, alpha=alpha, method="exact")
    assert (plan.method, plan.power) == ("exact", close(fishers_power(rate, difference, n, alpha)))


@pytest.mark.parametrize(("rate", "difference"), [(0.35, 0.3), (0.6, 0.35), (0.9, -0.4)])
def test_an_exact_unpaired_plan_takes_the_first_size_that_delivers(rate, difference):
    plan = ask("plans/unpaired", baseline_rate=rate, difference=difference, method="exact")
    assert plan.n == next(n for n in range(1, 100) if fishers_power(rate, difference, n) >= 0.8)
    found = ask("plans/unpaired", baseline_rate=rate, n=plan.n, method="exact").difference
    assert fishers_power(rate, found, plan.n) == close(0.8, 1e-6)


def test_the_exact_plans_approximation_for_large_groups_joins_its_sum():
    summed, approximated = (
        ask("plans/unpaired", baseline_rate=0.485, difference=0.03, n=n, method="exact").power for n in (3999, 4001)
    )
    assert approximated == pytest.approx(summed, abs=0.006)
