"""A race's answer: the jobs to start, who is still in, the winners, and the best one's verdict."""

from collections import defaultdict
from enum import StrEnum

import numpy as np

from evalverdict.analyses.comparisons.comparison import Comparison, comparison_in_one_unit
from evalverdict.analyses.comparisons.request import ComparisonRequest
from evalverdict.analyses.races.course import Course
from evalverdict.analyses.races.request import RaceRequest
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.requests import parse
from evalverdict.contract.results import Caveat, Record, Result, caveat
from evalverdict.contract.text import counted, listing, percent
from evalverdict.decision.criteria import Direction
from evalverdict.designs.scores import Missing
from evalverdict.stats.numerics import pass_mark, shared_pass_mark
from evalverdict.stats.racing.cells import estimated_means

_UNTESTED = caveat(
    "too_few", "No held-out item has both scores, so the winner is not tested. Compare it on items of its own."
)
_CUT_SHORT = caveat(
    "cut_short",
    "Scores that the race did not ask for use up its budget, so it ends early. Raise `budget`, and keep the other "
    "options the same from call to call.",
)


class RaceStatus(StrEnum):
    """`kept` is a winner's. A system that is `dropped` gets no more jobs, except the baseline for its test."""

    RACING = "racing"
    DROPPED = "dropped"
    KEPT = "kept"


class RaceJob(Record):
    """The items to score one system on."""

    system: str
    """The system's name."""
    items: list[str | int]
    """The items' ids, as given."""


class RaceRow(Record):
    """How one system has done in the race. Held-out items do not count here."""

    name: str
    """As given."""
    status: RaceStatus
    """Whether it is still in."""
    n_items: int
    """The items that it has a score for."""
    estimate: float | None
    """A rough estimate of its mean, which allows for the items that it skipped; null without a score.

    It flatters a winner. Systems that left in different rounds met different items, so do not rank by it.
    """
    rounds: int
    """The rounds that it has been through. A system that is dropped left after the last of them."""


class RaceState(Result):
    """Where a race stands, and what to score next."""

    summary: str
    """The state in plain sentences. The wording may change."""
    done: bool
    """Whether nothing is left to score."""
    jobs: list[RaceJob]
    """What is left of the present round. All of it can run at once."""
    spent: int
    """The scores in `results`, null ones too."""
    budget: int
    """As given."""
    direction: Direction
    """As given."""
    holdout: int
    """The number of items that are kept out of the race."""
    pass_mark: float | None
    """What a pass is worth, 1 or 100, if the estimates are pass rates; else null."""
    winners: list[str]
    """The `keep` best systems, the best first; empty until the race is decided."""
    rows: list[RaceRow]
    """One for each system, in the order given."""
    comparison: Comparison | None
    """The best system against the baseline, on the held-out items alone, once the race is `done`.

    Null without a baseline, or if the baseline is the best.
    """


@takes_fields
def advance_race(request: RaceRequest) -> RaceState:
    """Replays a race from its scores, and gives the jobs to start next, or the winners."""
    course = Course(request)
    if request.results:
        course.add(request.results)
    return state_of(course)


def state_of(course: Course) -> RaceState:
    options, sheet, jobs = course.options, course.sheet, jobs_of(course)
    scores = sheet.raced().scores
    state = RaceState(
        method="scouted_rejects",
        warnings=[],
        summary="",
        done=not jobs,
        jobs=jobs,
        spent=len(sheet.cells.scores),
        budget=options.budget,
        direction=options.direction,
        holdout=options.held_out,
        pass_mark=shared_pass_mark(pass_mark(scores)) if len(scores) else None,
        winners=[sheet.systems[each] for each in course.winners],
        rows=_rows(course),
        comparison=None if jobs else _comparison(course),
    )
    state.warnings = _caveats(course, state)
    state.summary = _summary(course, state)
    return state


def jobs_of(course: Course) -> list[RaceJob]:
    """The cells to score next, by system in the order given."""
    sheet, items = course.sheet, defaultdict(list)
    for system, item in zip(*(column.tolist() for column in course.wanted), strict=True):
        items[sheet.systems[system]].append(sheet.items[item])
    return [RaceJob(system=name, items=items[name]) for name in course.options.systems if name in items]


def _rows(course: Course) -> list[RaceRow]:
    names, cells = course.sheet.systems, course.sheet.raced()
    counts, estimates = np.bincount(cells.systems, minlength=len(names)), estimated_means(cells, len(names))
    still_in = RaceStatus.KEPT if course.winners else RaceStatus.RACING
    statuses = dict.fromkeys(course.winners or course.race.survivors.tolist(), still_in)
    rows = {
        name: RaceRow(
            name=name,
            status=statuses.get(system, RaceStatus.DROPPED),
            n_items=counts[system],
            estimate=estimates[system] if counts[system] else None,
            rounds=course.race.last_round[system],
        )
        for system, name in enumerate(names)
    }
    return [rows[name] for name in course.options.systems]


def _comparison(course: Course) -> Comparison | None:
    options, sheet = course.options, course.sheet
    systems, items = course.test_cells()
    found, scores = sheet.find(systems, items)
    paired = found.reshape(-1, 2).all(axis=1).repeat(2)
    pairs = scores[paired[found]].reshape(-1, 2)
    if np.isnan(sheet.usable(pairs)).any(axis=1).all():
        return None
    sides = {
        side: {"name": sheet.systems[system], "scores": np.ma.masked_invalid(own)}
        for side, system, own in zip(("baseline", "candidate"), systems, pairs.T, strict=False)
    }
    rules = {name: getattr(options, name) for name in ("direction", "missing", "alpha")}
    return comparison_in_one_unit(parse(ComparisonRequest, sides | rules), options.direction)


def _caveats(course: Course, state: RaceState) -> list[Caveat]:
    warnings, options = [_CUT_SHORT] * course.cut_short, course.options
    if count := int(np.isnan(course.sheet.cells.scores).sum()):
        nulls = counted(count, "null score")
        what = f"Counted {nulls} as 0" if options.missing is Missing.ZERO else f"Left out {nulls}"
        warnings.append(caveat("missing_items", f"{what}. Check why they failed: what fails is rarely typical."))
    beaten = state.done and options.baseline_name not in (None, state.winners[0])
    return warnings + [_UNTESTED] * (beaten and state.comparison is None)


def _summary(course: Course, state: RaceState) -> str:
    options, systems = course.options, counted(len(state.rows), "system")
    spent = f"{state.spent:,} of {counted(state.budget, 'score')}"
    if not state.winners:
        racing = f"{len(course.race.survivors):,} of {systems} are racing"
        return f"In round {course.race.rounds + 1}, {racing}, and {spent} are spent. A race is a good bet and no proof."
    share = percent(state.spent / (len(options.systems) * len(options.items)), 2)
    picks = "is the pick" if len(state.winners) == 1 else "are the picks"
    sentences = [
        f"{listing(state.winners)} {picks} of {systems}, for {counted(state.spent, 'score')}: {share} of scoring all.",
        "A race is a good bet and no proof.",
    ]
    if state.comparison:
        sentences.append(f"On the held-out items, {state.comparison.summary}")
    elif not state.done:
        sentences.append(f"The best is now tested on {counted(state.holdout, 'held-out item')}.")
    elif state.winners[0] == options.baseline_name:
        sentences.append("The baseline came first, so there is nothing to test.")
    return " ".join(sentences)
