"""Subsamples of real ratings, where the truth is known because every story has the people's rating too.

The file is named by the environment variable HANNA: a CSV with the columns model, item, judge and human.
"""

import csv
import os
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np

from calibration.figures import Figure, rate, ratio
from calibration.judges import chosen, comparison_trial, mean_trial
from calibration.study import Answer, seeded

TITLE = "A judge on HANNA"


def given() -> Path | None:
    return Path(path) if (path := os.environ.get("HANNA")) else None


def _ratings(path: Path) -> np.ndarray:
    """The judge's and the people's, each systems x items."""
    systems = defaultdict(dict)
    for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines()):
        systems[row["model"]][row["item"]] = float(row["judge"]), float(row["human"])
    return np.array([[own[item] for item in sorted(own)] for own in systems.values()]).transpose(2, 0, 1)


def subsamples(items: int | None, labels: int, pairs: bool, share: float) -> list[Figure]:
    """All of the file's items, or so many drawn with replacement. A pair is a system and any other."""
    (scores, people), rng = _ratings(given()), seeded("hanna", items, labels, pairs)
    systems, total = people.shape
    trials = []
    for trial in range(systems * max(2, round(1000 * share))):
        own = trial % systems
        drawn = np.arange(total) if items is None else rng.integers(total, size=items)
        known = chosen(rng, labels, len(drawn))
        if pairs:
            rows = [(own + rng.integers(1, systems)) % systems, own]
            truth = people[own].mean() - people[rows[0]].mean()
            trials.append(comparison_trial(scores[rows][:, drawn], people[rows][:, drawn], known, truth))
        else:
            trials.append(mean_trial(scores[own, drawn], people[own, drawn], known, people[own].mean()))
    found, truths = Answer(*np.array([each for each, _ in trials]).T), np.array([truth for _, truth in trials])
    ours = (found.low <= truths) & (truths <= found.high)
    theirs = (found.textbook_low <= truths) & (truths <= found.textbook_high)
    worst = min(ours.reshape(-1, systems).T, key=np.mean)
    both = np.isfinite(found.textbook_low)
    widths = (found.high - found.low)[both], (found.textbook_high - found.textbook_low)[both]
    label = f"{'Difference' if pairs else 'Mean'}, {labels} labels of {items or total:,}"
    return [
        rate(label, ours, least=0.93, column="ours"),
        rate(label, worst, least=0.93, column="ours, the worst system"),
        rate(label, theirs, column="ppi-python"),
        ratio(label, *widths, style=".2f", column="our width / its width")._replace(error=0.0),
    ]


TASKS = [
    partial(subsamples, items, labels, pairs)
    for pairs in (False, True)
    for items, labels in ((None, 20), (None, 32), (None, 48), (1000, 20), (1000, 50), (1000, 100), (1000, 300))
]
