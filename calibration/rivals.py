"""Apache Otava and ruptures, which find changes in series too.

Otava pins older versions of NumPy and SciPy than ours, so the two have an environment of their own, in which this file
runs as a script. `make calibrate` and `make bench` set it up.
"""

import json
import math
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

PYTHON = Path(__file__).parent.parent / "build" / "rivals" / "bin" / "python"
OTAVA, RUPTURES, RUPTURES_PELT = "Apache Otava", "ruptures", "ruptures' Pelt"


def changes_by(rival: str, series: Sequence[np.ndarray]) -> tuple[list[list[int]], float]:
    """Each series' changes, and the seconds that finding them took. Neither tool takes missing points."""
    places = [np.flatnonzero(~np.isnan(each)) for each in series]
    given = json.dumps([each[own].tolist() for each, own in zip(series, places, strict=True)])
    done = subprocess.run([PYTHON, "-P", __file__, rival], input=given, capture_output=True, text=True, check=True)
    found, seconds = json.loads(done.stdout)
    return [own[each].tolist() for own, each in zip(places, found, strict=True)], seconds


def _finder(rival: str) -> Callable[[list[float]], list[int]]:
    if rival == OTAVA:
        from otava.analysis import compute_change_points

        return lambda values: [int(change.index) for change in compute_change_points(values)[0]]
    import ruptures

    def find(values: list[float]) -> list[int]:
        # Both minimise the squares plus 3 ln n a change, in units of the variance. KernelCPD is written in C.
        search = ruptures.Pelt("l2") if rival == RUPTURES_PELT else ruptures.KernelCPD("linear")
        signal = np.array(values)
        return list(
            map(int, search.fit((signal - signal.mean()) / signal.std()).predict(pen=3 * math.log(len(values)))[:-1])
        )

    return find


if __name__ == "__main__":
    every, finder = json.load(sys.stdin), _finder(sys.argv[1])
    start = time.perf_counter()
    changes = list(map(finder, every))
    print(json.dumps([changes, time.perf_counter() - start]))
