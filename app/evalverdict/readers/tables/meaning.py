"""What a file says about its own rows. Each format fills these in, so that no later step needs to know the tool."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evalverdict.contract.statistics import ItemStatistic
from evalverdict.decision.criteria import Direction


class Headline(NamedTuple):
    """A figure that a tool worked out by itself."""

    value: float
    name: str
    """What the tool calls it."""
    rows: str | None = None
    """What the rows that it covers have in the table's column `headlines_by`."""
    group: frozenset[str] | None = None
    """The tasks that it covers, if there are several."""


@dataclass(frozen=True)
class Meaning:
    """What a file says of one column of scores."""

    headlines: Sequence[Headline] = ()
    direction: Direction | None = None
    exponential: bool = False
    """Whether its tool reports the exponential of its mean."""
    weights: str | None = None
    """The column of each score's weight, where its tool reports a ratio of sums."""
    statistic: ItemStatistic | None = None
    """What its tool works out from all items at once, where its cells are predictions."""
    labels: str | None = None
    """The column of those predictions' labels."""
    corpus: bool = False
    """Whether its tool scores all items at once, in a way that we do not know."""
    has_placeholders: bool = False
    """Whether -1 marks the rows that it does not apply to."""
    is_cost: bool = False
    """Whether it holds the dollars, tokens or time that its tool measured."""
    reduced: bool = False
    """Whether each epoch holds its tool's own reduction of the item's epochs."""
    unknown: str | None = None
    """Why some cells that the tool filled are taken as missing."""


class Unlisted(NamedTuple):
    """The items that were run, in a file that lists only its successes or only its failures."""

    total: int
    score: float
    """The score of each item that is not listed."""


class Loop(NamedTuple):
    """A log that a research loop keeps of its own runs, in the order that it made them."""

    metric: str | None
    commits_every_run: bool
    """If not, a change that was discarded carries the commit that it was tried on."""


@dataclass(frozen=True)
class Attempt:
    """Where a log stands among the others of its folder."""

    task_id: str | None
    """Stays the same when a run is retried."""
    setup: str
    """All that was asked of the run."""
    finished: bool
    started: str
    shards: frozenset[str] = frozenset()
    """The names of the logs that were merged into it."""
    partial: bool = False
    """Whether it was run on a chosen part of its data set."""


@dataclass(frozen=True)
class Log:
    """What a harness's log says of its table. Scores are in columns `metrics.*`, and costs in `measured.*`."""

    run: str
    """What tells this run from another of the same system."""
    default_metric: str | None = None
    settings: Mapping[str, str] = field(default_factory=dict)
    """The model's settings."""
    grades: Mapping[str, float] = field(default_factory=dict)
    reducer: str | None = None
    """How an item's epochs become one score."""
    attempt: Attempt | None = None
    declared: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The columns that it says are its `cluster` or its `replicate`."""
