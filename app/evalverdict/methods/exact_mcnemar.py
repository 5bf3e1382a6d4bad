"""The test for paired 0/1 scores."""

import numpy as np

from evalverdict.contract.limits import Limits
from evalverdict.decision.evidence import Measurement
from evalverdict.designs.items import Items, Pairs
from evalverdict.designs.traits import Trait
from evalverdict.methods.method import Method, Suits
from evalverdict.stats.mcnemar import ExactMcNemar, exact_p_value
from evalverdict.stats.numerics import Floats, batch_sizes


class McNemar(Method):
    """The sign test on the items where the systems disagree (McNemar 1947; Fay and Lumbard 2021).

    >>> found = compare(baseline=[0] * 6 + [1] * 4, candidate=[1] * 10)
    >>> found.method, round(found.p_value, 5)  # 2 / 2**6
    ('exact_mcnemar', 0.03125)
    """

    name = "exact_mcnemar"
    words = "Exact McNemar test, with the melded interval of Fay and Lumbard (2021)"
    suits = (Suits(Trait.ITEMS, Trait.PAIRED, Trait.ZERO_ONE),)

    def on_items(self, items: Items) -> Measurement:
        assert items.table is not None
        wins, losses, n = items.table.candidate_only, items.table.baseline_only, items.baseline.n_scores
        return items.measured(self.name, ExactMcNemar(wins, losses, n, items.pass_mark or 1.0))

    def p_values(self, pairs: Pairs, limits: Limits) -> Floats:
        systems, first, second, start = pairs.systems, pairs.first, pairs.second, 0
        both_pass = np.zeros((len(systems), len(systems)))
        # Blocks of items bound the memory.
        for size in batch_sizes(systems[0].n_scores, len(systems), 1 << 21):
            block = np.array([system.scores[start : start + size] != 0 for system in systems], float)
            both_pass += block @ block.T
            start += size
        shared = both_pass[first, second]
        return np.asarray(exact_p_value(both_pass[second, second] - shared, both_pass[first, first] - shared))
