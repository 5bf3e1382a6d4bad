"""One system's results as a caller sends them."""

import itertools
from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from evalverdict.contract.checks import same_length
from evalverdict.contract.fields import Flag, Ids, Name, NullableScoreList, Size
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal, pointer_to
from evalverdict.contract.requests import Request, across_fields
from evalverdict.contract.text import listing
from evalverdict.stats.numerics import Flags, Floats

MAX_METRICS = 100


class Missing(StrEnum):
    """`error` refuses null scores and unshared items; `drop` leaves them out; `zero` counts them as 0."""

    ERROR = "error"
    DROP = "drop"
    ZERO = "zero"


class Average(StrEnum):
    """`items` gives every item the same weight. `tasks` is the macro average: the mean of the tasks' means."""

    ITEMS = "items"
    TASKS = "tasks"


def unusable_weights(weights: Floats, scores: Floats) -> Flags:
    """The weights that are negative, or null beside a score that is not."""
    return (weights < 0) | (np.isnan(weights) & ~np.isnan(scores))


class Scores(Request):
    """One system's results, as lists of one length."""

    name: Name | None = None
    """What to call the system."""
    scores: NullableScoreList
    """One for each sample: a number, a boolean, or null for a sample that errored."""
    items: Ids | None = None
    """Each score's item. A repeated id means several samples of that item. Without it, position is the item."""
    clusters: Ids | None = None
    """Each score's passage, subject or repository: whatever makes items alike. An item has one cluster."""
    replicates: Ids | None = None
    """The few-shot example set, wording or order that each score was made under."""
    metrics: Annotated[dict[Name, NullableScoreList], Field(max_length=MAX_METRICS)] | None = None
    """Further columns by name, such as tokens, latency or cost."""
    tasks: Ids | None = None
    """Each score's benchmark, subject or language. An item is then its task and its id."""
    weights: NullableScoreList | None = None
    """Each score's weight, such as its words or tokens: the estimate is sum(weight x score) / sum(weight)."""
    human_scores: NullableScoreList | None = None
    """A trusted label for a random few of the items, and null for the rest.

    `scores` are then a model judge's, on any scale, and results are about the mean that the people would have given.
    """
    simulated: Flag = False
    """Marks made-up scores, as /v1/simulations/items does. Summaries and reports then say so."""

    @across_fields
    def _check_lengths(self) -> None:
        for name in ("items", "clusters", "replicates", "tasks", "weights", "human_scores"):
            if (column := getattr(self, name)) is not None:
                same_length(f"/{name}", column, "scores", self.scores)
        for name, values in (self.metrics or {}).items():
            same_length(pointer_to("metrics", name), values, "scores", self.scores)

    @across_fields
    def _check_weights(self) -> None:
        if self.weights is not None and (bad := unusable_weights(self.weights, self.scores)).any():
            message = "A weight should be a number of at least 0; only a null score may have a null weight"
            raise Refusal.at(f"/weights/{bad.argmax()}", message)

    @across_fields
    def _check_labels(self) -> None:
        if self.human_scores is not None and self.replicates is not None and np.isnan(self.human_scores).any():
            message = "A few labels cannot show how people's scores move between replicates; send one replicate"
            raise Refusal.at("/human_scores", message)

    def __eq__(self, other: object) -> bool:
        # Arrays compare element by element, so their lists are compared.
        return isinstance(other, Scores) and self.model_dump() == other.model_dump()

    def keeping(self, rows: Flags) -> Self:
        ids = {name: getattr(self, name) for name in ("items", "clusters", "replicates", "tasks")}
        numbers = {name: getattr(self, name) for name in ("scores", "weights", "human_scores")}
        kept: dict[str, Any] = {name: list(itertools.compress(column, rows)) for name, column in ids.items() if column}
        kept |= {name: column[rows] for name, column in numbers.items() if column is not None}
        kept["metrics"] = self.metrics and {name: column[rows] for name, column in self.metrics.items()}
        return self.model_copy(update=kept)

    def workload(self) -> Workload:
        id_columns = sum(column is not None for column in (self.items, self.clusters, self.replicates, self.tasks))
        labels = 0.0 if self.human_scores is None else 1e-3 + 5e-7 * len(self.scores) + 1e-3 * count_tasks([self])
        return Workload(1e-4 + len(self.scores) * (3e-8 + 3e-7 * id_columns) + labels, scores=len(self.scores))


def as_system(given: Any) -> Any:
    """Bare scores stand for a system that has nothing else."""
    if not isinstance(given, list | tuple) and not hasattr(given, "__array__"):
        return given
    return {"scores": given}


MissingScores = Annotated[
    Missing, Field(description="What becomes of null scores and, when paired, of items that only some systems have.")
]


class AveragingRules(Request):
    """How a system's scores make one figure."""

    missing: MissingScores = Missing.ERROR
    average: Average | None = None
    """How `tasks` make one figure. If not given, `items`; or `tasks` with `task_weights`."""
    task_weights: dict[str, Size] | None = None
    """For the average over tasks: a weight for every task, by its name. If not given, they weigh alike."""

    @property
    def by_task(self) -> bool:
        return self.average is Average.TASKS or self.task_weights is not None

    @across_fields
    def _check_task_weights(self) -> None:
        if self.task_weights is not None and self.average is Average.ITEMS:
            raise Refusal.at(
                "/task_weights", "Apply to the average over tasks; set `average: tasks`, or leave them out"
            )
        if self.task_weights is not None and not any(self.task_weights.values()):
            raise Refusal.at("/task_weights", "Give some task a weight above 0")

    def check_has_tasks(self, systems: Collection[Scores]) -> None:
        if self.by_task and not any(scores.tasks for scores in systems):
            message = "The average over tasks needs each score's task; give `tasks` (in a file, `task_column`)"
            raise Refusal.at("/average" if self.task_weights is None else "/task_weights", message)

    def weights_of(self, tasks: Sequence[str]) -> Floats | None:
        """Each task's weight, or None when the items weigh alike."""
        if self.task_weights is None:
            return np.ones(len(tasks)) if self.by_task else None
        if unknown := sorted(self.task_weights.keys() - set(tasks)):
            raise Refusal.at("/task_weights", f"No score has the task {listing(unknown)}; there are {listing(tasks)}")
        if lacking := [task for task in tasks if task not in self.task_weights]:
            raise Refusal.at("/task_weights", f"Has none for {listing(lacking)}; give one, or 0 to leave a task out")
        return np.array([self.task_weights[task] for task in tasks])


def count_tasks(systems: Sequence[Scores]) -> int:
    """A count of tasks: at least as many as the systems have between them."""
    lists = [each.tasks for each in systems if each.tasks]
    return len(set(lists[0]).union(*(own for own in lists[1:] if own != lists[0]))) if lists else 0
