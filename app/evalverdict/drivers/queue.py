"""A queue, worked through with a function that makes one run."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, Future
from typing import Any

from evalverdict.analyses.queues.replay import Replay
from evalverdict.analyses.queues.request import Job, QueueOptions, QueueRequest, QueueRun
from evalverdict.analyses.queues.schedule import champion_job, next_jobs
from evalverdict.analyses.queues.state import QueueState, replayed, state_of, verdict_on
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import parse
from evalverdict.contract.text import short
from evalverdict.decision.criteria import Direction
from evalverdict.drivers import journal
from evalverdict.drivers.driver import Driver, LogPath, as_list, changed_options, failure_of
from evalverdict.readers.driver_log import QUEUE, DriverLog

RunFunction = Callable[[Job, list[Any]], object]
# An executor does not tell how many workers it has.
_SLOTS_OF_AN_EXECUTOR = 4
_FREE_TO_CHANGE = {"hypotheses", "slots", "confirm_runs"}


def run_queue(
    run: RunFunction,
    hypotheses: Iterable[str | int],
    metric: str,
    direction: Direction | str,
    *,
    log: LogPath = None,
    executor: Executor | None = None,
    progress: bool = True,
    **options: Any,
) -> QueueState:
    """Works through the hypotheses, and pays for a run only when the queue asks for one.

    `run(job, adopted)` trains with `job.seed`, the changes in `adopted`, and then `job.hypothesis_id` unless that is
    None. It returns a dict of metrics, or the metric alone. An exception is a failed run.

    Each run is appended to `log`, and a log that exists is resumed. With an `executor`, `slots` jobs run at once: 4, if
    not given. The other options are those of a QueueRequest. Progress goes to stderr.
    """
    if not callable(run):
        raise Refusal.at("/run", "Should be a function that takes a job and the adopted ids, and returns metrics")
    if executor is None and options.get("slots", 1) != 1:
        raise Refusal.at("/slots", "Needs an `executor` to run jobs at once; give one, or leave it out")
    slots = {"slots": _SLOTS_OF_AN_EXECUTOR if executor else 1}
    given = {"hypotheses": as_list(hypotheses), "metric": metric, "direction": direction}
    driver = _QueueDriver(parse(QueueOptions, slots | given | options), log, progress)
    driver.work(run, executor)
    state = state_of(driver.replay, [])
    driver.say(state.summary)
    return state


class _QueueDriver(Driver[Job]):
    kind, noun = QUEUE, "run"

    def __init__(self, options: QueueOptions, log: LogPath, progress: bool) -> None:
        self._options = options.model_dump(mode="json")
        super().__init__(log, progress)

    def resume(self, logged: DriverLog) -> dict[str, Any]:
        self.replay = _resumed(self._options, logged)
        # Whoever resumes a queue that ended in failures has probably fixed their cause.
        self._revivals = [champion_job(self.replay)] if self.replay.stalled else []
        return self._options

    def next_calls(self, running: Sequence[Job]) -> list[Job]:
        return [self._revivals.pop()] if self._revivals else next_jobs(self.replay, running)

    def arguments(self, call: Job) -> tuple[Job, list[Any]]:
        """The job, and the adopted changes that its configuration has. An alternative has none but its own."""
        if self.replay.options.cumulative:
            return call, self.replay.adopted()
        return call, [call.base] if call.hypothesis_id is None and call.base is not None else []

    def take(self, call: Job, future: Future[object]) -> None:
        replay, settled = self.replay, len(self.replay.settled)
        record = dict(call) | _outcome(future, replay.options.metric)
        try:
            replay.record(parse(QueueRun, record))
        except Refusal as refusal:
            # The log must stay fit to resume from, so a result that cannot be used is a failed run.
            record["terminal"] = f"error: {refusal.errors[0][1]}"
            replay.record(parse(QueueRun, record))
        self.write(record)
        if self.progress:
            self._report(call, record, settled)

    def _report(self, job: Job, record: dict[str, Any], settled_before: int) -> None:
        replay, value = self.replay, self.replay.values[-1]
        what = "the champion" if job.hypothesis_id is None else short(job.hypothesis_id)
        found = short(record.get("terminal", "no value"), 240) if value is None else f"{value:.6g}"
        self.say(f"Run {len(replay.values):,}, {what}: {found}")
        for place, each in enumerate(replay.settled[settled_before:], settled_before + 1):
            if verdict := verdict_on(replay, each):
                self.say(f"[{place:,}/{len(replay.hypotheses):,}] {short(each.id)}: {each.status}. {verdict.summary}")


def _outcome(future: Future[object], metric: str) -> dict[str, Any]:
    """The fields of a run that has ended."""
    try:
        result: Any = future.result()
        return {"metrics": journal.plain(dict(result) if hasattr(result, "keys") else {metric: result})}
    except (Exception, SystemExit) as failure:
        return failure_of(failure)


def _resumed(options: dict[str, Any], logged: DriverLog) -> Replay:
    """The log's state. Options may have changed since it was written, if that unsettles nothing."""
    changed = [
        name for name in logged.options if name not in _FREE_TO_CHANGE and logged.options[name] != options.get(name)
    ]
    with logged.naming_lines():
        if not changed:
            return replayed(parse(QueueRequest, options | {"runs": logged.records}))
        kept = logged.options | {"hypotheses": options["hypotheses"], "runs": logged.records}
        before = replayed(parse(QueueRequest, kept))
    try:
        replay = replayed(parse(QueueRequest, options | {"runs": logged.records}))
    except Refusal:
        raise changed_options(changed) from None
    if any(replay.hypotheses[str(each.id)].status is not each.status for each in before.settled):
        raise changed_options(changed)
    return replay
