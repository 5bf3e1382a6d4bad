"""Each statistic's closed forms, against scikit-learn and sacreBLEU on the rows themselves."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from evalverdict.stats.statistics import confusion, ranking, text_overlap
from tests.references import STATISTICS, left_out

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
OF_CLASSES = {
    "f1": (confusion.F1, 2),
    "precision": (confusion.Precision, 2),
    "recall": (confusion.Recall, 2),
    "macro_f1": (confusion.MacroF1, 5),
    "balanced_accuracy": (confusion.BalancedAccuracy, 5),
    "mcc": (confusion.Matthews, 5),
}
LINE = st.lists(st.sampled_from(["a", "b.", "cc", "1,5", "-", "é", "&quot;", "\n", "\u00a0"]), max_size=7).map(" ".join)


def check(ours, theirs, *columns):
    """The value, the value without each row, and that of a resample which has the first row three times."""
    counts = np.ones(ours.n, int)
    counts[0] = 3
    resample = theirs(*(each.repeat(counts) for each in columns))
    expected = [theirs(*columns), *left_out(theirs, *columns), resample]
    assert [ours.value, *ours.left_out(), *ours(counts[None])] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", OF_CLASSES)
@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=2, max_size=9))
def test_a_statistic_of_classes_is_scikit_learns(name, rows):
    kind, classes = OF_CLASSES[name]
    true, predicted = np.array(rows).T % classes
    check(kind(predicted, true), STATISTICS[name], true, predicted)


@pytest.mark.parametrize(
    ("name", "kind"), [("auc", ranking.AreaUnderCurve), ("average_precision", ranking.AveragePrecision)]
)
@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(-2, 2)), min_size=4, max_size=10))
def test_a_statistic_of_tied_scores_is_scikit_learns(name, kind, rows):
    true, scores = np.array(rows).T
    assume(2 <= true.sum() <= len(true) - 2)
    check(kind(scores.astype(float), true == 1), STATISTICS[name], true, scores)


@pytest.mark.parametrize(("name", "kind"), [("bleu", text_overlap.Bleu), ("chrf", text_overlap.CharacterF)])
@given(st.lists(st.tuples(LINE, LINE), min_size=2, max_size=5))
def test_a_statistic_of_short_or_empty_texts_is_sacrebleus(name, kind, lines):
    texts, references = np.array(lines, object).T
    check(kind(kind.count(lines)), STATISTICS[name], references, texts)
