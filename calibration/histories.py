"""A few runs against many: groups of unequal size."""

from calibration.continuous import judged
from calibration.figures import Figure, rate
from calibration.study import seeded
from evalverdict import MeansRequest, means_test, parse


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
