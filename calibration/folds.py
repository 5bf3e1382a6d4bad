"""Real cross-validation of two classifiers that are equally good, as each sees one of two like sets of features."""

from functools import partial

import numpy as np
import sklearn
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from calibration.figures import Figure, rate
from calibration.study import seeded
from evalverdict import compare

TITLE, _ROWS, _FEATURES = "Cross-validation", 200, 5
_LEARNERS = {
    "Logistic regression": LogisticRegression,
    "Naive Bayes": GaussianNB,
    "Decision tree": partial(DecisionTreeClassifier, random_state=0),
}


def _accuracies(rng: np.random.Generator, learner: str, folds: int, repeats: int) -> np.ndarray:
    labels = rng.integers(2, size=_ROWS)
    views = rng.normal(size=(2, _ROWS, _FEATURES)) + 0.6 * labels[:, None]
    splits = list(RepeatedKFold(n_splits=folds, n_repeats=repeats, random_state=rng.integers(2**31)).split(labels))

    def accuracy(view: np.ndarray, train: np.ndarray, test: np.ndarray) -> float:
        return np.mean(_LEARNERS[learner]().fit(view[train], labels[train]).predict(view[test]) == labels[test])

    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        return np.array([[accuracy(view, *split) for split in splits] for view in views])


def false_verdicts(learner: str, folds: int, repeats: int, share: float) -> list[Figure]:
    rng, label = seeded(TITLE, learner, folds, repeats), f"{learner}: {repeats} x {folds} folds"
    scores = [_accuracies(rng, learner, folds, repeats) for _ in range(round(1000 * share))]
    ours = [compare(baseline=before, candidate=after, folds=folds).verdict != "noise" for before, after in scores]
    plain = [stats.ttest_rel(*each).pvalue < 0.05 for each in scores]
    return [rate(label, ours, most=0.06, column="with `folds`"), rate(label, plain, column="paired t-test")]


TASKS = [
    partial(false_verdicts, *design)
    for design in (
        ("Logistic regression", 5, 1),
        ("Decision tree", 10, 1),
        ("Logistic regression", 5, 4),
        ("Naive Bayes", 10, 10),
        ("Decision tree", 10, 10),
    )
]
