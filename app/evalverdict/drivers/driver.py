"""What the drivers share: calls on an executor, a log to resume from, and progress."""

import os
import sys
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.text import inert, listing, printable, short
from evalverdict.drivers import journal
from evalverdict.readers.driver_log import VERSION, DriverLog, read_driver_log
from evalverdict.readers.paths import refusing_bad_paths

Call = TypeVar("Call")
LogPath = str | os.PathLike[str] | None


class Driver(ABC, Generic[Call]):
    """A loop that makes the calls which an analysis asks for, and logs each as it ends."""

    kind: ClassVar[str]
    """The field of the log that holds the options."""
    noun: ClassVar[str]
    """What a line of the log is."""
    awaits_running: ClassVar[bool] = False
    """Whether a loop that is stopped first waits for the calls in flight, to log them."""

    def __init__(self, log: LogPath, progress: bool) -> None:
        self._path, self.progress = None if log is None else Path(log).absolute(), progress
        with refusing_bad_paths():
            logged = read_driver_log(self._path, self.kind) if self._path and self._path.exists() else DriverLog()
            options = self.resume(logged)
            if self._path:
                journal.repair(self._path, logged.cut_off)
        self._unwritten = {} if options == logged.options else {self.kind: {"log_version": VERSION} | options}
        if logged.records or logged.cut_off:
            cut = ", without a last line that was cut off" * bool(logged.cut_off)
            self.say(f"Resuming after {self.noun} {len(logged.records):,}{cut}.")

    @abstractmethod
    def resume(self, logged: DriverLog) -> dict[str, Any]:
        """Takes up the state that a log holds, and gives the options to write to it."""

    @abstractmethod
    def next_calls(self, running: Sequence[Call]) -> Sequence[Call]:
        """The calls to start beside those in flight. The loop ends when there are neither."""

    @abstractmethod
    def arguments(self, call: Call) -> tuple[Any, ...]:
        """What the user's function is given."""

    @abstractmethod
    def take(self, call: Call, future: Future[object]) -> None:
        """Records a call that has ended."""

    def say(self, line: str) -> None:
        if self.progress:
            print(inert(printable(line)), file=sys.stderr, flush=True)

    def write(self, record: dict[str, Any]) -> None:
        if self._path:
            journal.append(self._path, record | self._unwritten)
            self._unwritten = {}

    def work(self, function: Callable[..., object], executor: Executor | None) -> None:
        running: dict[Future[object], Call] = {}
        executor = executor or _InTurn()
        try:
            while (calls := self.next_calls(list(running.values()))) or running:
                for call in calls:
                    running[executor.submit(function, *self.arguments(call))] = call
                ended = wait(running, return_when=FIRST_COMPLETED).done
                for future in [each for each in running if each in ended]:
                    self._take(running.pop(future), future)
        finally:
            for future in [each for each in running if not each.cancel()]:
                if (self.awaits_running or future.done()) and future.exception() is None:
                    self._take(running[future], future)

    def _take(self, call: Call, future: Future[object]) -> None:
        """A broken executor or Ctrl-C says nothing of the call, and is raised."""
        if isinstance(error := future.exception(), BrokenExecutor | KeyboardInterrupt):
            raise error
        self.take(call, future)


class _InTurn(Executor):
    """An executor that makes each call at once, in this thread."""

    def submit(self, function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(function(*args, **keywords))
        except (Exception, SystemExit) as error:
            future.set_exception(error)
        return future


def as_list(given: object) -> object:
    """The members of a range, an array or a dict, as a request takes them. Anything else is left for it to refuse."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else given


def failure_of(error: BaseException) -> dict[str, str]:
    """The fields in which a log keeps an exception."""
    how = printable(f"error: {type(error).__name__}: {error}")
    return {"terminal": short(how, 1000), "traceback": "".join(traceback.format_exception(error))}


def changed_options(names: Sequence[str]) -> Refusal:
    """The refusal of options that a log cannot be resumed with."""
    hint = f"The log was written with another {listing(names)}. Go back to that, or start a new log."
    return Refusal.at(f"/{names[0]}", hint)
