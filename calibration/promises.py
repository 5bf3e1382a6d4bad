"""Promises that can be checked outright: intervals agree with p-values, and plans reach their power."""

import itertools
import math
from collections.abc import Iterable

import numpy as np
from scipy import stats

import evalverdict as ev
from calibration.counts import group_chances, paired_chances
from calibration.figures import Figure
from calibration.study import Z
from evalverdict.stats.difference import DifferenceTest
from evalverdict.stats.mcnemar import exact_p_value
from evalverdict.stats.two_proportions import Group, pooled_z


def _contradictions(label: str, tests: Iterable[DifferenceTest]) -> list[Figure]:
    """Takes the interval as computed, before the service rounds an end that is near zero to its p-value's side."""
    count = contradictions = 0
    for test in tests:
        low, high = test.invert(0.05)
        count += 1
        contradictions += (low > 0 or high < 0) != test.significant(0.05) and not math.isclose(test.p_value, 0.05)
    return [Figure(f"{label}: contradictions in {count:,} tables", contradictions, most=0, style="d")]


def paired_agreement(method: type, share: float) -> list[Figure]:
    most = round(60 * share ** (1 / 3))
    # Swapping the sides mirrors the interval, so half of the tables stand for all.
    tables = ((b, c, n) for n in range(1, most + 1) for b in range(n + 1) for c in range(min(b, n - b) + 1))
    return _contradictions(f"`{method.__name__}`, up to {most} items", itertools.starmap(method, tables))


def group_agreement(method: type, share: float) -> list[Figure]:
    most = round(25 * share ** (1 / 3))
    groups = [Group(successes, n) for n in range(1, most + 1) for successes in range(n + 1)]
    tables = itertools.combinations_with_replacement(groups, 2)
    return _contradictions(f"`{method.__name__}`, groups up to {most}", itertools.starmap(method, tables))


def _paired_power(n: int, discordance: float, difference: float) -> float:
    return paired_chances(n, discordance, difference)[exact_p_value(*np.ogrid[: n + 1, : n + 1]) <= 0.05].sum()


def _unpaired_power(n: int, baseline_rate: float, difference: float) -> float:
    baseline, candidate = np.ogrid[: n + 1, : n + 1]
    significant = np.abs(pooled_z(baseline, n, candidate, n)) >= Z
    return group_chances(n, baseline_rate, baseline_rate + difference)[significant].sum()


def _fishers_power(n: int, baseline_rate: float, difference: float) -> float:
    baseline, candidate = np.ogrid[: n + 1, : n + 1]
    # The table is symmetric, so the smaller tail is the one below the smaller count.
    tails = np.array([stats.hypergeom.pmf(np.arange(n + 1), 2 * n, total, n).cumsum() for total in range(2 * n + 1)])
    significant = 2 * tails[baseline + candidate, np.minimum(baseline, candidate)] <= 0.05
    return group_chances(n, baseline_rate, baseline_rate + difference)[significant].sum()


def _means_power(n: int, standard_deviation: float, difference: float) -> float:
    shift, critical = difference * math.sqrt(n) / standard_deviation, stats.t.isf(0.025, n - 1)
    return sum(stats.nct.sf(critical, n - 1, sign * shift) for sign in (1, -1)) if n > 1 else 0.0


_PLANS = {
    "paired": (ev.plan_paired, ev.PairedPlanRequest, _paired_power, "discordance"),
    "unpaired": (ev.plan_unpaired, ev.UnpairedPlanRequest, _unpaired_power, "baseline_rate"),
    "unpaired exact": (ev.plan_unpaired, ev.UnpairedPlanRequest, _fishers_power, "baseline_rate"),
    "means": (ev.plan_means, ev.MeansPlanRequest, _means_power, "standard_deviation"),
}
_DESIGNS = {
    "paired": [(share, lead * share) for share in (0.1, 0.2, 0.4, 0.8) for lead in (0.3, 0.5, 0.8, 1.0)],
    "unpaired": [(rate, cut * (1 - rate)) for rate in (0.5, 0.7, 0.8, 0.9) for cut in (0.35, 0.5, 0.7, 0.9)],
    "means": [(1.0, difference) for difference in (0.1, 0.2, 0.5, 1.0, 1.5, 2.0, 2.5)],
}


def plan_power(kind: str, share: float) -> list[Figure]:
    plan, model, power_at, field = _PLANS[kind]
    route, _, method = kind.partition(" ")
    options, reached, textbook = {"method": method} if method else {}, [], []
    for spread, difference in _DESIGNS[route][:: 1 if share == 1 else 3]:
        result = plan(ev.parse(model, {field: spread, "difference": difference} | options))
        reached.append(power_at(result.n, spread, difference))
        textbook.append(power_at(result.n_formula, spread, difference))
    label = f"`{kind}` plans for 80%: lowest true power of {len(reached)} at"
    return [Figure(f"{label} `n`", min(reached), least=0.8), Figure(f"{label} `n_formula`", min(textbook))]
