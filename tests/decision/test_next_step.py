"""`n_needed`, against the predictive t of docs/next-step.md and against a simulation of what it predicts."""

import numpy as np
import pytest
from scipy import stats

from tests.helpers import ask, comparison, hypothesis, runs, verdict
from tests.references import first_size_to_settle

# A steady baseline makes a threshold of 5% exactly 1.
BASE = np.full(6, 20.0)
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
    assert found.next_step.n_needed == first_size_to_settle(gains, open_verdict(0.05 * 20), sequential=sequential)


def test_four_of_five_fresh_tests_settle_at_n_needed():
    gains, rng, n = 1.5 + WOBBLE, np.random.default_rng(0), len(BASE)
    total = verdict(BASE.tolist(), (BASE + gains).tolist(), {"improvement_threshold": 0.05}).next_step.n_needed
    # Truths from the posterior under the reference prior, and then the further seeds under each.
    sds = gains.std(ddof=1) * np.sqrt((n - 1) / rng.chisquare(n - 1, 20_000))
    futures = rng.normal(rng.normal(gains.mean(), sds / n**0.5), sds, (total, len(sds)))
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


UNCLEAR = (BASE + 1.5 + WOBBLE).tolist()


@pytest.mark.parametrize(
    ("rules", "method", "action", "cause"),
    [
        ({}, "paired_t", "stop", "one_look"),
        ({"max_n": 30}, "sequential_t", "run_more", "interval"),
        ({"sequential": True}, "sequential_t", "run_more", "interval"),
        ({"max_n": 30, "sequential": False}, "paired_t", "stop", "one_look"),
        ({"max_n": 6}, "sequential_t", "stop", "max_n"),
    ],
)
def test_only_a_sequential_test_is_told_to_look_again(rules, method, action, cause):
    found = verdict(BASE.tolist(), UNCLEAR, **rules)
    assert (found.method, found.next_step.action, found.next_step.cause) == (method, action, cause)
    assert ("With max_n" in found.rationale, found.next_step.n_needed is None) == (
        cause == "one_look",
        cause == "max_n",
    )


@pytest.mark.parametrize(("unit", "rules"), [(40, {}), (1, {}), (40, {"paired": False})])
def test_max_n_turns_a_comparison_sequential(unit, rules):
    found = comparison(BASE / unit, np.divide(UNCLEAR, unit), max_n=5000, **rules)
    assert (found.sequential, found.next_step.action) == (True, "run_more")


def test_a_guardrail_says_which_side_lacks_runs():
    sides = {"baseline": runs([1], ms=[10]), "candidate": runs([9, 9.1, 8.9, 9.2], ms=[10, 10.1, 9.9, 10])}
    found = verdict(
        [], [], {"target": 5}, **sides, paired=False, guardrails=[LOWER | {"name": "ms", "improvement_threshold": 0.1}]
    )
    step, own = found.next_step, found.guardrails[0].next_step
    assert (step.action, step.side, own.side, step.n_needed > found.n) == ("run_more", "baseline", "baseline", True)


def test_a_batch_rules_harm_out_for_all_its_hypotheses_at_once():
    low = stats.ttest_1samp(WOBBLE, 0).confidence_interval().low
    spec = {"improvement_mode": "absolute", "improvement_threshold": -1.01 * low}
    entry = hypothesis(BASE.tolist(), (BASE + WOBBLE).tolist(), spec, goal="no_worse")
    steps = (ask("verdicts/batch", hypotheses=[entry] * n).results[0].result.next_step for n in (1, 10))
    assert [step.action for step in steps] == ["adopt", "stop"]


@pytest.mark.parametrize(("n", "cause"), [(99, "interval"), (100, "futility")])
def test_futility_on_items_waits_for_a_quarter_of_max_n(n, cause):
    old, new = np.resize([1, 0, 1, 0], n), np.resize([0, 1, 1, 0], n)
    assert comparison(old, new, max_n=400, futility=0.2).next_step.cause == cause
