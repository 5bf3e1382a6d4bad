"""What systems' figures are, and what they rest on, in a summary's words."""

from collections.abc import Sequence

import numpy as np

from evalverdict.contract.text import counted, counted_apart
from evalverdict.scores.choice import uneven_method
from evalverdict.scores.scores import Scores
from evalverdict.scores.system import System
from evalverdict.stats.numerics import pass_mark, shared_pass_mark

AVERAGES: dict[str | None, str] = {"stratified_t": "mean over tasks", "weighted_t": "weighted mean"}


def average_of(systems: Sequence[System]) -> str:
    return AVERAGES.get(next(filter(None, map(uneven_method, systems)), None), "mean")


def pass_mark_of(systems: Sequence[System]) -> float | None:
    return shared_pass_mark(*(system.mark for system in systems))


def pass_mark_in(given: Scores) -> float | None:
    values = given.scores if given.human_scores is None else given.human_scores
    known = values[~np.isnan(values)]
    return shared_pass_mark(pass_mark(known)) if len(known) else None


def items_of(baseline: System, candidate: System, *, paired: bool, simulated: bool) -> str:
    noun, sizes = "simulated " * simulated + "item", (baseline.summary.n, candidate.summary.n)
    return counted(sizes[0], noun) if paired else counted_apart(*sizes, noun)
