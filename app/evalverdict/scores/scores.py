"""One system's results as a caller sends them."""

from enum import StrEnum
from typing import Annotated

from pydantic import Field

from evalverdict.contract.checks import same_length
from evalverdict.contract.fields import Ids, Name, NullableScoreList
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import pointer_to
from evalverdict.contract.requests import Request, across_fields

MAX_METRICS = 100


class Missing(StrEnum):
    """`error` refuses null scores and unshared items; `drop` leaves them out; `zero` counts them as 0."""

    ERROR = "error"
    DROP = "drop"
    ZERO = "zero"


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

    @across_fields
    def _check_lengths(self) -> None:
        for name in ("items", "clusters", "replicates"):
            if (column := getattr(self, name)) is not None:
                same_length(f"/{name}", column, "scores", self.scores)
        for name, values in (self.metrics or {}).items():
            same_length(pointer_to("metrics", name), values, "scores", self.scores)

    def workload(self) -> Workload:
        id_columns = sum(column is not None for column in (self.items, self.clusters, self.replicates))
        return Workload(1e-4 + len(self.scores) * (3e-8 + 3e-7 * id_columns), scores=len(self.scores))


class TakesScores(Request):
    missing: Missing = Missing.ERROR
    """What becomes of null scores and, when paired, of items that only some systems have."""
