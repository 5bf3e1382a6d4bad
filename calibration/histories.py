"""A few runs against many: groups of unequal size, and a nightly dashboard."""

import numpy as np

from calibration.continuous import hypothesis, judged
from calibration.figures import Figure, rate
from calibration.study import seeded
from evalverdict import MeansRequest, VerdictBatchRequest, judge_batch, means_test, parse

METRICS, NIGHTS = 40, 28


def unequal_groups(few: int, many: int, noisier: float, share: float) -> list[Figure]:
    """The side with `few` runs has `noisier` times the other's SD."""
    rng = seeded("unequal", few, many, noisier)
    trials = [(rng.normal(size=many), rng.normal(0, noisier, few)) for _ in range(round(10_000 * share))]
    textbook = [
        means_test(parse(MeansRequest, {"baseline": baseline, "candidate": candidate, "paired": False}))
        for baseline, candidate in trials
    ]
    default, pooled = ([judged(*sides, paired=False, pooled=each) for sides in trials] for each in (False, True))
    label = f"{few} against {many}" + (f", {noisier:g} times as noisy" if noisier != 1 else "")
    return [
        rate(label, [each.significant for each in textbook], column="textbook Welch"),
        rate(label, [each.verdict != "noise" for each in default], column="a verdict"),
        rate(label, [each.verdict != "noise" for each in pooled], column="with `pooled`"),
        rate(label, [_warns(each) for each in pooled], column="`pooled` warns `unequal_noise`"),
    ]


def _warns(verdict) -> bool:
    return any(warning.code == "unequal_noise" for warning in verdict.warnings)


def _night(rng: np.random.Generator, correction: str, fall: float = 0.0) -> list[str]:
    """Tonight's verdict on each metric. The first has fallen by `fall` SDs."""
    values = rng.normal(size=(METRICS, NIGHTS + 1))
    values[0, -1] -= fall
    hypotheses = [hypothesis(metric[:-1], metric[-1:], paired=False, pooled=True) for metric in values]
    batch = judge_batch(parse(VerdictBatchRequest, {"hypotheses": hypotheses, "correction": correction}))
    return [entry.result.verdict for entry in batch.results]


def false_alerts(correction: str, nights: int, share: float) -> list[Figure]:
    rng, promise = seeded("nightly", correction), {} if correction == "none" else {"most": 0.05}
    found = [set(_night(rng, correction)) for _ in range(max(20, round(nights * share)))]
    where = f"No change, correction `{correction}`: nights with a false"
    return [
        rate(f"{where} `regressed`", ["regressed" in each for each in found], **promise),
        rate(f"{where} verdict of either kind", [each != {"noise"} for each in found], **promise),
    ]


def true_alerts(fall: float, share: float) -> list[Figure]:
    rng = seeded("nightly", fall)
    caught = [_night(rng, "holm", fall)[0] == "regressed" for _ in range(round(500 * share))]
    return [rate(f"One metric falls by {fall:g} SD, correction `holm`: caught that night", caught)]
