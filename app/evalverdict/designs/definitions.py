"""From a statistic's name and a system's columns to its definition. Comparisons and the bootstrap share these."""

from collections.abc import Callable

import numpy as np

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.statistics import OF_ONE_CLASS, QUANTILES, ItemStatistic, StatisticRules
from evalverdict.contract.text import quoted
from evalverdict.designs.answers import Answers
from evalverdict.stats.numerics import Flags, Floats, Ints
from evalverdict.stats.statistics import confusion, ranking, text_overlap
from evalverdict.stats.statistics.jackknife import RowStatistic
from evalverdict.stats.statistics.ordered import Quantile

Definition = Callable[[Ints], RowStatistic | None]
"""From some of a system's rows to their statistic, or None if their labels leave it undefined."""

_OF_CLASSES: dict[ItemStatistic, type[confusion.OfConfusion]] = {
    ItemStatistic.MACRO_F1: confusion.MacroF1,
    ItemStatistic.BALANCED_ACCURACY: confusion.BalancedAccuracy,
    ItemStatistic.MCC: confusion.Matthews,
}
_OF_ONE_CLASS: dict[ItemStatistic, type[confusion.OfConfusion]] = {
    ItemStatistic.F1: confusion.F1,
    ItemStatistic.PRECISION: confusion.Precision,
    ItemStatistic.RECALL: confusion.Recall,
}
_OF_RANKINGS: dict[ItemStatistic, Callable[[Floats, Flags], RowStatistic]] = {
    ItemStatistic.AUC: ranking.AreaUnderCurve,
    ItemStatistic.AVERAGE_PRECISION: ranking.AveragePrecision,
}
_OF_TEXTS: dict[ItemStatistic, type[text_overlap.OfLines]] = {
    ItemStatistic.BLEU: text_overlap.Bleu,
    ItemStatistic.CHRF: text_overlap.CharacterF,
}


def definition_of(rules: StatisticRules, scores: Floats, answers: Answers | None) -> Definition:
    """The request has been checked to have the columns that its statistic needs."""
    name = rules.statistic
    if name in QUANTILES:
        return lambda rows: Quantile(scores[rows], rules.quantile_level)
    assert answers is not None
    if name in _OF_RANKINGS:
        positive = answers.true == _positive_class(rules, answers)
        return lambda rows: _OF_RANKINGS[name](scores[rows], positive[rows]) if _varies(positive[rows]) else None
    true, predicted = answers.true, answers.predicted
    assert predicted is not None
    if name in _OF_TEXTS:
        texts, (lines, line_of) = answers.names.ids(), np.unique([predicted, true], axis=1, return_inverse=True)
        counts = _OF_TEXTS[name].count((texts[text], texts[reference]) for text, reference in lines.T.tolist())
        return lambda rows: _OF_TEXTS[name](own) if (own := counts[line_of[rows]])[:, 0].any() else None
    if name in _OF_ONE_CLASS:
        code = _positive_class(rules, answers)
        given, held = (predicted == code).astype(np.intp), (true == code).astype(np.intp)
        return lambda rows: _OF_ONE_CLASS[name](given[rows], held[rows]) if held[rows].any() else None
    any_labels = name is not ItemStatistic.MCC
    return lambda rows: _OF_CLASSES[name](predicted[rows], true[rows]) if any_labels or _varies(true[rows]) else None


def why_undefined(rules: StatisticRules) -> str:
    """What a statistic needs of the labels."""
    positive = f"the positive label {quoted(_positive_label(rules))}"
    needs = positive + " and another" * (rules.statistic in _OF_RANKINGS)
    if rules.statistic not in OF_ONE_CLASS:
        needs = "some text" if rules.statistic in _OF_TEXTS else "two classes"
    return f"{rules.statistic_in_words} is undefined unless the labels have {needs}"


def _varies(labels: Flags | Ints) -> bool:
    return bool((labels != labels[0]).any())


def _positive_label(rules: StatisticRules) -> str:
    return str(1 if rules.positive_label is None else rules.positive_label)


def _positive_class(rules: StatisticRules, answers: Answers) -> int:
    """Among more than two classes, one is only held against the rest if the caller names it."""
    if rules.positive_label is None and np.count_nonzero(np.bincount(answers.true)) > 2:
        fix = "name the one to find" + ", or use the statistic macro_f1" * (rules.statistic in _OF_ONE_CLASS)
        raise Refusal.at(
            "/positive_label", f"The labels have more than two classes ({answers.listed(answers.true)}); {fix}"
        )
    return int(answers.names.encode([_positive_label(rules)])[0])
