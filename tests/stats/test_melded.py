"""Reference: the definitions of Fay and Lumbard (2021) and Fay, Proschan and Brittain (2015); quadrature."""

import pytest
from scipy import integrate, stats

from evalverdict.stats.mcnemar import ExactMcNemar
from evalverdict.stats.two_proportions import FisherExact, Group


def expectation(function, variable):
    return integrate.quad(lambda u: function(variable.ppf(u)), 0, 1, epsabs=1e-9, limit=200)[0]


@pytest.mark.parametrize(("wins", "losses", "n"), [(9, 2, 67), (1, 1, 5), (3, 8, 12), (25, 0, 400), (700, 500, 9000)])
def test_the_paired_low_end_is_the_quantile_of_the_product(wins, losses, n):
    low, _ = ExactMcNemar(wins, losses, n).bounds(0.05)
    share, m = stats.beta(wins, losses + 1), wins + losses
    size = stats.beta(m, n - m + 1) if share.ppf(0.025) > 0.5 else stats.beta(m + 1, n - m)
    assert expectation(lambda t: share.cdf((1 + low / t) / 2), size) == pytest.approx(0.025, abs=1e-6)


@pytest.mark.parametrize(("baseline", "candidate"), [((4, 11), (13, 15)), ((0, 5), (1, 200)), ((700, 1000), (20, 25))])
def test_the_unpaired_low_end_is_the_quantile_of_the_difference(baseline, candidate):
    baseline, candidate = Group(*baseline), Group(*candidate)
    low, _ = FisherExact(baseline, candidate).bounds(0.05)
    lowest = stats.beta(candidate.successes, candidate.failures + 1)
    highest = stats.beta(baseline.successes + 1, baseline.failures)
    assert expectation(lambda rate: lowest.cdf(low + rate), highest) == pytest.approx(0.025, abs=1e-6)


def test_no_disagreement_leaves_an_interval_of_real_width():
    reach = 1 - 0.025 ** (1 / 30)
    assert ExactMcNemar(0, 0, 30).bounds(0.05) == pytest.approx((-reach, reach))
