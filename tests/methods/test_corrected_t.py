"""The folds of cross-validation, as items and as runs."""

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import make_moons
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.svm import SVC

from tests.helpers import ask, close, comparison, ends, fault, hypothesis, refusal, verdict

BEFORE, AFTER = np.random.default_rng(0).normal([[0.8], [0.83]], 0.02, (2, 15))
# Nadeau and Bengio (2003), for three repeats of five folds.
ERROR = np.sqrt(np.var(AFTER - BEFORE, ddof=1) * (1 / 15 + 1 / 4))
EXPECTED = stats.t.interval(0.95, 14, np.mean(AFTER - BEFORE), ERROR)


def folds(values, k=5, **further):
    return [
        {"fold": place % k, "repeat": place // k, "metrics": {"score": value}} | further
        for place, value in enumerate(values)
    ]


def test_scikit_learns_grid_search_example():
    # "Statistical comparison of models using grid search" prints a corrected t of 0.750 and a one-sided p of 0.227.
    data = make_moons(noise=0.352, random_state=1, n_samples=100)
    splits = RepeatedStratifiedKFold(n_splits=10, n_repeats=10, random_state=0)
    scores = (cross_val_score(SVC(kernel=each), *data, scoring="roc_auc", cv=splits) for each in ("linear", "rbf"))
    found = comparison(*scores, folds=10)
    assert (stats.t.isf(found.p_value / 2, 99), found.p_value / 2) == pytest.approx((0.750, 0.227), abs=5e-4)


def test_items_runs_and_a_leaderboard_give_the_corrected_answer():
    by_fold = verdict([], [], baseline=folds(BEFORE, seed=0), candidate=folds(AFTER, seed=0)[::-1])
    for found in (comparison(BEFORE, AFTER, folds=5), verdict(BEFORE, AFTER, folds=5), by_fold):
        assert (found.method, ends(found.interval)) == ("corrected_t", close(EXPECTED))
    systems = [{"name": "old", "scores": BEFORE}, {"name": "new", "scores": AFTER}]
    board = ask("leaderboards", systems=systems, folds=5, include_pairs=True)
    assert board.pairs[0].p_value == close(2 * stats.t.sf(np.mean(AFTER - BEFORE) / ERROR, 14))


def test_more_repeats_are_never_asked_for():
    found = comparison(BEFORE, AFTER - 0.02, folds=5, max_n=1000)
    assert (found.verdict, found.next_step.action) == ("noise", "stop")


def test_folds_that_are_numbered_through_need_their_k():
    numbered = [{"fold": place, "metrics": {"score": value}} for place, value in enumerate(np.append(BEFORE, AFTER))]
    fields = hypothesis([], []) | {"baseline": numbered, "candidate": numbered}
    assert refusal(ask, "verdicts", **fields).option == "folds"
    assert ask("verdicts", **fields, folds=10).method == "corrected_t"


def test_seeds_on_one_fixed_fold_are_seeds():
    fields = hypothesis(BEFORE, AFTER)
    fields |= {side: [run | {"fold": 0} for run in fields[side]] for side in ("baseline", "candidate")}
    assert ask("verdicts", **fields).p_value == close(stats.ttest_rel(BEFORE, AFTER).pvalue)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"candidate": folds(AFTER)[1:]}, ("pairing_error", "/baseline")),
        ({"candidate": folds(AFTER, repeat=0)}, ("pairing_error", "/candidate")),
        ({"sequential": True}, ("invalid_request", "/sequential")),
        ({"folds": 1}, ("invalid_request", "/folds")),
    ],
)
def test_folds_that_do_not_pair_or_fit_are_refused(change, expected):
    assert (
        fault("verdicts", **hypothesis([], []) | {"baseline": folds(BEFORE), "candidate": folds(AFTER)} | change)
        == expected
    )
