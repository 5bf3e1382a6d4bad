"""The line that people read must say what the fields say. Its figures are SciPy's."""

import numpy as np
import pytest
from scipy import optimize, stats

from tests.helpers import verdict

BASE = [100, 102, 98, 101, 99]
BETTER = [110, 111, 109, 112, 108]


@pytest.mark.parametrize(
    ("direction", "opening"), [("higher", "improved: score is 10% better"), ("lower", "regressed: score is 10% worse")]
)
def test_a_verdict_in_full(direction, opening):
    test = stats.ttest_rel(BETTER, BASE)
    fiellers = (
        optimize.brentq(
            lambda percent: stats.ttest_rel(BETTER, np.multiply(BASE, 1 + percent / 100)).pvalue - 0.1, 10, far
        )
        for far in (0, 20)
    )
    low, high = fiellers
    found = verdict(BASE, BETTER, {"direction": f"{direction}_is_better", "significance_threshold": 0.1})
    assert found.rationale == (
        f"{opening} (mean 100.00 -> 110.00; 90% CI {low:.3g}% to {high:.3g}%), p < 0.001, n = 5 paired seeds. "
        f"Next: {found.next_step.action}."
    )
    assert test.pvalue < 0.001


@pytest.mark.parametrize(
    ("baseline", "candidate", "why"),
    [
        (BASE, [101, 103.1, 98.9, 102, 100], "that is under the threshold of 2% of the baseline."),
        ([100], [150], "that is too few to tell from noise."),
        (BASE, [120, 90, 115, 95, 110], "that is not significant at 0.05."),
    ],
)
def test_noise_says_which_kind_it_is(baseline, candidate, why):
    assert f"; {why} Next: " in verdict(baseline, candidate).rationale
