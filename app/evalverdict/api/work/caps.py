"""Hard caps on a worker's memory and processor time, for whatever the estimates miss. Only Linux enforces them."""

import math
import mmap
import os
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
# NumPy's and SciPy's linear algebra reserve a stack and buffers for each core.
_RESERVED_BYTES = (1024 + 256 * (os.cpu_count() or 1)) * MIB


class Caps(NamedTuple):
    memory: int
    """Resident bytes."""
    seconds: int
    """The processor time that each job may take."""

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Unless they are set, the caps grow with the limit that was raised most, so that raising it has its effect."""
        growth = max(1, *(min(getattr(settings, name), 10**6 * usual) / usual for name, usual in Limits()))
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


def resident_bytes(pid: int | None) -> int:
    try:
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * mmap.PAGESIZE
    except OSError:
        return 0


def impose(caps: Caps) -> None:
    """The kernel's limits on this process, for its next job.

    The kernel counts memory that is only reserved, and Polars can hang when it is refused some. So its limit stands
    well above the cap, and the server, which watches the resident size, normally stops the worker first.
    """
    if sys.platform != "linux":
        return
    for kind, soft in (
        (resource.RLIMIT_CPU, math.ceil(time.process_time()) + caps.seconds),
        (resource.RLIMIT_DATA, 2 * caps.memory + _RESERVED_BYTES),
        (resource.RLIMIT_CORE, 0),
    ):
        _, hard = resource.getrlimit(kind)
        resource.setrlimit(kind, (soft if hard == resource.RLIM_INFINITY else min(soft, hard), hard))
