"""References: NumPy, SciPy and scikit-learn for the statistics; scipy.stats.bootstrap for the intervals."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

import evalverdict
from tests.helpers import ask, close, codes, ends, fault, with_peak_bytes

RNG = np.random.default_rng(3)
X, Y, W = RNG.lognormal(0, 0.6, (3, 80))
BITS, CLASSES = RNG.integers(0, 2, (2, 80)), RNG.integers(0, 3, (2, 80))


def macro_f1(predicted, true):
    return np.mean(
        [2 * ((predicted == k) & (true == k)).sum() / ((predicted == k).sum() + (true == k).sum()) for k in range(3)]
    )


STATISTICS = {
    "mean": (X, {}, np.mean),
    "median": (X, {}, np.median),
    "quantile": (X, {"quantile": 0.4}, lambda x: np.quantile(x, 0.4)),
    "interquartile_mean": (X, {}, lambda x: np.sort(x)[len(x) // 4 : len(x) - len(x) // 4].mean()),
    "weighted_mean": (X, {"weights": W}, lambda x, w: np.average(x, weights=w)),
    "ratio": (X, {"denominators": W}, lambda x, w: x.sum() / w.sum()),
    "f1": (BITS[0], {"labels": BITS[1]}, lambda x, y: 2 * (x & y).sum() / (x.sum() + y.sum())),
    "macro_f1": (CLASSES[0], {"labels": CLASSES[1]}, macro_f1),
    "group_difference": (X, {"groups": BITS[0]}, lambda x, g: x[g == 1].mean() - x[g == 0].mean()),
}


def scipys(data, function, method="percentile"):
    return stats.bootstrap(data, function, paired=True, vectorized=False, method=method, n_resamples=4000, rng=0)


def assert_agree(found, expected):
    assert ends(found.interval) == pytest.approx(expected.confidence_interval, abs=0.25 * expected.standard_error)
    assert found.standard_error == close(expected.standard_error, 0.06)


@pytest.mark.parametrize("method", ["percentile", "bca"])
@pytest.mark.parametrize("statistic", STATISTICS)
def test_every_statistic_matches_scipys_bootstrap(statistic, method):
    scores, fields, function = STATISTICS[statistic]
    data = [scores, *(column for column in fields.values() if np.ndim(column))]
    found = ask("intervals/bootstrap", scores=scores, statistic=statistic, method=method, **fields)
    assert (found.method, found.estimate) == (method, close(function(*data)))
    assert_agree(found, scipys(data, function, method))


def test_conventions_are_those_of_scipy_and_scikit_learn():
    def estimate(statistic, scores, **fields):
        return ask("intervals/bootstrap", scores=scores, statistic=statistic, **fields).estimate

    assert estimate("interquartile_mean", X[:11]) == close(stats.trim_mean(X[:11], 0.25))
    assert estimate("f1", BITS[0], labels=BITS[1]) == close(f1_score(BITS[1], BITS[0]))
    assert estimate("macro_f1", [0, 1, 5, 1], labels=[0, 1, 1, 2]) == close(
        f1_score([0, 1, 1, 2], [0, 1, 5, 1], average="macro")
    )


@pytest.mark.parametrize("function", [np.mean, np.median])
def test_two_sides_are_resampled_in_pairs(function):
    found = ask(
        "intervals/bootstrap", baseline=X, candidate=X + Y / 3, statistic=function.__name__, method="percentile"
    )
    assert_agree(found, scipys([X, X + Y / 3], lambda first, second: function(second) - function(first)))


@pytest.mark.parametrize("function", [np.mean, np.median])
def test_whole_clusters_are_drawn(function):
    clusters = np.arange(80) ** 2 // 220
    members = [X[clusters == cluster] for cluster in np.unique(clusters)]
    expected = scipys([np.arange(len(members))], lambda drawn: function(np.concatenate([members[i] for i in drawn])))
    found = ask("intervals/bootstrap", scores=X, clusters=clusters, statistic=function.__name__, method="percentile")
    assert_agree(found, expected)


def test_python_callers_may_pass_any_function():
    found = evalverdict.bootstrap_interval(evalverdict.BootstrapRequest(scores=X, method="percentile"), np.std)
    assert_agree(found, scipys([X], np.std))


def test_the_seed_fixes_the_answer():
    first, again, other = (ask("intervals/bootstrap", scores=X, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_constant_data_warn():
    found = ask("intervals/bootstrap", scores=[0.1] * 7, method="bca")
    assert (ends(found.interval), codes(found)) == (close((0.1, 0.1)), {"zero_variance", "small_sample"})


def test_a_ratio_over_zero_is_null():
    found = ask("intervals/bootstrap", scores=[1, 2], denominators=[0, 0], statistic="ratio")
    assert (found.estimate, found.interval, codes(found)) == (None, None, {"undefined"})


def test_columns_must_suit_the_statistic():
    assert fault("intervals/bootstrap", scores=[1, 2], weights=[1, 1]) == ("invalid_request", "/weights")
    assert fault("intervals/bootstrap", scores=[1, 2], statistic="ratio") == ("invalid_request", "/denominators")
    assert fault("intervals/bootstrap", baseline=[1, 2], candidate=[1]) == ("pairing_error", "/candidate")


@pytest.mark.parametrize("statistic", ["mean", "median"])
def test_resamples_are_never_held_all_at_once(statistic):
    scores = np.random.default_rng(0).random(3000)
    _, peak = with_peak_bytes(ask, "intervals/bootstrap", scores=scores, resamples=3000, statistic=statistic)
    assert peak < 3000 * 3000


def test_a_long_tail_is_flagged_and_a_symmetric_sample_is_not():
    symmetric = stats.norm.ppf((np.arange(60) + 0.5) / 60)
    assert codes(ask("intervals/bootstrap", scores=symmetric)) == set()
    assert codes(ask("intervals/bootstrap", scores=np.exp(1.5 * symmetric))) == {"skewed"}
