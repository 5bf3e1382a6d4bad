"""What a caller posts to find changes: each metric's values, and what counts as a change in it."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any

from pydantic import Field

from evalverdict.contract.checks import repeats_in, same_length
from evalverdict.contract.fields import Alpha, Count, Ids, Name, NullableScoreList, Size
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import Request, across_fields
from evalverdict.contract.scale import Scale
from evalverdict.contract.text import listing
from evalverdict.decision.criteria import Direction, ImprovementMode


class SeriesRules(Request):
    direction: Direction | None = None
    """Which way is better. It is required, unless the name says so, as accuracy, loss and latency do."""
    scale: Scale = Scale.LINEAR
    """The scale to test on."""
    improvement_threshold: Size = 0.0
    """The smallest change that matters, for better or worse."""
    improvement_mode: ImprovementMode = ImprovementMode.ABSOLUTE
    """How a change is measured: `absolute` on the tested scale, or `relative` to the level before it."""


class Series(SeriesRules):
    """One metric's history."""

    name: Name
    """The metric's name."""
    values: NullableScoreList
    """One for each night or commit, the oldest first; null for one that is missing."""
    accepted_at: Count = 0
    """The index from which levels count as the best so far. Set it to a regression's `index` to accept that."""
    labels: Ids | None = None
    """Its own dates or commits, in place of the request's."""

    @across_fields
    def _check_places(self) -> None:
        if self.accepted_at >= len(self.values):
            raise Refusal.at("/accepted_at", f"Should be an index of `values`, from 0 to {len(self.values) - 1:,}")
        if self.labels is not None:
            same_length("/labels", self.labels, "values", self.values)


class AtFamilyAlpha(Request):
    alpha: Alpha = 0.05
    """The chance of any false change among all the series. Each interval is at 1 - alpha."""


class SeriesRequest(AtFamilyAlpha):
    """The histories of some metrics."""

    series: Annotated[list[Series], Field(min_length=1, fail_fast=True)]
    """One for each metric."""
    labels: Ids | None = None
    """The date or the commit of each point. They only name the points, and do not sort them."""

    @classmethod
    def parsing_workload(cls, data: Any) -> Workload:
        series = data.get("series") if isinstance(data, dict) else None
        return workload_of(len(series) if isinstance(series, list) else 0)

    @classmethod
    def spelt_out(cls, data: dict[str, Any]) -> dict[str, Any]:
        """`series` may be a dict or a DataFrame, and `labels` may be dates."""
        series: Any = data.get("series")
        labels: Any = data.get("labels")
        if isinstance(series, Mapping) or hasattr(series, "columns"):
            data["series"] = [
                {"name": str(name), "values": series[name]} for name in getattr(series, "columns", series)
            ]
        if isinstance(labels, Collection) and hasattr(next(iter(labels), None), "isoformat"):
            data["labels"] = [str(label).removesuffix(" 00:00:00") for label in labels]
        return data

    @across_fields
    def _check_series(self) -> None:
        if repeated := repeats_in(each.name for each in self.series):
            raise Refusal.at("/series", f"Has {listing(repeated)} more than once; give each series a name of its own")
        for place, each in enumerate(self.series):
            if self.labels is not None and each.labels is None:
                same_length(f"/series/{place}/values", each.values, "labels", self.labels)

    def workload(self) -> Workload:
        sizes = [len(each.values) for each in self.series]
        return workload_of(len(sizes), sum(sizes), max(sizes))


def workload_of(series: int, points: int = 0, longest: int = 0) -> Workload:
    advice, memory = "send fewer series, or only their recent points", 5000 * series + 60 * points + 150 * longest
    return Workload(1e-3 * series + 2e-6 * points, advice, memory, scores=longest, entries=series)
