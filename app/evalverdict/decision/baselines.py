"""The names that plainly mean the system to beat."""

import re

NAME_A_PAIR = "set `baseline_name` and `candidate_name`"
BASELINE_NAMES = ("main", "master", "baseline", "base", "old", "before", "control")


def names_a_baseline(name: str) -> bool:
    """Whether a name plainly means the baseline, as in `old`, `old.csv` and `mockllm/old`."""
    return re.split(r"[/\\]", name)[-1].partition(".")[0].strip().lower() in BASELINE_NAMES
