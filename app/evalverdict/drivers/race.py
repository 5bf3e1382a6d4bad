"""A race, run with a function that gives one score."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, Future
from typing import Any, NamedTuple

from evalverdict.analyses.races.course import Course
from evalverdict.analyses.races.request import RaceOptions, RaceRequest, RaceResults
from evalverdict.analyses.races.sheet import null_refusal
from evalverdict.analyses.races.state import RaceState, jobs_of, state_of
from evalverdict.contract.fields import MAX_MAGNITUDE
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import parse
from evalverdict.contract.text import counted, quoted, short
from evalverdict.designs.scores import Missing
from evalverdict.drivers import journal
from evalverdict.drivers.driver import Driver, LogPath, as_list, changed_options, failure_of
from evalverdict.readers.driver_log import RACE, DriverLog

# An executor does not tell how many workers it has, so it is handed enough calls for any.
_CALLS_IN_FLIGHT = 1000
# These decide which items are held out and what is tested on them, so none may follow from the scores.
_FIXED = ("seed", "holdout", "baseline_name", "direction")
_FIELDS = ("system", "item", "score")


def run_race(
    score: Callable[[str, Any], object],
    systems: Iterable[str],
    items: Iterable[str | int],
    budget: int,
    *,
    log: LogPath = None,
    executor: Executor | None = None,
    progress: bool = True,
    **options: Any,
) -> RaceState:
    """Finds the best of the systems, and pays for a score only when the race asks for one.

    `score(system, item)` returns a number or a boolean. A call that raises or returns anything else is made once more,
    and then follows `missing`.

    Each score is appended to `log`, and a log that exists is resumed. With an `executor`, a round's calls run at once.
    The other options are those of a RaceRequest. Progress goes to stderr.
    """
    if not callable(score):
        raise Refusal.at("/score", "Should be a function that takes a system and an item, and returns a number")
    given = {"systems": as_list(systems), "items": as_list(items), "budget": budget}
    driver = _RaceDriver(parse(RaceOptions, given | options), _CALLS_IN_FLIGHT if executor else 1, log, progress)
    driver.work(score, executor)
    state = state_of(driver.course)
    driver.say(state.summary)
    return state


class _Call(NamedTuple):
    system: str
    item: str | int
    is_retry: bool = False


class _RaceDriver(Driver[_Call]):
    kind, noun, awaits_running = RACE, "score", True

    def __init__(self, options: RaceOptions, slots: int, log: LogPath, progress: bool) -> None:
        self._options, self._slots = options, slots
        self._waiting: deque[_Call] = deque()
        self._round: list[dict[str, Any]] = []
        self._held_back: list[dict[str, Any]] = []
        self._refusal: Refusal | None = None
        super().__init__(log, progress)

    def resume(self, logged: DriverLog) -> dict[str, Any]:
        written = self._options.model_dump(mode="json")
        if written["holdout"] is None:
            # A larger budget would hold out more by default, and those items have been raced on.
            written["holdout"] = logged.options.get("holdout", self._options.held_out)
        if logged.options and (changed := _changed(written, logged.options)):
            raise changed_options(changed)
        logged.require(_FIELDS)
        with logged.naming_lines():
            request = parse(RaceRequest, written | {"results": _columns(logged.records)})
            self.course = Course(request)
            if request.results:
                self.course.add(request.results)
        self._has_worked = any(record["score"] is not None for record in logged.records)
        return written

    def next_calls(self, running: Sequence[_Call]) -> list[_Call]:
        if self._refusal:
            raise self._refusal
        if not (running or self._waiting):
            self._next_round()
        return [self._waiting.popleft() for _ in range(min(len(self._waiting), self._slots - len(running)))]

    def arguments(self, call: _Call) -> tuple[Any, ...]:
        return call.system, call.item

    def take(self, call: _Call, future: Future[object]) -> None:
        record: dict[str, Any] = {"system": call.system, "item": call.item, "score": None}
        try:
            record["score"], self._has_worked = _as_score(future.result()), True
        except (Exception, SystemExit) as error:
            record |= failure_of(error)
            what = f"{quoted(call.system)} on item {quoted(call.item)}"
            self.say(f"{what}: {short(record['terminal'], 240)}")
            if not call.is_retry:
                self._waiting.appendleft(call._replace(is_retry=True))
                return
            if self._options.missing is Missing.ERROR:
                self._stop(
                    null_refusal(self._options, "/score", f"Failed twice for {what} ({record['terminal']})"), error
                )
                return
        self._round.append(record)
        # Until a call has worked, the fault may be the function's, and a log of its failures could not be resumed.
        self._held_back.append(record)
        while self._has_worked and self._held_back:
            self.write(self._held_back.pop())

    def _stop(self, refusal: Refusal, cause: BaseException) -> None:
        refusal.__cause__ = cause
        self._refusal = self._refusal or refusal

    def _next_round(self) -> None:
        course = self.course
        if self._held_back:
            cause = self._held_back[-1]["terminal"]
            raise Refusal.at("/score", f"Failed on every call of the first round ({cause}); fix it, and call again")
        course.add(parse(RaceResults, _columns(self._round)))
        self._round = []
        self._waiting.extend(_Call(job.system, item) for job in jobs_of(course) for item in job.items)
        if self._waiting:
            stage = f"Round {course.race.rounds + 1}, {len(course.race.survivors):,} racing"
            spent = f"{len(course.sheet.cells.scores):,} of {course.options.budget:,} spent"
            self.say(
                f"{'The held-out test' if course.winners else stage}: {counted(len(self._waiting), 'score')} ({spent})"
            )


def _columns(records: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    return {f"{field}s": [record[field] for record in records] for field in _FIELDS}


def _changed(options: dict[str, Any], logged: dict[str, Any]) -> list[str]:
    """The options that differ from a log's, and may not."""
    items = [
        set(map(str, each["items"])) if isinstance(each.get("items"), list) else None for each in (options, logged)
    ]
    return [name for name in _FIXED if options[name] != logged.get(name)] + ["items"] * (items[0] != items[1])


def _as_score(result: object) -> float:
    score = journal.plain(result)
    if not isinstance(score, int | float) or abs(score) > MAX_MAGNITUDE:
        raise ValueError(f"a score should be a finite number or a boolean, not {short(repr(result))}")
    return score
