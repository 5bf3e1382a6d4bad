"""Races on tables whose every score is known. A system's name is `s` and its row, and an item's id is its column."""

import numpy as np
from scipy import special

from tests.helpers import ask


def passes(systems=12, items=80, seed=0, spread=0.7):
    rng = np.random.default_rng(seed)
    chances = special.expit(rng.normal(0, spread, (systems, 1)) + rng.normal(0.5, 2, items))
    return 1.0 * (rng.random((systems, items)) < chances)


def entrants(table):
    return {"systems": [f"s{row}" for row in range(len(table))], "items": list(range(table.shape[1]))}


def cells_of(state):
    return [(job.system, item) for job in state.jobs for item in job.items]


def results(table, cells):
    scores = [table[int(system[1:]), item] for system, item in cells]
    return {
        "systems": [system for system, _ in cells],
        "items": [item for _, item in cells],
        "scores": [None if np.isnan(score) else float(score) for score in scores],
    }


def posted(table, cells, budget, **options):
    return ask("races", **entrants(table) | options, budget=budget, results=results(table, cells))


def obeyed(table, budget, paid=(), **options):
    """Every answer of a race whose jobs are all done, and the cells that were paid for."""
    paid = list(paid)
    states = [posted(table, paid, budget, **options)]
    while not states[-1].done:
        paid += cells_of(states[-1])
        states.append(posted(table, paid, budget, **options))
    return states, paid


def outcome(table, budget, **options):
    return obeyed(table, budget, **options)[0][-1]


def every_cell(table):
    return [(f"s{row}", item) for row, item in np.ndindex(table.shape)]
