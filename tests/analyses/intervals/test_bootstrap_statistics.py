"""The bootstrap of the statistics that comparisons have, and of unpaired sides, against SciPy's."""

import numpy as np
import pytest
from scipy import stats

from tests.answers import answers
from tests.helpers import ask, close, ends, fault
from tests.references import STATISTICS

ROUTE, RNG = "intervals/bootstrap", np.random.default_rng(0)
BEFORE, AFTER = RNG.lognormal(size=150), RNG.lognormal(0.3, size=90)


def assert_near(found, theirs):
    low, high = theirs.confidence_interval
    assert ends(found.interval) == pytest.approx((low, high), abs=0.06 * (high - low))


@pytest.mark.parametrize("method", ["percentile", "bca"])
@pytest.mark.parametrize(("name", "plain"), [("mean", np.mean), ("median", np.median)])
def test_unpaired_sides_are_resampled_apart(name, plain, method):
    def difference(before, after, axis):
        return plain(after, axis=axis) - plain(before, axis=axis)

    found = ask(ROUTE, baseline=BEFORE, candidate=AFTER, paired=False, statistic=name, method=method, resamples=50_000)
    assert found.estimate == close(difference(BEFORE, AFTER, 0))
    assert_near(found, stats.bootstrap((BEFORE, AFTER), difference, method=method, n_resamples=50_000, random_state=0))


def test_an_auc_is_resampled_by_its_rows():
    def auc(labels, scores):
        return (1 + np.sign(scores[labels == 1, None] - scores[labels == 0]).mean()) / 2

    labels, scores, _ = answers("auc", 120)
    theirs = stats.bootstrap((labels, scores), auc, paired=True, n_resamples=2000, method="bca", random_state=0)
    assert_near(ask(ROUTE, scores=scores, labels=labels, statistic="auc", method="bca"), theirs)


def test_classes_may_be_words_and_unpaired_sides_have_their_own_labels():
    labels, given, _ = (np.array(["cat", "dog", "owl"])[each] for each in answers("macro_f1", 100))
    found = ask(ROUTE, baseline=given[:60], candidate=given[60:], labels=labels, paired=False, statistic="macro_f1")
    before, after = (STATISTICS["macro_f1"](labels[rows], given[rows]) for rows in (slice(60), slice(60, None)))
    assert found.estimate == close(after - before)


def test_unpaired_sides_need_a_label_for_each_row():
    fields = {"baseline": [0, 1, 1], "candidate": [0, 1], "labels": [0, 1, 0], "paired": False}
    assert fault(ROUTE, **fields, statistic="f1") == ("pairing_error", "/labels")


def test_an_undefined_statistic_is_null_with_its_reason():
    found = ask(ROUTE, scores=[0.2, 0.4, 0.9], labels=[1, 1, 1], statistic="auc")
    assert (found.estimate, found.interval) == (None, None)
    assert any("undefined" in warning.message for warning in found.warnings)
