"""One system's results as a caller sends them."""

import itertools
import operator
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from evalverdict.contract.checks import same_length
from evalverdict.contract.fields import Flag, Ids, Labels, Name, NullableScoreList, Predictions
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal, pointer_to
from evalverdict.contract.requests import Request, across_fields
from evalverdict.stats.numerics import Flags, Floats

MAX_METRICS = 100
_LISTS = ("items", "clusters", "replicates", "tasks", "labels", "predictions")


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
    scores: NullableScoreList = Field(default_factory=lambda: np.empty(0))
    """One for each sample: a number, a boolean, or null for a sample that errored. Required without `predictions`."""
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
    labels: Labels | None = None
    """Each sample's true class, or its reference text, for a `statistic` such as f1, auc or bleu."""
    predictions: Predictions | None = None
    """Instead of `scores`: each sample's predicted class or its text, or null if it errored. Needs `labels`."""
    simulated: Flag = False
    """Marks made-up scores, as /v1/simulations/items does. Summaries and reports then say so."""

    @across_fields
    def _score_predictions(self) -> None:
        """Predictions score 1 where they are right, so that all which is said of scores holds for them too."""
        if ("scores" in self.model_fields_set) == (self.predictions is not None):
            raise Refusal.at("/scores", "Give either `scores`, or `predictions` with `labels`")
        if self.predictions is None or len(self.scores):
            return
        if self.labels is None:
            raise Refusal.at("/labels", "`predictions` need each sample's truth; give it")
        same_length("/labels", self.labels, "predictions", self.predictions)
        right = np.fromiter(map(operator.eq, map(str, self.predictions), map(str, self.labels)), float)
        if None in self.predictions:
            right[[each is None for each in self.predictions]] = np.nan
        vars(self)["scores"] = right

    @model_serializer(mode="wrap")
    def _as_given(self, dump: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        # Without a return type, Pydantic keeps the fields' schema.
        return {name: value for name, value in dump(self).items() if name != "scores" or self.predictions is None}

    @across_fields
    def _check_lengths(self) -> None:
        for name in ("items", "clusters", "replicates", "tasks", "weights", "human_scores", "labels"):
            if (column := getattr(self, name)) is not None:
                same_length(f"/{name}", column, "scores" if self.predictions is None else "predictions", self.scores)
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
        ids = {name: getattr(self, name) for name in _LISTS}
        numbers = {name: getattr(self, name) for name in ("scores", "weights", "human_scores")}
        kept: dict[str, Any] = {name: list(itertools.compress(column, rows)) for name, column in ids.items() if column}
        kept |= {name: column[rows] for name, column in numbers.items() if column is not None}
        kept["metrics"] = self.metrics and {name: column[rows] for name, column in self.metrics.items()}
        return self.model_copy(update=kept)

    def workload(self) -> Workload:
        id_columns = sum(getattr(self, name) is not None for name in _LISTS)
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


def count_tasks(systems: Sequence[Scores]) -> int:
    """A count of tasks: at least as many as the systems have between them."""
    lists = [each.tasks for each in systems if each.tasks]
    return len(set(lists[0]).union(*(own for own in lists[1:] if own != lists[0]))) if lists else 0
