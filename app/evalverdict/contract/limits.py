"""How large a request may be, and how much it may compute."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pydantic import BaseModel, PositiveFloat, PositiveInt

from evalverdict.contract.refusal import Refusal

MIB = 1 << 20
_STRING = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)


class Workload(NamedTuple):
    """What a request will cost. Time is a formula of its sizes, never a clock, so that a refusal is repeatable."""

    seconds: float = 0.0
    advice: str = "send less at once"
    memory: float = 0
    scores: int = 0
    systems: int = 0
    resamples: int = 0
    entries: int = 0
    battles: int = 0


def combined(parts: Iterable[Workload], advice: str, entries: int = 0) -> Workload:
    seconds, memory, scores = 0.0, 0.0, 0
    for part in parts:
        seconds, memory, scores = seconds + part.seconds, memory + part.memory, max(scores, part.scores)
    return Workload(seconds, advice, memory, scores, entries=entries)


class Limits(BaseModel):
    """The most that a request or its files may hold or cost. docs/operations.md explains each."""

    max_json_bytes: PositiveInt = 64 * MIB
    max_json_nodes: PositiveInt = 3_000_000
    max_file_bytes: PositiveInt = 512 * MIB
    max_file_cells: PositiveInt = 12_000_000
    max_scores: PositiveInt = 1_000_000
    max_systems: PositiveInt = 1_000
    max_resamples: PositiveInt = 100_000
    max_batch_entries: PositiveInt = 50_000
    max_work_seconds: PositiveFloat = 30.0
    max_work_bytes: PositiveInt = 512 * MIB

    def hold(self, setting: str, size: int, what: str, fix: str = "Send fewer") -> None:
        limit = getattr(self, setting)
        if size > limit:
            detail = f"There are more than {limit:,} {what}. {fix}, or raise EVALVERDICT_{setting.upper()}."
            raise Refusal("too_large", detail)

    def admit_json(self, text: str | bytes) -> None:
        """A parsed list, object or key takes up to 100 times the room of its text, so they are counted first."""
        if len(text) <= self.max_json_nodes:
            return
        data = text if isinstance(text, bytes) else text.encode(errors="replace")
        if _nodes(data) > self.max_json_nodes:
            # Brackets and colons inside strings do not count.
            nodes = _nodes(data) - sum(_nodes(found.group()) for found in _STRING.finditer(data))
            self.hold("max_json_nodes", nodes, "lists, objects and keys in the JSON")

    def admit(self, work: Workload) -> None:
        self.hold("max_scores", work.scores, "scores for one system")
        self.hold("max_scores", work.battles, "battles")
        self.hold("max_systems", work.systems, "systems")
        self.hold("max_resamples", work.resamples, "resamples", "Lower `resamples`")
        self.hold("max_batch_entries", work.entries, "entries in the batch")
        if work.seconds > self.max_work_seconds:
            cost = f"compute for about {work.seconds:.3g} s, and the limit is {self.max_work_seconds:g} s"
        elif work.memory > self.max_work_bytes:
            cost = f"need about {work.memory / MIB:,.0f} MiB, and the limit is {self.max_work_bytes / MIB:,.0f} MiB"
        else:
            return
        raise Refusal("too_much_work", f"This would {cost}: {work.advice}.")


def _nodes(data: bytes) -> int:
    count = 0
    for mark in b"[{:":
        # Searching is many times faster than counting, and a body of scores has few of these.
        at = found = 0
        while found < 100 and (at := data.find(mark, at) + 1):
            found += 1
        count += found + (data.count(mark, at) if at else 0)
    return count
