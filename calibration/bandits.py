"""The published ways to spend a budget of scores. Each gets a table of systems x items, and ranks some systems."""

import heapq
import math

import numpy as np


def _best(totals: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The places from the highest total to the lowest, with ties in a random order."""
    return np.lexsort((rng.random(len(totals)), -totals.round(9)))


def _running_totals(table: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """All systems meet the items in one shuffled order."""
    return rng.permutation(table, axis=1).cumsum(axis=1)


def even(table: np.ndarray, budget: int, rng: np.random.Generator) -> np.ndarray:
    return _best(_running_totals(table, rng)[:, min(budget // len(table), table.shape[1]) - 1], rng)


def halving(table: np.ndarray, budget: int, rng: np.random.Generator) -> np.ndarray:
    """Karnin, Koren and Somekh (2013). Earlier scores are kept, and what a round leaves over goes to the later ones."""
    totals, alive, depth = _running_totals(table, rng), np.arange(len(table)), 0
    for rounds in range(math.ceil(math.log2(len(table))), 0, -1):
        more = min(max(budget // rounds // len(alive), 1), budget // len(alive), table.shape[1] - depth)
        depth, budget = depth + more, budget - more * len(alive)
        alive = alive[_best(totals[alive, depth - 1], rng)[: math.ceil(len(alive) / 2)]]
    return alive


def rejects_depths(systems: int, items: int, budget: int) -> np.ndarray:
    """The items that each system has had when it is dropped, in proportion to 1 / the number still in.

    The paper's constant leaves budget unspent when the items run out. This is the largest that the budget buys.
    """
    low, high, still_in = 0.0, float(systems * items), np.arange(systems, 1, -1)

    def depths(constant: float) -> np.ndarray:
        return (constant / still_in).astype(int).clip(1, items)

    while high - low > 0.01:
        middle = (low + high) / 2
        low, high = (middle, high) if depths(middle).sum() + depths(middle)[-1] <= budget else (low, middle)
    return depths(low)


def rejects(table: np.ndarray, budget: int, rng: np.random.Generator) -> np.ndarray:
    """Audibert and Bubeck (2010), with the same items for all, as in SySRs (Lyu et al. 2026)."""
    totals, alive = _running_totals(table, rng), np.arange(len(table))
    for depth in rejects_depths(*table.shape, budget):
        alive = alive[_best(totals[alive, depth - 1], rng)[:-1]]
    return alive


def ucb_e(table: np.ndarray, budget: int, rng: np.random.Generator) -> np.ndarray:
    """Audibert and Bubeck (2010), with a = 1: each score goes to the system with the highest mean + sqrt(1 / n)."""
    totals, counts = rng.permuted(table, axis=1).cumsum(axis=1), [0] * len(table)
    ties = iter(rng.random(budget + len(table)).tolist())
    bounds = sorted((-math.inf, next(ties), system) for system in range(len(table)))
    for _ in range(budget):
        system = heapq.heappop(bounds)[2]
        n = counts[system] = counts[system] + 1
        if n < table.shape[1]:
            heapq.heappush(bounds, (-totals.item(system, n - 1) / n - n**-0.5, next(ties), system))
    return _best(totals[np.arange(len(table)), np.array(counts) - 1] / counts, rng)
