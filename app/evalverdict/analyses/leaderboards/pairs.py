"""The tests of many pairs of systems, each by the method that a comparison of the two would use."""

from typing import NamedTuple

import numpy as np

from evalverdict.contract.limits import Limits
from evalverdict.designs.items import Items, Pairs
from evalverdict.designs.system import System
from evalverdict.methods.choice import choose
from evalverdict.methods.method import Method
from evalverdict.stats.numerics import ROUNDING, Floats, Ints


class PairTests(NamedTuple):
    methods: set[str]
    differences: Floats
    """Second minus first."""
    p_values: Floats
    """NaN where there are too few units."""


def compare_pairs(systems: list[System], first: Ints, second: Ints, limits: Limits) -> PairTests:
    means, magnitudes = np.array([(system.estimate, system.magnitude) for system in systems]).T
    differences, p_values = means[second] - means[first], np.empty(len(first))
    differences[np.abs(differences) <= ROUNDING * np.maximum(magnitudes[first], magnitudes[second])] = 0.0
    groups = _by_method(systems, first, second)
    for (method, _), chosen in groups.items():
        used = np.zeros(len(systems), bool)
        used[first[chosen]] = used[second[chosen]] = True
        own, places = [systems[row] for row in np.flatnonzero(used)], used.cumsum() - 1
        pairs = Pairs(own, places[first[chosen]], places[second[chosen]], differences[chosen])
        p_values[chosen] = method.p_values(pairs, limits)
    return PairTests({method.name for method, _ in groups}, differences, p_values)


def _by_method(systems: list[System], first: Ints, second: Ints) -> dict[tuple[Method, float | None], Ints]:
    """The pairs that share a method and a pass mark. The first system of each kind stands for all of that kind."""
    kinds: dict[object, int] = {}
    like = np.array([kinds.setdefault((system.traits, system.mark), row) for row, system in enumerate(systems)])
    codes, groups = like[first] * len(systems) + like[second], dict[tuple[Method, float | None], list[int]]()
    for code in np.unique(codes).tolist():
        design = Items(systems[code // len(systems)], systems[code % len(systems)])
        groups.setdefault((choose(design.traits()), design.pass_mark), []).append(code)
    return {key: np.flatnonzero(np.any([codes == code for code in own], axis=0)) for key, own in groups.items()}
