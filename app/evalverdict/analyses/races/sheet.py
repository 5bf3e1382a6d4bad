"""The scores that a race has been given, with systems and items numbered in the order that its seed sets."""

import hashlib
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from evalverdict.analyses.comparisons.rules import zero_is_worst
from evalverdict.analyses.races.request import RaceOptions, RaceResults
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.text import quoted
from evalverdict.designs.ids import Vocabulary
from evalverdict.designs.scores import Missing
from evalverdict.stats.numerics import Flags, Floats, Ints
from evalverdict.stats.racing.cells import Cells

Named = TypeVar("Named", bound=str | int)


def shuffled(ids: Sequence[Named], seed: int) -> list[Named]:
    """An order by hashes, which neither the order given nor a release of NumPy can change."""
    return sorted(ids, key=lambda each: hashlib.sha256(f"{seed}:{each}".encode(errors="surrogatepass")).digest())


class Sheet:
    """The held-out items are the last ones, from `n_raced` on."""

    def __init__(self, options: RaceOptions) -> None:
        self._options = options
        self.systems, self.items = shuffled(options.systems, options.seed), shuffled(options.items, options.seed)
        self.n_raced = len(self.items) - options.held_out
        self._system_codes, self._item_codes = Vocabulary(), Vocabulary()
        self._system_codes.encode(self.systems)
        self._item_codes.encode(self.items)
        self.cells = Cells.none()
        """Every score as it was given, by item and then by system. NaN stands for null."""
        self._keys = self._key_of(self.cells.systems, self.cells.items)

    def add(self, results: RaceResults) -> None:
        new = Cells(
            _numbered(self._system_codes, results.systems, "systems"),
            _numbered(self._item_codes, results.items, "items"),
            results.scores,
        )
        nulls = np.isnan(new.scores)
        if self._options.missing is Missing.ERROR and nulls.any():
            raise null_refusal(self._options, f"/results/scores/{nulls.argmax()}", "Is null")
        cells = self.cells.joined(new)
        keys = self._key_of(cells.systems, cells.items)
        order = keys.argsort(kind="stable")
        if len(repeats := order[1:][np.diff(keys[order]) == 0]):
            row = int(repeats.min()) - len(self._keys)
            what = f"{quoted(results.systems[row])} on item {quoted(results.items[row])}"
            raise Refusal.at(f"/results/scores/{row}", f"Is a second score of {what}; send one, or their mean")
        self.cells, self._keys = cells.where(order), keys[order]

    def find(self, systems: Ints, items: Ints) -> tuple[Flags, Floats]:
        """Which of these cells have been scored, and the scores of those."""
        keys = self._key_of(systems, items)
        rows = self._keys.searchsorted(keys)
        found = rows < len(self._keys)
        found[found] = self._keys[rows[found]] == keys[found]
        return found, self.cells.scores[rows[found]]

    def usable(self, scores: Floats) -> Floats:
        """Scores with nulls as 0, if that is the rule."""
        return np.nan_to_num(scores) if self._options.missing is Missing.ZERO else scores

    def raced(self) -> Cells:
        """The scores that may play a part in the pick."""
        cells = self.cells._replace(scores=self.usable(self.cells.scores))
        return cells.where((cells.items < self.n_raced) & ~np.isnan(cells.scores))

    def _key_of(self, systems: Ints, items: Ints) -> Ints:
        return items * len(self.systems) + systems


def _numbered(known: Vocabulary, ids: Sequence[str | int], field: str) -> Ints:
    size = len(known)
    codes = known.encode(ids)
    if len(known) > size:
        row = int(np.argmax(codes >= size))
        message = f"Is {quoted(ids[row])}, which is not in `{field}`; add it there, or leave its scores out"
        raise Refusal.at(f"/results/{field}/{row}", message)
    return codes


def null_refusal(options: RaceOptions, pointer: str, what: str) -> Refusal:
    """The refusal of a score that is missing, with the rules that would take it."""
    choices = [Missing.DROP.value, *[Missing.ZERO.value] * zero_is_worst(options.direction)]
    fix = "set `missing` to `drop` to leave it out" + ", or to `zero` to count it as 0" * (len(choices) > 1)
    return Refusal.at(pointer, f"{what}. Score it again, or {fix}", "pairing_error").offering("missing", choices)
