"""`n_needed`, against the predictive t of docs/next-step.md and against a simulation of what it predicts."""

import numpy as np
import pytest
from scipy import stats

from tests.helpers import ask, comparison, hypothesis, runs, verdict
from tests.references import first_size_to_settle, mixture_critical, t_critical

BASE = np.array([20, 22, 18, 21, 19, 20.0])
WOBBLE = np.array([2.7, -2.1, 0.6, -2.4, 1.2, 0])
LOWER = {"direction": "lower_is_better"}


def open_verdict(threshold):
    """Neither is the high end under the threshold, nor is the estimate both significant and at the threshold."""
    return lambda half_width: (threshold - half_width, max(threshold, half_width))


def open_guardrail(tolerance):
    """Neither is the harm both significant and at the tolerance, nor is the low end within the tolerance."""
    return lambda half_width: (-max(tolerance, half_width), half_width - tolerance)


@pytest.mark.parametrize("gain", [0.2, 1.5])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("sequential", [False, True])
def test_n_needed_is_the_first_size_with_an_80_percent_chance_to_settle(gain, sign, sequential):
    gains, spec = gain + WOBBLE, {"improvement_threshold": 0.05} | (LOWER if sign < 0 else {})
    found = verdict(BASE.tolist(), (BASE + sign * gains).tolist(), spec, sequential=sequential)
    critical = mixture_critical if sequential else t_critical
    assert found.next_step.n_needed == first_size_to_settle(gains, open_verdict(0.05 * 20), critical=critical)


def test_four_of_five_futures_settle_at_n_needed():
    gains, rng, n = 1.5 + WOBBLE, np.random.default_rng(0), len(BASE)
    total = verdict(BASE.tolist(), (BASE + gains).tolist(), {"improvement_threshold": 0.05}).next_step.n_needed
    # Truths from the posterior under the reference prior, and then the further seeds under each.
    sds = gains.std(ddof=1) * np.sqrt((n - 1) / rng.chisquare(n - 1, 20_000))
    further = rng.normal(rng.normal(gains.mean(), sds / n**0.5), sds, (total - n, len(sds)))
    futures = np.vstack([np.tile(gains[:, None], len(sds)), further])
    low, high = stats.ttest_1samp(futures, 0).confidence_interval()
    settled = ((low > 0) & (futures.mean(axis=0) >= 1)) | (high < 1)
    # The forecast takes the SD as known, and so is a few points too hopeful.
    assert 0.7 < settled.mean() < 0.85


def with_costs(main_gain, **harms):
    costs = {name: (BASE + harm + WOBBLE).tolist() for name, harm in harms.items()}
    return verdict(
        [],
        [],
        {"improvement_threshold": 0.05},
        baseline=runs(BASE.tolist(), **dict.fromkeys(costs, BASE.tolist())),
        candidate=runs((BASE + main_gain + WOBBLE).tolist(), **costs),
        guardrails=[LOWER | {"name": name, "improvement_threshold": 0.05} for name in costs],
    )


@pytest.mark.parametrize("harm", [-0.6, 0.6, 1.5])
def test_a_guardrail_needs_the_size_that_would_hold_or_breach_it(harm):
    found, expected = with_costs(10, ms=harm), first_size_to_settle(-harm - WOBBLE, open_guardrail(0.05 * 20))
    assert (found.next_step.n_needed, found.guardrails[0].next_step.n_needed) == (expected, expected)


@pytest.mark.parametrize("main_gain", [0.9, 2])
def test_the_largest_of_the_open_questions_sets_n_needed(main_gain):
    sizes = [first_size_to_settle(-harm - WOBBLE, open_guardrail(1)) for harm in (-0.6, 0.2)]
    sizes.append(first_size_to_settle(main_gain + WOBBLE, open_verdict(1)))
    assert len(set(sizes)) == 3
    assert with_costs(main_gain, ms=-0.6, tokens=0.2).next_step.n_needed == max(sizes)


def test_a_stream_asks_for_the_size_that_its_own_level_needs():
    gains, stream = 1.5 + WOBBLE, {"position": 1, "discoveries": 0}
    found = verdict(BASE.tolist(), (BASE + gains).tolist(), {"improvement_threshold": 0.05}, stream=stream)
    assert found.next_step.n_needed == first_size_to_settle(gains, open_verdict(1), 0.05 / 51)


def test_a_batch_asks_for_the_size_that_its_correction_needs():
    gains = 2.2 + WOBBLE
    entry = hypothesis(BASE.tolist(), (BASE + gains).tolist(), {"improvement_threshold": 0.05})
    found = ask("verdicts/batch", hypotheses=[entry] * 4, correction="bonferroni").results[0].result
    assert found.next_step.n_needed == first_size_to_settle(gains, open_verdict(1), 0.05 / 4)


def test_dropped_items_are_paid_for_at_the_same_rate():
    gains = 1.5 + WOBBLE
    found = comparison([*BASE] * 2, [*(BASE + gains), *[None] * 6], missing="drop", improvement_threshold=1)
    assert found.next_step.n_needed == 2 * first_size_to_settle(gains, open_verdict(1))


def test_without_an_interval_the_fewest_units_that_give_one_are_asked_for():
    assert verdict([1], [2]).next_step.n_needed == 3
    assert comparison([0] * 8, [1] * 8, {"clusters": [0, 1] * 4}).next_step.n_needed == 6 * 4
    assert comparison([0.1, 0.2], [0.5, 0.7], {"clusters": [0, 0]}).next_step.n_needed == 3 * 2
    # The side with one cluster needs three, at its four items each.
    sides = {"baseline": {"scores": [1, 2, 3, 5], "clusters": [0] * 4}, "candidate": {"scores": [2, 3, 5, 8]}}
    assert ask("comparisons", paired=False, **sides).next_step.n_needed == 3 * 4
