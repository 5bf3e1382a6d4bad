"""The mixture on any design. References: the e-value of Wang and Ramdas (2025) on SciPy's t, and Willink's (2005) G."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from tests.helpers import ask, close, codes, comparison, ends
from tests.references import cr2, mixture_critical, mixture_e_value, satterthwaite

RNG = np.random.default_rng(24)
N = 120
OLD = RNG.normal(50, 5, N)
NEW = OLD + RNG.normal(0.8, 2, N)
TASKS = np.arange(3).repeat([60, 40, 20])


def e_value(estimate, error, degrees):
    return mixture_e_value(estimate / error, degrees + 1)


def error_of(values, **design):
    mean, influences, degrees = cr2(values, **design)
    return mean, np.linalg.norm(influences), degrees


def test_unbounded_scores_are_tested_as_they_are_in_a_guardrail():
    sides = {name: {"scores": own, "metrics": {"ms": own}} for name, own in (("baseline", OLD), ("candidate", NEW))}
    guardrail = {"name": "ms", "direction": "higher_is_better", "improvement_threshold": 0.1}
    found = ask("comparisons", **sides, sequential=True, guardrails=[guardrail])
    expected = mixture_e_value(stats.ttest_rel(NEW, OLD).statistic, N)
    assert [found.e_value, found.guardrails[0].e_value] == close([expected] * 2)
    reach = mixture_critical(0.05, N) * stats.sem(NEW - OLD)
    assert ends(found.interval) == close((found.difference - reach, found.difference + reach))


def test_a_guardrail_under_1_is_not_taken_to_be_bounded():
    sides = {
        name: {"scores": OLD, "metrics": {"usd": own / 1e4}} for name, own in (("baseline", OLD), ("candidate", NEW))
    }
    guardrail = {"name": "usd", "direction": "lower_is_better", "improvement_threshold": 0}
    (found,) = ask("comparisons", **sides, sequential=True, guardrails=[guardrail]).guardrails
    assert found.e_value == close(mixture_e_value(stats.ttest_rel(NEW, OLD).statistic, N))


def test_paired_clusters_weigh_alike_as_they_do_in_bets():
    clusters = np.arange(40).repeat([1, 5] * 20)
    old, new = (np.bincount(clusters, own) / np.bincount(clusters) for own in (OLD, NEW))
    found = comparison(OLD, NEW, {"clusters": clusters}, sequential=True)
    assert found.e_value == close(mixture_e_value(stats.ttest_rel(new, old).statistic, 40))
    assert (found.baseline_mean, "clusters_weigh_alike" in codes(found)) == (close(old.mean()), True)


def test_weights():
    weights = RNG.uniform(1, 3, N)
    found = comparison(OLD, NEW, {"weights": weights}, sequential=True)
    assert found.e_value == close(e_value(*error_of(NEW - OLD, weights=weights)))


def test_the_average_over_tasks():
    gains = [(NEW - OLD)[task == TASKS] for task in range(3)]
    error, degrees = satterthwaite(*((stats.sem(own) / 3, len(own) - 1) for own in gains))
    found = comparison(OLD, NEW, {"tasks": TASKS}, average="tasks", sequential=True)
    assert found.e_value == close(e_value(np.mean([own.mean() for own in gains]), error, degrees))
    # Each task waits for its own 30 items.
    assert [task.p_value is None for task in found.tasks] == [False, False, True]


def test_under_no_worse_a_small_task_does_not_wait_to_show_a_loss():
    new = NEW + np.where(TASKS == 2, -20, 10)
    found = comparison(OLD, new, {"tasks": TASKS}, max_n=500, goal="no_worse", improvement_threshold=1)
    assert (found.verdict, found.next_step.action, found.next_step.cause) == ("improved", "discard", "task")


def test_unpaired_items():
    expected = stats.ttest_ind(NEW[:80], OLD, equal_var=False)
    found = comparison(OLD, NEW[:80], paired=False, sequential=True)
    assert found.e_value == close(mixture_e_value(expected.statistic, expected.df + 1))


def test_scores_from_0_to_1_allow_for_one_item_unlike_those_seen():
    old, new = OLD / 100, NEW[:80] / 100
    expected = stats.ttest_ind(new, old, equal_var=False)
    error = np.hypot((new.mean() - old.mean()) / expected.statistic, 1 / 80)
    found = comparison(old, new, paired=False, sequential=True)
    assert found.e_value == close(e_value(new.mean() - old.mean(), error, expected.df))


@pytest.mark.parametrize("paired", [True, False])
def test_a_judge_with_labels_is_the_mixture_of_its_one_look_test(paired):
    labelled = np.arange(N) % 3 == 0
    sides = {
        name: {
            "scores": own + np.random.default_rng(2).normal(size=N),
            "human_scores": np.ma.masked_where(~labelled, own),
        }
        for name, own in (("baseline", OLD), ("candidate", NEW))
    }
    once, looking = (ask("comparisons", **sides, paired=paired, sequential=each) for each in (False, True))
    assert (once.method, looking.method) == ("prediction_powered", "sequential_t")
    assert looking.e_value == close(mixture_e_value(stats.t.isf(once.p_value / 2, 38), 39), 1e-7)


def suite(old, new, spec=None, **rules):
    baseline, candidate = (
        [{"task": task, "metrics": {"m": score}} for task, row in enumerate(grid) for score in row.tolist()]
        for grid in (old, new)
    )
    metric = {"name": "m", "direction": "higher_is_better"} | (spec or {})
    return ask("verdicts/suite", metric_spec=metric, baseline=baseline, candidate=candidate, paired=False, **rules)


@pytest.mark.parametrize("target", [None, 48.0])
def test_an_unpaired_suite(target):
    old, new = OLD.reshape(12, -1), NEW.reshape(12, -1)
    rows = [*new, *(() if target else old)]
    error, degrees = satterthwaite(*((stats.sem(row) / 12, 9) for row in rows))
    found = suite(old, new, {"target": target}, max_n=30)
    assert found.e_value == close(e_value(new.mean() - (target or old.mean()), error, degrees))
    assert target or found.tasks[0].method == "sequential_pooled_t"


@pytest.mark.parametrize(("seeds", "needed"), [(2, 5), (3, 5), (4, 5), (5, None)])
def test_a_suite_waits_for_20_runs_worth(seeds, needed):
    # Three tasks of equal noise have 6 x (seeds - 1) degrees of freedom, and it takes 19.
    old = np.tile(np.linspace(1, 2, seeds), (3, 1))
    assert suite(old, old + 50, max_n=30).next_step.n_needed == needed


@pytest.mark.parametrize("n", [2, 10, 29])
def test_the_first_verdict_on_items_waits_for_30(n):
    found = comparison(OLD[:n], NEW[:n] + 100, max_n=30)
    assert (found.p_value, found.e_value, found.interval, found.reason) == (None, None, None, "too_few")
    assert (found.next_step.action, found.next_step.n_needed, codes(found)) == ("run_more", 30, {"too_few"})
    assert "cannot_settle" in codes(comparison(OLD[:n], NEW[:n] + 100, max_n=29))
    assert comparison(OLD[:30], NEW[:30] + 100, max_n=30).next_step.action == "adopt"


@pytest.mark.parametrize("top", [1.0, 0.95])
def test_bounded_scores_wait_for_10(top):
    looks = [comparison([0] * n, [top] * n, {"weights": [1, 1.01] * (n // 2)}, max_n=30) for n in (8, 12)]
    assert [(each.reason, each.next_step.n_needed) for each in looks] == [("too_few", 11), ("significant", None)]


def test_clusters_are_what_it_waits_for():
    assert comparison(OLD, NEW, {"clusters": np.arange(N) // 10}, max_n=1000).next_step.n_needed == 300


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("paired", [True, False])
def test_skew_widens_the_side_of_the_long_tail(sign, paired):
    tail = np.random.default_rng(1).lognormal(size=60)
    sides = np.full(60, 5.0), 5 + tail
    found = comparison(*sides[::sign], paired=paired, sequential=True)
    a, error, critical = stats.skew(tail) / np.sqrt(60) / 6, stats.sem(tail), mixture_critical(0.05, 60)
    reach = optimize.brentq(lambda t: ((1 - 2 * a * t) ** 3 - 1) / (6 * a) + a + critical, 0, 50)
    expected = sign * (tail.mean() - critical * error), sign * (tail.mean() + reach * error)
    assert ends(found.interval) == close(tuple(sorted(expected)))


def test_a_cluster_that_spans_tasks_counts_once_in_the_skew():
    tail = np.random.default_rng(1).lognormal(size=60)
    columns = {"tasks": np.repeat([0, 1], 60), "clusters": np.tile(np.arange(60), 2)}
    spanning = comparison(np.full(120, 5.0), 5 + np.tile(tail, 2), columns, average="tasks", sequential=True)
    assert ends(spanning.interval) == close(ends(comparison(np.full(60, 5.0), 5 + tail, sequential=True).interval))


@given(st.integers(0, 1000), st.floats(-4, 1), st.booleans())
def test_on_skewed_scores_the_interval_ends_where_the_p_value_is_alpha(seed, shift, paired):
    old, new = np.full(40, 20.0), 20 + shift + np.random.default_rng(seed).lognormal(size=40)
    interval = comparison(old, new, paired=paired, sequential=True).interval
    p_values = [comparison(old, new - end, paired=paired, sequential=True).p_value for end in ends(interval)]
    assert p_values == close([0.05, 0.05], 1e-6)
