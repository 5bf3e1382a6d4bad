"""Example sets as a random factor. References: SciPy, combined by the formulas of docs/methods.md."""

import numpy as np
import pytest
from scipy import stats

from tests.helpers import ask, close, codes, ends, fault
from tests.references import skewness_of_mean, summed_interval, widened_interval, with_replicates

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


def by_replicate(grid):
    return (stats.sem(grid.mean(axis=1)) if len(grid) > 1 else 0), len(grid) - 1


def by_item(grid):
    return stats.sem(grid.mean(axis=0)), grid.shape[1] - 1


@pytest.mark.parametrize(
    ("before", "after", "items", "few"),
    [(1, 4, 12, True), (1, 5, 12, False), (2, 1, 12, True), (2, 5, 12, False), (6, 6, 3, False), (3, 3, 2, False)],
)
def test_the_degrees_are_satterthwaites_over_the_items_and_each_sides_replicates(before, after, items, few):
    old, new = drawn(before, items), drawn(after, items)
    differences = new.mean(axis=0, keepdims=True) - old.mean(axis=0)
    terms = by_item(differences), by_replicate(old), by_replicate(new)
    found = ask("comparisons", baseline=side(old), candidate=side(new), alpha=0.1)
    assert (found.method, found.item_only_interval.confidence) == ("replicate_t", 0.9)
    assert ends(found.interval) == close(summed_interval(differences.mean(), with_replicates(*terms), confidence=0.9))
    assert ("few_replicates" in codes(found)) == few
    board = ask("leaderboards", systems=[side(old) | {"name": "old"}, side(new) | {"name": "new"}])
    assert (board.pairs[0].p_value, "few_replicates" in codes(board)) == (close(found.p_value), few)


def test_a_mean_has_satterthwaites_degrees_too():
    grid = drawn(3)
    found = ask("intervals/mean", **side(grid))
    error, degrees = with_replicates(by_item(grid), by_replicate(grid))
    skewness = skewness_of_mean(grid.mean(axis=0)) * (by_item(grid)[0] / error) ** 3
    assert ends(found.interval) == close(widened_interval(grid.mean(), error, degrees, skewness))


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
    terms = by_item(old), by_item(new), by_replicate(old), by_replicate(new)
    found = ask("comparisons", baseline=side(old), candidate=side(new), paired=False)
    assert found.method == "replicate_t"
    assert ends(found.interval) == close(summed_interval(new.mean() - old.mean(), *terms))


def test_paired_replicates_are_matched_by_id_not_by_position():
    old, new = drawn(3), drawn(3)
    terms = by_item(new - old), by_replicate(new - old)
    found = ask("comparisons", baseline=side(old, "bca"), candidate=side(new[::-1], "acb"), paired_replicates=True)
    assert ends(found.interval) == close(summed_interval((new - old).mean(), *terms))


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
