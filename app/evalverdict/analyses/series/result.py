"""What is found in series: their changes, their levels and their status."""

from enum import StrEnum

from evalverdict.contract.results import Interval, Record, Result
from evalverdict.contract.scale import Scale
from evalverdict.decision.criteria import Direction
from evalverdict.decision.verdict import Outcome


class SeriesStatus(StrEnum):
    """The statuses of a series, the most urgent first."""

    REGRESSED = "regressed"
    SUSPECT = "suspect"
    TOO_SHORT = "too_short"
    IMPROVED = "improved"
    STEADY = "steady"

    @property
    def urgency(self) -> int:
        """0 for the most urgent."""
        return list(SeriesStatus).index(self)


class Change(Record):
    """A shift from one level to the next."""

    index: int
    """The first point at the new level. Points count from 0, the missing ones too."""
    label: str | int | None
    """The label of that point; null without labels."""
    earliest: int
    """The first point at which the new level may have begun."""
    latest: int
    """The last such point. The range is the one to bisect."""
    earliest_label: str | int | None
    """The label of `earliest`."""
    latest_label: str | int | None
    """The label of `latest`."""
    before: float
    """The level before it, in the metric's own unit."""
    after: float
    """The level after it, in the metric's own unit."""
    difference: float
    """After minus before; in logs on the log scale."""
    interval: Interval
    """For the difference. It allows for the change having been picked for its size."""
    p_value: float
    """Two-sided. It allows for the search over all points of all series, so it is at most `alpha`."""
    verdict: Outcome
    """`improved` or `regressed`."""


class SeriesLevel(Record):
    """A stretch of points with no change in it."""

    index: int
    """Its first point."""
    label: str | int | None
    """The label of that point; null without labels."""
    n: int
    """Its points, without the missing ones and the spikes."""
    estimate: float
    """Their mean, in which noisy points count for less; their geometric mean on the log scale."""
    interval: Interval | None
    """For that mean; null with under five points in the series."""


class SeriesEntry(Result):
    """What was found in one series."""

    name: str
    """As given."""
    status: str
    """`regressed`, `suspect`, `improved` or `steady`; or `too_short` to judge. More may be added."""
    summary: str
    """The status and its reason in plain sentences. The wording may change."""
    direction: Direction
    """Which way is better."""
    scale: Scale
    """The scale that was tested on."""
    changes: list[Change]
    """In order, without those under the threshold."""
    outliers: list[int]
    """The indices of spikes, which are no changes."""
    level: SeriesLevel | None
    """The present level; null if all values are missing."""
    best: SeriesLevel | None
    """For `regressed`: the best level since `accepted_at` that the present one is shown to be worse than. Else null."""
    levels: list[SeriesLevel]
    """All levels in order, including those that differ by less than the threshold."""
    last_label: str | int | None
    """The label of the last point; null without labels."""
    values: list[float | None]
    """The points that the indices count."""


class SeriesResult(Result):
    """Where each series changed, and how it stands now."""

    status: str
    """The most urgent of the series' statuses: `regressed`, `suspect`, `too_short`, `improved`, then `steady`."""
    summary: str
    """The result in plain sentences. The wording may change."""
    series: list[SeriesEntry]
    """One for each series, in the order given."""
