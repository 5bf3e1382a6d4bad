"""References: the mixture's definition by quadrature, and enumeration."""

import itertools
import math

import numpy as np
import pytest
from scipy import integrate, stats

from evalverdict.stats.sequential import FixedBets, MixtureT
from evalverdict.stats.ttest import TTest
from tests.helpers import close


@pytest.mark.parametrize(("t", "n"), [(0.3, 4), (2.5, 6), (4, 12)])
def test_the_e_value_is_the_likelihood_ratio_mixed_over_effect_sizes(t, n):
    def mixed(effect):
        return stats.nct.pdf(t, n - 1, effect * math.sqrt(n)) * stats.norm.pdf(effect, scale=2)

    expected = integrate.quad(mixed, -3, 6, points=[t / math.sqrt(n)])[0] / stats.t.pdf(t, n - 1)
    assert MixtureT(TTest(t, 1.0, n - 1)).e_value == close(expected, 1e-6)


def test_the_mixtures_interval_ends_where_its_p_value_is_alpha():
    low, _ = MixtureT(TTest(5.0, 1.0, 7)).bounds(0.05)
    assert MixtureT(TTest(5.0 - low, 1.0, 7)).p_value == close(0.05)


def test_bets_are_fair_under_a_skewed_null():
    chances = {-1.0: 0.1, 0.0: 0.5, 0.25: 0.4}
    expected_wealth = sum(
        math.prod(map(chances.get, draws)) * FixedBets(np.array(draws)).e_value
        for draws in itertools.product(chances, repeat=5)
    )
    assert expected_wealth == close(1.0)


def test_bets_do_not_depend_on_order():
    differences = np.random.default_rng(0).uniform(-0.5, 0.8, 200)
    forward, backward = FixedBets(differences), FixedBets(differences[::-1])
    assert (forward.e_value, forward.bounds(0.05)) == (backward.e_value, backward.bounds(0.05))
