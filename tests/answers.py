"""Made-up predictions of two systems, for any statistic that has labels."""

import numpy as np

from tests.references import OF_RANKINGS, OF_TEXTS

_WORDS = ["der", "Hund,", "läuft", "3.5", "km", "(schnell)", "&amp;", "nach", "Hause.", "猫"]


def answers(statistic, n, seed=0, errors=(0.35, 0.2)):
    """The labels, and then what each system gives."""
    rng = np.random.default_rng(seed)
    if statistic in OF_TEXTS:
        lines = [rng.choice(_WORDS, rng.integers(4, 12)) for _ in range(n)]
        return [
            np.array([" ".join(np.where(rng.random(len(line)) < share, "falsch", line)) for line in lines], object)
            for share in (0, *errors)
        ]
    classes = 3 if statistic in {"macro_f1", "balanced_accuracy", "mcc"} else 2
    labels = rng.integers(classes, size=n)
    if statistic in OF_RANKINGS:
        return [labels, *((labels + rng.normal(0, 3 * share, n)).round(1) for share in errors)]
    return [labels, *(np.where(rng.random(n) < share, rng.integers(classes, size=n), labels) for share in errors)]


def system(statistic, labels, given, **columns):
    return {"scores" if statistic in OF_RANKINGS else "predictions": given, "labels": labels} | columns


def sides(statistic, labels, baseline, candidate, **columns):
    """The fields of a comparison."""
    given = {"baseline": baseline, "candidate": candidate}
    return {name: system(statistic, labels, each, **columns) for name, each in given.items()} | {"statistic": statistic}
