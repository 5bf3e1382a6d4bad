"""Methods for plain 0/1 scores, measured by enumerating the outcomes."""

import functools
import math

import numpy as np
from scipy import stats

from calibration.study import Answer, Outcomes, Study, answer, around, grid, many_items
from evalverdict import parse
from evalverdict.analyses.intervals.proportion import ProportionRequest, proportion_interval
from evalverdict.analyses.significance.mcnemar import McNemarRequest, mcnemar_test
from evalverdict.analyses.significance.two_proportions import TwoProportionsRequest, two_proportions_test

_NEGLIGIBLE = 1e-7


def _likely(chances: np.ndarray, answer_to, truth: float) -> Outcomes:
    cells = np.argwhere(chances > _NEGLIGIBLE)
    return Outcomes(np.array([answer_to(*cell) for cell in cells.tolist()]), chances[tuple(cells.T)], truth)


@functools.cache
def _proportion(method: str, n: int, successes: int) -> Answer:
    result = proportion_interval(parse(ProportionRequest, {"successes": successes, "n": n, "method": method}))
    rate = successes / n
    return answer(result, rate, result.interval, around(rate, math.sqrt(rate * (1 - rate) / n)))


def proportion(method: str, items: int, accuracy: float) -> Outcomes:
    chances = stats.binom.pmf(np.arange(items + 1), items, accuracy)
    return _likely(chances, functools.partial(_proportion, method, items), accuracy)


@functools.cache
def _paired(n: int, wins: int, losses: int) -> Answer:
    result = mcnemar_test(parse(McNemarRequest, {"counts": {"candidate_only": wins, "baseline_only": losses, "n": n}}))
    gap = (wins - losses) / n
    return answer(result, gap, result.interval, around(gap, math.sqrt(((wins + losses) / n - gap**2) / n)))


def paired_chances(n: int, discordance: float, gap: float) -> np.ndarray:
    """By wins and losses."""
    wins, losses = np.ogrid[: n + 1, : n + 1]
    share = (1 + gap / discordance) / 2
    return stats.binom.pmf(np.arange(2 * n + 1), n, discordance)[wins + losses] * stats.binom.pmf(
        wins, wins + losses, share
    )


def paired(items: int, discordance: float, lead: float) -> Outcomes:
    gap = lead * discordance
    return _likely(paired_chances(items, discordance, gap), functools.partial(_paired, items), gap)


@functools.cache
def _groups(method: str, n: int, baseline: int, candidate: int) -> Answer:
    sides = {"baseline": {"successes": baseline, "n": n}, "candidate": {"successes": candidate, "n": n}}
    result = two_proportions_test(parse(TwoProportionsRequest, sides | {"method": method}))
    error = math.sqrt(sum(right * (n - right) for right in (baseline, candidate)) / n**3)
    return answer(result, result.difference, result.interval, around(result.difference, error))


def group_chances(n: int, baseline_rate: float, candidate_rate: float) -> np.ndarray:
    return np.outer(*(stats.binom.pmf(np.arange(n + 1), n, rate) for rate in (baseline_rate, candidate_rate)))


def groups(method: str, items: int, accuracy: float, gap: float) -> Outcomes:
    return _likely(group_chances(items, accuracy - gap, accuracy), functools.partial(_groups, method, items), gap)


_PROPORTIONS = grid(
    items=(*range(5, 41), 50, 100, 200, 500, 1000, 2000), accuracy=[percent / 100 for percent in range(50, 100)]
)
_GROUPS = [
    *grid(items=(5, 10, 25, 50, 100), accuracy=(0.5, 0.7, 0.9, 0.95, 0.99), gap=(0, 0.03, 0.1, 0.3)),
    *grid(items=(500, 2000), accuracy=(0.99,), gap=(0, 0.01)),
]
STUDIES = [
    *(
        Study(
            name=name,
            textbook="Wald",
            settings=_PROPORTIONS,
            ordinary=many_items,
            count=functools.partial(proportion, method),
            exact=method != "wilson",
        )
        for name, method in (("Proportion: Wilson", "wilson"), ("Proportion: Clopper-Pearson", "clopper_pearson"))
    ),
    Study(
        name="Paired 0/1: exact McNemar",
        textbook="Wald",
        settings=[
            *grid(items=(5, 10, 20, 30, 60, 200), discordance=(0.02, 0.05, 0.1, 0.2, 0.5), lead=(0, 0.3, 0.6, 1)),
            *grid(items=(2000,), discordance=(0.02, 0.1, 0.5), lead=(0, 0.3)),
        ],
        ordinary=lambda at: at["items"] >= 200,
        why_wide="An exact interval must cover in every setting, which makes it wide when the systems seldom disagree.",
        count=paired,
        exact=True,
        tests=True,
    ),
    *(
        Study(
            name=f"Two groups: {method}",
            textbook="Wald",
            settings=_GROUPS,
            ordinary=many_items,
            count=functools.partial(groups, method),
            exact=method == "exact",
            tests=True,
        )
        for method in ("z", "exact")
    ),
]
