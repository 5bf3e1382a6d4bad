"""Each shortcut against the plain way of computing the same thing."""

import numpy as np
import pytest
from scipy import stats

from evalverdict.stats import sum_statistics
from evalverdict.stats.count_statistics import CountStatistic
from evalverdict.stats.moments import moments
from evalverdict.stats.numerics import generator
from evalverdict.stats.permutation import flipped_sums
from evalverdict.stats.resampling import count_batches, resampled_totals
from evalverdict.stats.statistics.ordered import InterquartileMean, Quantile
from tests.helpers import close

RNG = np.random.default_rng(0)
SKEWED = RNG.lognormal(size=777)


@pytest.mark.parametrize(
    "scores",
    [RNG.random(600) < 0.9, RNG.choice([0, 0.5, 1, 7], 900), SKEWED, SKEWED[:512], SKEWED[:9]],
    ids=["zero-one", "few values", "blocks and a rest", "whole blocks", "short"],
)
def test_resampled_totals_are_distributed_as_plain_resamples(scores):
    scores = scores.astype(float)
    fast = resampled_totals(scores[None, :], 8000, generator(1))[0]
    plain = np.random.default_rng(2).choice(scores, (8000, len(scores))).sum(axis=1)
    assert stats.ks_2samp(fast.round(6), plain.round(6)).pvalue > 0.001
    assert fast.var() == pytest.approx(len(scores) * scores.var(), rel=0.06)


def test_every_resample_draws_n_units_and_keeps_a_units_columns_together():
    totals = resampled_totals(np.vstack([SKEWED, 2 * SKEWED, np.ones(777)]), 2000, generator(0))
    assert (totals[2] == 777).all()
    assert totals[1] == close(2 * totals[0])


@pytest.mark.parametrize("occurrences", [[300, 100], [1, 2, 1, 3], [1] * 6])
def test_counts_are_multinomial(occurrences):
    occurrences = np.array(occurrences)
    n = occurrences.sum()
    counts = np.vstack(list(count_batches(occurrences, 20_000, 4, generator(0))))
    assert (counts.sum(axis=1) == n).all()
    assert counts.mean(axis=0) == pytest.approx(occurrences, rel=0.03)
    assert counts.var(axis=0) == pytest.approx(occurrences * (1 - occurrences / n), rel=0.06)


def test_sign_flips_from_byte_tables_give_every_sign_pattern_alike():
    # With powers of two, a sum names its pattern of signs.
    sums = flipped_sums(2.0 ** np.arange(10), 100_000, generator(0))
    patterns, counts = np.unique(sums, return_counts=True)
    assert patterns.tolist() == list(range(-1023, 1024, 2))
    assert stats.chisquare(counts).pvalue > 0.001


def test_sign_flips_over_many_tables_have_the_plain_variance():
    assert flipped_sums(SKEWED, 20_000, generator(0)).var() == pytest.approx((SKEWED**2).sum(), rel=0.04)


@pytest.mark.parametrize("n", [9, 12, 41])
def test_linear_jackknives_match_leaving_each_one_out(n):
    scores = SKEWED[:n].round(1)
    for statistic, plain in [
        (sum_statistics.mean(scores), np.mean),
        (CountStatistic([lambda rows: Quantile(scores[rows], 0.3)], scores[None], None), lambda x: np.quantile(x, 0.3)),
        (
            CountStatistic([lambda rows: InterquartileMean(scores[rows])], scores[None], None),
            lambda x: stats.trim_mean(x, 0.25),
        ),
    ]:
        expected = [plain(np.delete(scores, index)) for index in range(n)]
        assert sorted(statistic.jackknife()) == close(sorted(expected))


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1e6, 1), (0, 1e-200), (0, 1e99)])
def test_moments_of_lists_and_arrays_match_numpy_in_any_unit(offset, unit):
    values = offset + unit * SKEWED
    for found in (moments(values), moments(values.tolist())):
        assert (found.mean, found.sd) == close((offset + unit * SKEWED.mean(), unit * SKEWED.std(ddof=1)))
