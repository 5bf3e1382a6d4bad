"""References: mpmath at 50 digits, and scipy.stats."""

import mpmath
import pytest
from scipy import stats

from evalverdict.stats.distributions import beta_quantile, t_p_value, t_test_power, z_p_value
from evalverdict.stats.mcnemar import exact_p_value
from tests.helpers import close

mpmath.mp.dps = 50


@pytest.mark.parametrize("z", [0.5, 9.3, 37])
def test_normal_tails_keep_their_digits(z):
    assert z_p_value(z) == close(float(mpmath.erfc(z / mpmath.sqrt(2))))


@pytest.mark.parametrize(("t", "df"), [(2.1, 4), (1e5, 4), (1e30, 9), (30, 5000)])
def test_t_tails_keep_their_digits(t, df):
    expected = mpmath.betainc(df / 2, 0.5, 0, df / (df + mpmath.mpf(t) ** 2), regularized=True)
    assert t_p_value(t, df) == close(float(expected))


@pytest.mark.parametrize(("wins", "losses"), [(9, 1), (70, 1), (700, 500), (1500, 300), (5200, 4800)])
def test_binomial_tails_past_1023_pairs(wins, losses):
    pairs = wins + losses
    tail = mpmath.fsum(mpmath.binomial(pairs, k) for k in range(losses + 1)) / mpmath.mpf(2) ** pairs
    assert float(exact_p_value(wins, losses)) == close(float(2 * tail))


def test_beta_quantile_where_scipys_inverse_is_wrong():
    # Beta(a, b) tends to Gamma(a) / (a + b) as b grows.
    assert beta_quantile(1000, 1e9, 0.025) == close(stats.gamma.ppf(0.025, 1000) / (1e9 + 1000), 1e-6)


@pytest.mark.parametrize(("shift", "df"), [(0, 4), (2.8, 9), (9, 2), (40, 30), (2000, 1)])
def test_t_power_matches_the_noncentral_t(shift, df):
    critical = stats.t.isf(0.025, df)
    expected = stats.nct.sf(critical, df, shift) + stats.nct.sf(critical, df, -shift)
    assert t_test_power(shift, df, 0.05) == close(expected, 1e-6)
