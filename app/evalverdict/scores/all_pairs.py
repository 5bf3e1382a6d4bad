"""The comparison's own p-value for many pairs of systems at once, from one matrix product."""

import math
from typing import NamedTuple

import numpy as np

from evalverdict.contract.limits import Limits, Workload
from evalverdict.scores.choice import Choice, Kind, choose_paired
from evalverdict.scores.item_tests import paired_test
from evalverdict.scores.system import System
from evalverdict.stats.clusters import boundary_variance
from evalverdict.stats.distributions import t_p_value
from evalverdict.stats.mcnemar import exact_p_value
from evalverdict.stats.numerics import ROUNDING, Flags, Floats, Ints, batch_sizes, safe_unit


def _products(systems: list[System], unit: float, *, passes: bool) -> Floats:
    """The systems' cross products: of passes, or of cluster totals of residuals. Blocks of items bound the memory."""
    clusters = systems[0].clusters
    columns = [system.item_means for system in systems]
    if clusters is not None:
        columns = [clusters.totals(system.item_means - system.summary.mean) for system in systems]
    centres = np.array([0.0 if passes or clusters else system.summary.mean for system in systems])[:, None]
    products, start = np.zeros((len(systems), len(systems))), 0
    for size in batch_sizes(len(columns[0]), len(systems), 1 << 21):
        block = np.array([column[start : start + size] for column in columns])
        block = (block != 0).astype(float) if passes else (block - centres) / unit
        products += block @ block.T
        start += size
    return products


class PairTests(NamedTuple):
    methods: set[str]
    differences: Floats
    """Second minus first."""
    p_values: Floats
    """NaN where there are too few units."""


def _choices(systems: list[System], first: Ints, second: Ints) -> tuple[list[Choice], Ints]:
    """The distinct choices of test, and which of them each pair has."""
    numbered: dict[Kind, int] = {}
    kind_of = np.array([numbered.setdefault(Kind.of(system), len(numbered)) for system in systems])
    kinds, count = list(numbered), len(numbered)
    met, choice_of = np.unique(kind_of[first] * count + kind_of[second], return_inverse=True)
    return [choose_paired(kinds[code // count], kinds[code % count]) for code in met], choice_of


def _t_p_values(
    systems: list[System], first: Ints, second: Ints, differences: Floats, units: Floats
) -> tuple[Floats, Flags]:
    """Also which pairs are so alike that the product has lost their variance to cancellation."""
    n, count = systems[0].summary.n, systems[0].n_units
    zero_one = ~np.isnan(units)
    if count < 2:
        return np.full(len(first), math.nan), np.zeros(len(first), bool)
    magnitude = max(system.summary.magnitude for system in systems)
    scale = safe_unit(magnitude)
    products = _products(systems, scale, passes=False)
    apart = products[first, first] + products[second, second]
    squares = np.maximum(apart - 2 * products[first, second], 0)
    sizes = np.array([math.inf if system.mark is None else system.effective_size for system in systems])
    guards = boundary_variance(systems[0].concentration, np.minimum(sizes[first], sizes[second]))
    replicates = np.array([(system.replicate_error / scale) ** 2 for system in systems])
    variances = count / (count - 1) * squares / n**2 + replicates[first] + replicates[second]
    variances[zero_one] += (units[zero_one] / scale) ** 2 * guards[zero_one]
    degrees = np.array([min(count - 1, system.replicate_degrees) for system in systems])
    statistics = differences / scale / np.sqrt(np.maximum(variances, 1e-300))
    p_values = t_p_value(statistics, np.minimum(degrees[first], degrees[second]))
    rounding = n**2 / count * (1e3 * ROUNDING * magnitude / scale) ** 2
    return p_values, ~zero_one & (differences != 0) & (squares <= 1e-5 * apart + rounding)


def compare_pairs(systems: list[System], first: Ints, second: Ints, limits: Limits) -> PairTests:
    means = np.array([system.summary.mean for system in systems])
    magnitudes = np.array([system.summary.magnitude for system in systems])
    differences = means[second] - means[first]
    differences[np.abs(differences) <= ROUNDING * np.maximum(magnitudes[first], magnitudes[second])] = 0.0
    choices, choice_of = _choices(systems, first, second)
    exact = np.array([choice.exact for choice in choices])[choice_of]
    p_values = np.empty(len(first))
    if not exact.all():
        units = np.array([choice.unit or math.nan for choice in choices])[choice_of]
        p_values, delicate = _t_p_values(systems, first, second, differences, units)
        p_values[systems[0].n_units < np.array([choice.fewest_units for choice in choices])[choice_of]] = math.nan
        seconds = delicate.sum() * (1e-4 + 1e-7 * systems[0].summary.n)
        limits.admit(Workload(seconds, "many systems differ by a constant; send fewer, or set `baseline_name`"))
        for pair in np.flatnonzero(delicate):
            p_values[pair] = paired_test(systems[first[pair]], systems[second[pair]]).test.p_value
    if exact.any():
        both = _products(systems, 1.0, passes=True)
        first, second = first[exact], second[exact]
        shared = both[first, second]
        p_values[exact] = exact_p_value(both[second, second] - shared, both[first, first] - shared)
    return PairTests({choice.method for choice in choices}, differences, p_values)
