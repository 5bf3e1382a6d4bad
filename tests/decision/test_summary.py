"""The figures in these sentences come from SciPy's t-tests, or from the arithmetic beside them."""

import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evalverdict.contract.amounts import p_in_words
from evalverdict.contract.text import listing, short_names
from tests.helpers import ask, comparison, hypothesis, verdict

OLD, NEW = [3.31, 3.28, 3.35], [3.19, 3.18, 3.21]
ABSOLUTE = {"improvement_mode": "absolute"}


def test_a_summary_names_the_systems_and_has_no_signs():
    test = stats.ttest_rel(OLD, NEW)
    low, high = test.confidence_interval()
    spec = {"direction": "lower_is_better"}
    assert verdict(OLD, NEW, spec, baseline_name="main", candidate_name="wide").summary == (
        "wide scores 3.193 against main's 3.313 on 3 paired seeds (lower is better): "
        f"0.120 lower (95% CI {low:.3f} to {high:.3f}; p = {test.pvalue:.3f})."
    )


@pytest.mark.parametrize("mark", [1, 100])
def test_pass_rates_are_in_percent_and_points(mark):
    summary = comparison([mark] * 30 + [0] * 10, [mark] * 22 + [0] * 18).summary
    # Eight discordant pairs, all one way: p = 2 / 2**8.
    assert summary.startswith("The candidate scores 55.0% against the baseline's 75.0% on 40 items: 20.0 points lower")
    assert summary.endswith("; p = 0.008).")


def test_an_interval_across_zero_says_which_end_is_which():
    low, high = stats.ttest_rel([2.5, 1.5, 3.5], [1, 2, 3]).confidence_interval()
    summary = verdict([1, 2, 3], [2.5, 1.5, 3.5]).summary
    assert f"0.50 higher (95% CI {-low:.2f} lower to {high:.2f} higher;" in summary


def test_the_log_scale_speaks_in_percent():
    before, after = [32, 30, 35], [28, 27, 30]
    test = stats.ttest_rel(np.log(after), np.log(before))
    fall, most, least = (
        -100 * math.expm1(log) for log in (np.log(np.divide(after, before)).mean(), *test.confidence_interval())
    )
    summary = verdict(before, after, {"scale": "log"}).summary
    assert f"(geometric mean): {fall:.3g}% lower (95% CI {least:.3g}% to {most:.3g}%;" in summary


@pytest.mark.parametrize(
    ("candidate", "threshold", "finding", "words"),
    [
        (NEW, 0.5, "real_but_small", "real but small: the estimate is under the threshold of 0.5."),
        (NEW, 0.13, "real_but_small", "real but small"),
        ([3.32, 3.27, 3.35], 0.5, "equivalent", "equivalent to within 0.5."),
        ([3.6, 3.0, 3.36], 0.1, "inconclusive", "This is inconclusive."),
        ([3.6, 3.0, 4.36], 0.1, "inconclusive", "This is inconclusive."),
    ],
)
def test_noise_reads_as_what_it_is(candidate, threshold, finding, words):
    found = verdict(OLD, candidate, ABSOLUTE | {"improvement_threshold": threshold})
    assert (found.verdict, found.finding, words in found.summary) == ("noise", finding, True)


def test_what_a_correction_takes_away_is_not_called_real():
    small = hypothesis(OLD, NEW, ABSOLUTE | {"improvement_threshold": 0.13})
    found = ask("verdicts/batch", hypotheses=[small] * 10, correction="bonferroni").results[0].result
    assert found.finding == "inconclusive"
    assert f"adjusted p = {10 * stats.ttest_rel(OLD, NEW).pvalue:.2f})" in found.summary


def test_a_failure_a_target_and_unequal_groups():
    assert verdict(OLD, [1, None, 2]).summary.startswith("The candidate could not be compared with the baseline: ")
    assert "against a target of 3.280 on 3 runs" in verdict([], NEW, {"target": 3.28}).summary
    assert "on 2 and 3 runs" in verdict(OLD, NEW[:2], paired=False).summary


def test_tasks_and_guardrails_have_summaries_of_their_own():
    columns = {"tasks": ["a"] * 10 + ["b"] * 10, "metrics": {"ms": list(range(20))}}
    guardrail = {"name": "ms", "direction": "lower_is_better", "improvement_threshold": 0.1}
    found = comparison([1] * 10 + [0] * 10, [0] * 10 + [1] * 10, columns, guardrails=[guardrail])
    assert found.summary.endswith("The candidate regressed on 'a'.")
    assert "on 10 items of 'b': 100.0 points higher" in found.tasks[1].summary
    assert "(ms, lower is better): no difference" in found.guardrails[0].summary


values = st.lists(st.floats(-1e100, 1e100) | st.sampled_from([0.0, 1.0]), min_size=1, max_size=4)


@given(values, values, st.sampled_from(["higher_is_better", "lower_is_better"]), st.booleans())
def test_the_words_follow_the_difference_whichever_way_is_better(before, after, direction, logs):
    if logs:
        before, after = ([abs(value) or 1.0 for value in side] for side in (before, after))
    found = verdict(before, after, {"direction": direction, "scale": "log" if logs else "linear"}, paired=False)
    change, _, evidence = found.summary.split(": ")[1].partition(" (")
    way = "no difference" if not found.difference else "higher" if found.difference > 0 else "lower"
    assert change.split(". ")[0].endswith(way)
    assert not re.search(r"\b(nan|inf)\b|(?<!e)-\d", change + evidence)


@given(st.floats(1e-6, 1), st.sampled_from([0.05, 0.01, 0.001, 0.0123]), st.sampled_from([1.0, 1e-3, 1e-6]))
def test_a_p_value_is_never_rounded_across_alpha(p_value, alpha, nearness):
    p_value = alpha + nearness * (p_value - 0.5) * alpha
    words = p_in_words(p_value, alpha)
    assert (words == "p < 0.001" or float(words[4:]) <= alpha) == (p_value <= alpha)


@pytest.mark.parametrize(
    "names", [["x" * 200 + end for end in "ab"], [f"{'x' * 99}{a}{'y' * 99}{b}{'z' * 99}" for a in "ab" for b in "cd"]]
)
def test_long_names_stay_apart(names):
    assert len(set(short_names(names))) == len(set(listing(names).split(", "))) == len(names)
    assert max(map(len, short_names(names))) < 130
    summary = verdict(OLD, NEW, baseline_name=names[0], candidate_name=names[-1]).summary
    assert all(name in summary for name in short_names([names[0], names[-1]]))
