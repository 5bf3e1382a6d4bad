"""A queue's state from its log file, for the command `queue`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import Field

from evalverdict.analyses.queues.request import Job, QueueOptions, QueueRequest
from evalverdict.analyses.queues.state import QueueState, advance_queue
from evalverdict.contract.fields import as_id
from evalverdict.contract.limits import Limits
from evalverdict.contract.requests import parse
from evalverdict.contract.results import caveat
from evalverdict.readers.driver_log import QUEUE, read_driver_log
from evalverdict.readers.paths import refusing_bad_paths
from evalverdict.readers.source import unreadable
from evalverdict.readers.text_options import TextOptions

_CUT_OFF = caveat("incomplete_log", "The log's last line is cut off, and was left out. Its run must be made again.")


class QueueFlags(TextOptions, QueueOptions):
    """The options of the command, which are laid over those in the log."""

    running: Annotated[list[Job], Field(default_factory=list)]
    """A job that was started and has not ended."""


def state_in(path: Path, flags: Mapping[str, Sequence[str]], limits: Limits) -> QueueState:
    with refusing_bad_paths():
        limits.hold("max_file_bytes", path.stat().st_size, "bytes in the log", "Start a new log")
        log = read_driver_log(path, QUEUE)
    given = {name for name, texts in flags.items() if "".join(texts).strip()}
    if not log.options and not {"metric", "direction"} <= given:
        raise unreadable(log.name, "It does not hold the queue's options. Give `metric` and `direction`")
    ids = (as_id(run.get("hypothesis_id")) for run in log.records)
    logged = {"hypotheses": list({str(each): each for each in ids if each is not None}.values())} | log.options
    options = QueueFlags.from_text(flags, **{name: value for name, value in logged.items() if name not in given})
    with log.naming_lines():
        request = parse(QueueRequest, dict(options) | {"runs": log.records})
        limits.admit(request.workload())
        state = advance_queue(request)
    state.warnings += [_CUT_OFF] * bool(log.cut_off)
    return state
