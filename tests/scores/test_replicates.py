"""Example sets as a random factor. References: SciPy, combined by the formulas of docs/methods.md."""

import math

import numpy as np
import pytest
from scipy import stats

from tests.helpers import ask, close, ends, fault

RNG = np.random.default_rng(31)


def drawn(replicates, items=12):
    return RNG.normal(RNG.normal(size=(replicates, 1)), 1, (replicates, items))


def side(grid, ids=None):
    """A row of the grid is a replicate, and a column an item."""
    replicates, items = np.indices(grid.shape).reshape(2, -1)
    return {
        "scores": grid.ravel(),
        "items": items,
        "replicates": [ids[row] for row in replicates] if ids else replicates,
    }


def replicate_error(grid):
    return stats.sem(grid.mean(axis=1)) if len(grid) > 1 else 0


@pytest.mark.parametrize(
    ("before", "after", "items", "degrees"),
    [(1, 4, 12, 3), (2, 1, 12, 1), (2, 5, 12, 1), (5, 3, 12, 2), (6, 6, 3, 2), (3, 3, 2, 1)],
)
def test_the_fewest_degrees_of_either_sides_replicates_or_the_items_are_used(before, after, items, degrees):
    old, new = drawn(before, items), drawn(after, items)
    differences = new.mean(axis=0) - old.mean(axis=0)
    error = math.hypot(stats.sem(differences), replicate_error(old), replicate_error(new))
    found = ask("comparisons", baseline=side(old), candidate=side(new), alpha=0.1)
    assert (found.method, found.item_only_interval.confidence) == ("replicate_t", 0.9)
    assert ends(found.interval) == close(stats.t.interval(0.9, degrees, differences.mean(), error))


def test_one_replicate_a_side_adds_nothing():
    old, new = drawn(1), drawn(1)
    found = ask("comparisons", baseline=side(old), candidate=side(new))
    assert (found.method, found.item_only_interval) == ("paired_t", None)
    assert found.p_value == close(stats.ttest_rel(new[0], old[0]).pvalue)


def test_one_replicate_of_repeated_items_is_not_named_a_test_of_replicates():
    old, new = (side(drawn(2), "aa") for _ in range(2))
    assert ask("comparisons", baseline=old, candidate=new).method == "clustered_t"


def test_replicates_of_a_single_item_give_no_p_value():
    found = ask("comparisons", baseline=side(drawn(3, 1)), candidate=side(drawn(3, 1)))
    assert (found.method, found.p_value, found.item_only_interval) == ("clustered_t", None, None)


def test_unpaired_replicates_add_to_welchs_error():
    old, new = drawn(3, 9), drawn(4, 14)
    by_item = (stats.sem(grid.mean(axis=0)) for grid in (old, new))
    error = math.hypot(*by_item, replicate_error(old), replicate_error(new))
    found = ask("comparisons", baseline=side(old), candidate=side(new), paired=False)
    assert found.method == "replicate_t"
    assert ends(found.interval) == close(stats.t.interval(0.95, 2, new.mean() - old.mean(), error))


def test_paired_replicates_are_matched_by_id_not_by_position():
    old, new = drawn(3), drawn(3)
    error = math.hypot(stats.sem((new - old).mean(axis=0)), replicate_error(new - old))
    found = ask("comparisons", baseline=side(old, "bca"), candidate=side(new[::-1], "acb"), paired_replicates=True)
    assert ends(found.interval) == close(stats.t.interval(0.95, 2, (new - old).mean(), error))


@pytest.mark.parametrize("name", ["baseline", "candidate"])
@pytest.mark.parametrize(
    ("odd", "code"),
    [(side(drawn(2), "ac"), "pairing_error"), ({"scores": drawn(1)[0], "items": np.arange(12)}, "invalid_request")],
)
def test_paired_replicates_need_the_same_ids_on_both_sides(name, odd, code):
    sides = dict.fromkeys(["baseline", "candidate"], side(drawn(2), "ab")) | {name: odd}
    assert fault("comparisons", paired_replicates=True, **sides) == (code, "/paired_replicates")


@pytest.mark.parametrize("name", ["baseline", "candidate"])
def test_a_sequential_test_takes_one_replicate_and_no_more(name):
    sides = dict.fromkeys(["baseline", "candidate"], side(RNG.random((1, 12))))
    assert ask("comparisons", sequential=True, **sides).method == "sequential_bets"
    sides[name] = side(RNG.random((2, 12)))
    assert fault("comparisons", sequential=True, **sides) == ("invalid_request", "/sequential")


def test_an_item_counts_once_in_a_replicate_however_many_samples_it_has_there():
    found = ask("intervals/mean", scores=[1, 3, 10, 20, 4, 5, 9], items=list("xxyxyyy"), replicates=list("aaabbbb"))
    assert found.replicates.means == close([(2 + 10) / 2, (20 + 6) / 2])
