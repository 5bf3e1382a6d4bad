"""The published methods that races are measured against."""

import numpy as np
import pytest

from calibration import bandits, races


@pytest.mark.parametrize("method", races.RIVALS.values())
def test_a_rival_finds_a_system_that_is_best_on_every_item(method):
    table = np.random.default_rng(0).random((20, 100))
    table[13] += 1
    assert method(table, 200, np.random.default_rng(0))[0] == 13


def test_rejects_follows_the_papers_schedule_and_spends_no_more_than_the_budget():
    # Audibert and Bubeck (2010): n_k = (n - K) / (logbar(K) (K + 1 - k)), with logbar(K) = 1/2 + 1/2 + ... + 1/K.
    depths, still_in = bandits.rejects_depths(10, 10_000, 5000), np.arange(10, 1, -1)
    assert depths == pytest.approx(4990 / (0.5 + (1 / still_in).sum()) / still_in, abs=3)
    assert 4990 <= depths.sum() + depths[-1] <= 5000
