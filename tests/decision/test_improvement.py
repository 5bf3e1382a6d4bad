"""A relative improvement and its two warnings. References: SciPy, and the edges in docs/warnings.md."""

import numpy as np
import pytest
from scipy import optimize, stats

from tests.helpers import close, codes, comparison, ends, verdict

# Orthogonal, each with a mean of 0 and a standard error of 1.
FIRST, SECOND = np.sqrt(3) * np.array([[1, 1, -1, -1], [1, -1, 1, -1]])
UNDER, OVER = 1 - 1e-6, 1 + 1e-6


def of_runs(baseline, candidate, spec=None, **fields):
    return verdict(baseline.tolist(), candidate.tolist(), spec, **fields)


def of_items(baseline, candidate, spec=None, **fields):
    return comparison(baseline, candidate, improvement_mode="relative", **(spec or {}), **fields)


@pytest.mark.parametrize("judged", [of_runs, of_items])
@pytest.mark.parametrize("level", [40, 0.4, -40])
@pytest.mark.parametrize(("factor", "warned"), [(UNDER, False), (1, False), (OVER, True)])
def test_a_baseline_is_noisy_past_a_standard_error_of_five_percent(judged, level, factor, warned):
    found = judged(level * (1 + 0.05 * factor * FIRST), level * (1.01 + 0.1 * SECOND))
    assert ("noisy_baseline" in codes(found)) == warned


@pytest.mark.parametrize("judged", [of_runs, of_items])
@pytest.mark.parametrize("level", [40, -0.4])
@pytest.mark.parametrize(("factor", "warned"), [(UNDER, False), (OVER, True)])
def test_a_ratio_is_uncertain_once_the_delta_method_is_eight_percent_wider(judged, level, factor, warned):
    baseline, wobble = level * (1 + 0.03 * FIRST), level * 0.02 * SECOND

    def excess(ratio):
        return stats.sem(wobble - ratio * baseline) / stats.sem(wobble - baseline) - 1.08

    found = judged(baseline, level * optimize.brentq(excess, 1, 10) * factor + wobble)
    assert codes(found) & {"uncertain_ratio", "noisy_baseline"} == ({"uncertain_ratio"} if warned else set())


@pytest.mark.parametrize("judged", [of_runs, of_items])
@pytest.mark.parametrize("level", [40, 0.4, -0.4])
@pytest.mark.parametrize(("direction", "sign"), [("higher_is_better", 1), ("lower_is_better", -1)])
def test_fiellers_interval_is_signed_as_the_improvement_is(judged, level, direction, sign):
    baseline, candidate = level * (1 + 0.1 * FIRST), level * (1.5 + 0.1 * FIRST + 0.05 * SECOND)
    found, to_change = judged(baseline, candidate, {"direction": direction}), sign * np.sign(level)
    assert found.ratio_interval.low < found.improvement == close(to_change * 0.5)
    assert found.improvement < found.ratio_interval.high
    for end in ends(found.ratio_interval):
        assert stats.ttest_rel(candidate, (1 + to_change * end) * baseline).pvalue == close(0.05)


@pytest.mark.parametrize("judged", [of_runs, of_items])
@pytest.mark.parametrize("size", [1e-6, 1, 1e6])
@pytest.mark.parametrize(("share", "mode"), [(1e-17, "absolute"), (1e-6, "relative")])
def test_a_baseline_is_zero_when_it_is_rounding_beside_either_sides_values(judged, size, share, mode):
    assert judged(size * (share + FIRST), size * share * (1 + SECOND)).improvement_mode == mode
    assert judged(size * share * (1 + SECOND), size * (1 + FIRST)).improvement_mode == mode


def test_an_absolute_improvement_has_no_ratio_and_none_of_its_warnings():
    found = of_runs(FIRST, 9 + SECOND, {"improvement_mode": "absolute"})
    assert (found.improvement, found.ratio_interval, codes(found)) == (close(9), None, set())
