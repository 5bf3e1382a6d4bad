"""Medians and other quantiles. Their ranks come from SciPy's binomial quantile test."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.helpers import ask, close, codes, comparison, ends, fault

P95 = {"statistic": "quantile", "quantile": 0.95}
LOWER = {"direction": "lower_is_better"}


def latencies(n, seed):
    return np.random.default_rng(seed).lognormal(4.5, 0.3, n)


@pytest.mark.parametrize(("n", "level"), [(20, 0.5), (200, 0.9), (1000, 0.99)])
def test_a_quantiles_ends_lie_within_one_rank_of_the_exact_ones(n, level):
    scores = np.sort(latencies(n, 0))
    found = ask("intervals/mean", scores=scores, statistic="quantile", quantile=level)
    low, high = scores.searchsorted(stats.quantile_test(scores, p=level).confidence_interval())
    assert found.estimate == close(np.quantile(scores, level))
    assert scores[low] <= found.interval.low <= scores[low + 1]
    assert scores[high - 1] <= found.interval.high <= scores[high]


def test_too_few_scores_give_no_bound_and_ask_for_as_many_as_do():
    # All of n scores lie under the p95 with the chance 0.95 ** n, which is first below 0.025 at 72.
    found = comparison(latencies(40, 0), 3 * latencies(40, 1), **P95)
    assert (found.interval, found.p_value, found.verdict, "too_few" in codes(found)) == (None, None, "noise", True)
    assert (found.next_step.action, found.next_step.n_needed) == ("run_more", 72)
    assert comparison(latencies(71, 0), 3 * latencies(71, 1), **P95).interval is None
    assert comparison(latencies(72, 0), 3 * latencies(72, 1), **P95).verdict == "improved"


def test_samples_of_unequal_size_are_compared_by_their_own_intervals():
    before, after = latencies(1000, 0), 1.2 * latencies(900, 1)
    found = comparison(before, after, paired=False, **P95, **LOWER)
    old, new = (ask("intervals/mean", scores=each, **P95) for each in (before, after))
    # Donner and Zou (2012), equation 2.
    low = found.difference - np.hypot(new.estimate - new.interval.low, old.interval.high - old.estimate)
    high = found.difference + np.hypot(new.interval.high - new.estimate, old.estimate - old.interval.low)
    assert (found.verdict, found.difference) == (
        "regressed",
        close(np.quantile(after, 0.95) - np.quantile(before, 0.95)),
    )
    assert ends(found.interval) == close((low, high))


def test_a_guardrail_on_the_tail_sees_what_the_mean_hides():
    before = latencies(2000, 0)
    after = np.where(np.arange(2000) % 12, 0.85, 2.6) * latencies(2000, 1)
    sides = {"baseline": (np.arange(2000) % 2, before), "candidate": (np.ones(2000), after)}
    fields = {name: {"scores": scores, "metrics": {"ms": ms}} for name, (scores, ms) in sides.items()}
    limit = {"name": "ms", "improvement_threshold": 0.1, "improvement_mode": "relative"} | LOWER
    assert ask("comparisons", **fields, guardrails=[limit]).next_step.action == "adopt"
    found = ask("comparisons", **fields, guardrails=[limit | P95])
    assert (found.next_step.action, found.guardrails[0].status) == ("discard", "breached")


def test_medians_of_ratings_that_differ_by_one_item_are_noise():
    before, after = ([3] * threes + [4] * (201 - threes) for threes in (101, 100))
    found = comparison(before, after, statistic="median")
    assert (found.difference, found.verdict) == (1, "noise")


@given(st.integers(0, 99), st.sampled_from([0.1, 0.5, 0.9]), st.booleans(), st.sampled_from([1e-6, 1, 1e9]))
def test_the_interval_follows_the_unit_and_agrees_with_the_p_value(seed, level, paired, unit):
    before = latencies(80, seed)
    after = (1.1 * before + latencies(80, seed + 1)) / 2
    options = {"statistic": "quantile", "quantile": level, "paired": paired}
    found, scaled = comparison(before, after, **options), comparison(unit * before, unit * after, **options)
    assert ends(scaled.interval) == close([unit * end for end in ends(found.interval)], 1e-6)
    assert (found.p_value < 0.05) != (found.interval.low <= 0 <= found.interval.high)


@pytest.mark.parametrize(
    "options", [{"statistic": "quantile"}, {"quantile": 0.95}, {"statistic": "median", "quantile": 0.9}]
)
def test_a_quantile_goes_with_its_statistic(options):
    assert fault("intervals/mean", scores=[1, 2, 3], **options) == ("invalid_request", "/quantile")
