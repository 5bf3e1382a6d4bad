"""From a bootstrap's columns to its systems, and to a statistic that can be resampled."""

from collections.abc import Callable
from functools import cache

import numpy as np

from evalverdict.analyses.intervals.bootstrap_data import NEEDS, BootstrapData, Statistic, classes_of
from evalverdict.contract.statistics import OF_PREDICTIONS
from evalverdict.designs.answers import Answers
from evalverdict.designs.definitions import definition_of
from evalverdict.designs.ids import Vocabulary
from evalverdict.designs.item_set import ItemSet
from evalverdict.designs.system import System
from evalverdict.stats import sum_statistics
from evalverdict.stats.count_statistics import AnyFunction, CountStatistic, OfCounts
from evalverdict.stats.numerics import Floats, Ints
from evalverdict.stats.statistics.ordered import InterquartileMean
from evalverdict.stats.sum_statistics import SumStatistic

Function = Callable[[Floats], float]
OF_MEANS = {Statistic.MEAN, Statistic.WEIGHTED_MEAN, Statistic.ACCURACY}
_OF_TWO_COLUMNS: dict[Statistic, Callable[[Floats, Floats], SumStatistic]] = {
    Statistic.WEIGHTED_MEAN: sum_statistics.weighted_mean,
    Statistic.RATIO: sum_statistics.ratio,
    Statistic.GROUP_DIFFERENCE: sum_statistics.group_difference,
}


def systems_of(data: BootstrapData) -> list[System]:
    """The one system, or the two of a pair. Predictions score 1 where they are right."""
    sides = list(data.sides().values())
    item_set = ItemSet(len(sides[0]), data.grouping())
    if data.labels is None:
        return [System(None, np.asarray(scores), item_set, weights=data.weights) for scores in sides]
    labels, names = classes_of(data.labels), Vocabulary()
    predictions = [classes_of(side) if data.statistic in OF_PREDICTIONS else None for side in sides]
    # Classes are numbered in the order of their names, so that the order of the rows does not change the resamples.
    names.encode(sorted(set(labels).union(*filter(None, predictions)), key=str))
    answers = [Answers.of(names, labels, own) for own in predictions]
    for name, own in zip(data.sides(), answers, strict=True):
        own.check_same_classes(data.statistic, f"/{name}")
    return [
        System(None, own.scored(np.asarray(side) if own.predicted is None else np.empty(0)), item_set, answers=own)
        for side, own in zip(sides, answers, strict=True)
    ]


def build_statistic(
    data: BootstrapData, systems: list[System], function: Function | None = None
) -> SumStatistic | CountStatistic:
    clusters = systems[0].clusters
    if function is None and (data.statistic in OF_MEANS or data.statistic in _OF_TWO_COLUMNS):
        # These are linear in the scores.
        scores = systems[0].scores if len(systems) == 1 else systems[1].scores - systems[0].scores
        build = _OF_TWO_COLUMNS.get(data.statistic)
        statistic = build(scores, getattr(data, NEEDS[data.statistic])) if build else sum_statistics.mean(scores)
        return statistic if clusters is None else statistic.by_cluster(clusters)
    columns = [
        each.scores if not each.answers or each.answers.predicted is None else each.answers.predicted
        for each in systems
    ]
    content = np.array(columns + [each.answers.true for each in systems[:1] if each.answers], float)
    return CountStatistic([_of_rows(data, system, function) for system in systems], content, clusters)


def _of_rows(data: BootstrapData, system: System, function: Function | None) -> Callable[[Ints], OfCounts | None]:
    if function is not None:
        return lambda rows: AnyFunction(system.scores[rows], function)
    if not data.is_shared:
        return lambda rows: InterquartileMean(system.scores[rows])
    # Texts are not tokenised until the request's work has been admitted.
    definition = cache(lambda: definition_of(data.shared_rules(), system.scores, system.answers))
    return lambda rows: definition()(rows)
