"""Hard caps on a worker's memory and processor time, for whatever the estimates miss. Only Linux enforces them."""

import math
import signal
import sys
import time
from pathlib import Path
from typing import NamedTuple, Self

from evalverdict.contract.limits import MIB, Limits
from evalverdict.contract.refusal import Refusal
from evalverdict.settings import Settings

if sys.platform == "linux":
    import resource

_USUAL_BYTES, _USUAL_SECONDS = 1536 * MIB, 50


class Caps(NamedTuple):
    memory: int
    """Bytes that a worker may add to its idle size."""
    seconds: int
    """Of processor time, for each job."""

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Unless they are set, the caps grow with the limit that was raised most, so that raising it has its effect."""
        growth = max(1, *(getattr(settings, name) / usual for name, usual in Limits()))
        growth = min(growth, 1e6)
        return cls(
            settings.worker_memory_bytes or math.ceil(growth * _USUAL_BYTES),
            settings.worker_cpu_seconds or math.ceil(growth * _USUAL_SECONDS),
        )

    def out_of_memory(self) -> Refusal:
        fix = "Send less at once, or raise EVALVERDICT_WORKER_MEMORY_BYTES"
        return Refusal("too_large", f"This needs more than {self.memory / MIB:,.0f} MiB of memory. {fix}.")

    def cause_of_death(self, exit_code: int | None) -> Refusal:
        if sys.platform == "linux" and exit_code == -signal.SIGXCPU:
            fix = "Send less at once, or raise EVALVERDICT_WORKER_CPU_SECONDS"
            return Refusal("too_much_work", f"This computed for over {self.seconds:,} s and was stopped. {fix}.")
        # Libraries in Rust abort when they are refused memory.
        if exit_code == -signal.SIGABRT:
            return self.out_of_memory()
        return Refusal("overloaded", "The worker was killed, perhaps for lack of memory. Try again, or send less.")


def data_bytes() -> int:
    """What the cap on memory counts: this process's private, writable memory, whether touched or not."""
    if sys.platform != "linux":
        return 0
    return int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()


def impose(caps: Caps, idle_bytes: int) -> None:
    """On this process, for its next job."""
    if sys.platform != "linux":
        return
    seconds = math.ceil(time.process_time()) + caps.seconds
    wanted = {resource.RLIMIT_DATA: idle_bytes + caps.memory, resource.RLIMIT_CPU: seconds, resource.RLIMIT_CORE: 0}
    for kind, soft in wanted.items():
        _, hard = resource.getrlimit(kind)
        resource.setrlimit(kind, (soft if hard == resource.RLIM_INFINITY else min(soft, hard), hard))
