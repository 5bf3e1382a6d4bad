"""A system whose figure is a statistic of all its items at once, such as F1, BLEU or a quantile."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.scale import Scale
from evalverdict.contract.statistics import MEANS, OF_ONE_CLASS, OF_TEXTS, QUANTILES, StatisticRules
from evalverdict.contract.text import quoted
from evalverdict.designs.definitions import Definition, definition_of, why_undefined
from evalverdict.designs.item_set import ItemSet
from evalverdict.designs.system import OVER_TASKS, System
from evalverdict.designs.traits import Trait, Traits
from evalverdict.stats.clusters import Clusters
from evalverdict.stats.distributions import t_critical, z_critical
from evalverdict.stats.influence import Estimate
from evalverdict.stats.moments import norm
from evalverdict.stats.numerics import Bounds, Floats, Ints, at_most, magnitude_of
from evalverdict.stats.order_statistics import Quantiles, Ranks
from evalverdict.stats.statistics.jackknife import RowStatistic
from evalverdict.stats.statistics.ordered import Quantile
from evalverdict.stats.unseen import Mistakes

FEWEST_UNITS = 6
# A statistic that one row could move by more than this part of its range has no interval.
_LARGEST_STEP = 1 / 3


@dataclass(frozen=True, eq=False, kw_only=True)
class _OfStatistic(Estimate):
    has_enough: bool

    @property
    def testable(self) -> bool:
        return self.has_enough


@dataclass(frozen=True, eq=False, kw_only=True)
class Summarised(System):
    """A system whose `scores` are pseudo-values (Tukey 1958).

    Their mean is the statistic and they have its influences, so clusters, tasks and pairs work as they do for a mean.
    """

    source: System
    """The same system by its own scores."""
    rules: StatisticRules
    definition: Definition
    parts: list[tuple[float, RowStatistic]]
    """The statistics, of its tasks or its replicates, that the estimate is a weighted sum of."""
    row_influences: Floats
    averaged_tasks: "dict[str, Summarised] | None" = None
    mark = None

    @property
    def is_quantile(self) -> bool:
        return self.rules.statistic in QUANTILES

    @property
    def limits(self) -> Bounds:
        return self.parts[0][1].limits

    @property
    def bounded(self) -> bool:
        return False

    @property
    def average(self) -> str:
        return self.rules.statistic_in_words + OVER_TASKS * self.stratified

    @cached_property
    def traits(self) -> Traits:
        return self.source.traits | {Trait.QUANTILE if self.is_quantile else Trait.STATISTIC}

    @cached_property
    def estimate(self) -> float:
        values = [part.value for _, part in self.parts]
        return min(max(math.fsum(weight * part.value for weight, part in self.parts), min(values)), max(values))

    @cached_property
    def testable(self) -> bool:
        if self.is_quantile:
            return self.averaging.testable
        fine = all(at_most(part.step, _LARGEST_STEP * self.limits[1]) for _, part in self.parts)
        return fine and self.averaging.testable and self.n_units >= FEWEST_UNITS

    @cached_property
    def as_estimate(self) -> Estimate:
        return _OfStatistic(self.estimate, self.item_means, self.averaging, has_enough=self.testable)

    def on_scale(self, scale: Scale, pointer: str) -> System:
        if scale is Scale.LINEAR:
            return self
        return with_statistic(self.source.on_scale(scale, pointer), self.rules, pointer)

    def scored_by(self, column: str | None) -> System:
        return self.source.scored_by(column)

    def on_items(self, item_set: ItemSet) -> System:
        """It must be defined on every task."""
        found = _summarised(self.source.on_items(item_set), self.rules, self.definition)
        assert found is not None
        return found

    @cached_property
    def of_tasks(self) -> dict[str, System]:
        """Each task on which the statistic is defined."""
        return dict(self.averaged_tasks or _of_tasks(self.source, self.rules, self.definition))

    def _weighted_tasks(self) -> Iterator[tuple[float, "Summarised"]]:
        if self.averaged_tasks is None:
            yield 1.0, self
        else:
            yield from ((weight, self.averaged_tasks[name]) for name, weight in _task_weights(self.source).items())

    @cached_property
    def replicate_means(self) -> Floats:
        if self.replicates is None:
            return np.empty(0)
        if self.averaged_tasks is None:
            own = (
                [self.definition(rows) for rows in Clusters(self.replicates.of_score).split()]
                if self.is_quantile
                else [part for _, part in self.parts]
            )
            return np.array([part.value for part in own if part])
        means = dict.fromkeys(self.replicates.ids, self.estimate)
        for weight, task in self._weighted_tasks():
            for name, mean in zip(task.replicates.ids if task.replicates else (), task.replicate_means, strict=True):
                means[name] += weight * (mean - task.estimate)
        return np.array(list(means.values()))

    @cached_property
    def mistakes(self) -> Mistakes:
        """The design effect says how many rows go wrong together. Without any error, a whole unit may."""
        step = max(weight * part.step for weight, part in self.parts)
        rows = self.n_scores * self.concentration if self.even else self.n_scores / self.n_units
        apart = norm(self.row_influences, magnitude_of(self.row_influences))
        together = min(max((self.item_error.standard_error / apart) ** 2, 1), rows) if apart > 1e-6 * step else rows
        return Mistakes(step * together, rows / together)

    @cached_property
    def texts(self) -> Floats | None:
        """For a statistic of texts, a number for each unit that tells its texts from another system's."""
        answers = self.answers
        if self.rules.statistic not in OF_TEXTS or answers is None or answers.predicted is None:
            return None
        return self.averaging.of_units(self._by_item(np.abs(answers.predicted - answers.true) ** 0.5))

    @cached_property
    def unseen_error(self) -> float:
        """What its own error lacks, for the mistakes that it may make and did not."""
        differing = 0 if self.texts is None else np.count_nonzero(self.texts)
        return float(self.mistakes.unseen_error(self.item_error.standard_error, differing, self.n_units))

    @cached_property
    def quantiles(self) -> Quantiles:
        tasks = list(self._weighted_tasks())
        apart = math.hypot(*(weight * task.item_error.standard_error for weight, task in tasks))
        widening = max(self.standard_error / apart, 1.0) if apart else 1.0
        degrees = float(self.error.degrees_of_freedom) if self.n_replicates > 1 else math.inf
        return Quantiles([(weight, task._ranks) for weight, task in tasks], widening, degrees)

    @cached_property
    def _ranks(self) -> Ranks:
        ((_, quantile),) = self.parts
        assert isinstance(quantile, Quantile)
        if self.item_of is None:
            return Ranks(quantile, self.clusters)
        return Ranks(quantile, Clusters(self.item_of if self.clusters is None else self.clusters.of_item[self.item_of]))

    def bounds(self, alpha: float) -> Bounds | None:
        """The statistic's own interval."""
        if not self.testable:
            return None
        if self.is_quantile:
            below, above = (self.quantiles.reach(z_critical(alpha), upwards=each) for each in (False, True))
        else:
            error = math.hypot(self.standard_error, self.unseen_error)
            below = above = t_critical(alpha, self.error.degrees_of_freedom) * error
        low, high = max(self.estimate - below, self.limits[0]), min(self.estimate + above, self.limits[1])
        return (low, high) if high - low < math.inf else None

    @property
    def needed(self) -> str:
        """What an interval takes, in words."""
        where = " in every task" * self.stratified
        if self.is_quantile:
            return f"enough independent scores{where} that some lie beyond the {self.rules.statistic_in_words}"
        classes = "" if self.texts is not None else ", with 3 or more labels and predictions of each class that counts"
        return f"{FEWEST_UNITS} independent items or clusters{classes}{where}"


def with_statistic(system: System, rules: StatisticRules, pointer: str) -> System:
    """The system as the rules sum it up. `pointer` is where its columns are in the request."""
    if system.answers is not None:
        system.answers.check_same_classes(rules.statistic, f"{pointer}/predictions")
    if rules.statistic in MEANS:
        return system
    definition = definition_of(rules, system.scores, system.answers)
    if found := _summarised(system, rules, definition):
        return found
    assert system.answers is not None
    if definition(np.arange(system.n_scores)) is None:
        fix = "set `positive_label`, or add items" if rules.statistic in OF_ONE_CLASS else "check them, or add items"
        where = f"and they have {system.answers.listed(system.answers.true)}; {fix}"
    elif system.stratified:
        lacking = min(_task_weights(system).keys() - _of_tasks(system, rules, definition).keys())
        where = f"and those of the task {quoted(lacking)} do not; use `average: items`, or give that task a weight of 0"
    else:
        where = "and those of some replicate do not; score every replicate on all the items"
    raise Refusal.at(f"{pointer}/labels", f"{why_undefined(rules)}, {where}")


def _task_weights(system: System) -> dict[str, float]:
    """The part that each task has in an average over tasks, for those that have any."""
    tasks = system.item_set.tasks
    assert tasks is not None
    assert tasks.weights is not None
    parts = (tasks.weights / tasks.weights.sum()).tolist()
    return {name: part for name, part in zip(tasks.names, parts, strict=True) if part}


def _of_tasks(system: System, rules: StatisticRules, definition: Definition) -> dict[str, Summarised]:
    def within(rows: Ints) -> Definition:
        return lambda own: definition(rows[own])

    tasks = zip(system.of_tasks.items(), system.task_rows, strict=True)
    return {name: found for (name, task), rows in tasks if (found := _summarised(task, rules, within(rows)))}


def _summarised(system: System, rules: StatisticRules, definition: Definition) -> Summarised | None:
    scores, influences = np.zeros((2, system.n_scores))
    parts, tasks = list[tuple[float, RowStatistic]](), None
    if system.stratified:
        tasks, rows_of = _of_tasks(system, rules, definition), dict(zip(system.of_tasks, system.task_rows, strict=True))
        for name, weight in _task_weights(system).items():
            if name not in tasks:
                return None
            scores[rows_of[name]], influences[rows_of[name]] = tasks[name].scores, weight * tasks[name].row_influences
            parts += [(weight * own, part) for own, part in tasks[name].parts]
    else:
        # Each replicate may be a model of its own, whose scores cannot be ranked among another's.
        replicates = None if rules.statistic in QUANTILES else system.replicates
        groups = [np.arange(system.n_scores)] if replicates is None else Clusters(replicates.of_score).split()
        for rows in groups:
            if (part := definition(rows)) is None:
                return None
            parts.append((1 / len(groups), part))
            influences[rows] = part.influences() / len(groups)
        n, samples = (
            system.item_set.n_items,
            1 if system.item_of is None else np.bincount(system.item_of)[system.item_of],
        )
        scores = (
            math.fsum(weight * part.value for weight, part in parts) + math.sqrt(n * (n - 1)) * samples * influences
        )
    own = {each.name: getattr(system, each.name) for each in fields(System) if each.name != "scores"}
    return Summarised(
        **own,
        scores=scores,
        source=system,
        rules=rules,
        definition=definition,
        parts=parts,
        row_influences=influences,
        averaged_tasks=tasks,
    )
