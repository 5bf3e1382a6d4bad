"""A system's predictions and the true labels, as numbers that all systems share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.statistics import OF_TEXTS
from evalverdict.contract.text import counted, folded, listing, quoted
from evalverdict.designs.ids import Vocabulary
from evalverdict.designs.scores import Scores
from evalverdict.stats.numerics import Flags, Floats, Ints

UNKNOWN = -1
# Labels that recur this often are classes, and not open answers, which could all be missed.
_ROWS_A_CLASS = 4


@dataclass(frozen=True)
class Answers:
    """Each row's label and prediction, by its place in `names`. A row that was missing has `UNKNOWN`."""

    names: Vocabulary
    true: Ints
    predicted: Ints | None

    @classmethod
    def of(cls, names: Vocabulary, labels: Sequence[str | int], predictions: Sequence[str | int | None] | None) -> Self:
        true = names.encode(labels)
        if predictions is None:
            return cls(names, true, None)
        given = np.array([each is not None for each in predictions]) if None in predictions else slice(None)
        predicted = np.full(len(true), UNKNOWN)
        predicted[given] = names.encode([each for each in predictions if each is not None])
        return cls(names, true, predicted)

    def select(self, rows: Flags | Ints) -> Self:
        return replace(self, true=self.true[rows], predicted=None if self.predicted is None else self.predicted[rows])

    def padded(self, count: int) -> Self:
        unknown = np.full(count, UNKNOWN)
        predicted = None if self.predicted is None else np.append(self.predicted, unknown)
        return replace(self, true=np.append(self.true, unknown), predicted=predicted)

    def scored(self, scores: Floats) -> Floats:
        """Whether each prediction is right, or else the given scores; NaN for a row that was missing."""
        if self.predicted is None:
            return np.where(self.true == UNKNOWN, np.nan, scores)
        return np.where(self.predicted == UNKNOWN, np.nan, self.predicted == self.true)

    def listed(self, codes: Ints) -> str:
        names = self.names.ids()
        return listing(sorted(names[code] for code in np.unique(codes[codes != UNKNOWN]).tolist()))

    @cached_property
    def _strays(self) -> Ints:
        """The predictions that are none of the labels' classes. Open answers have no such thing."""
        if self.predicted is None:
            return np.empty(0, np.intp)
        given = self.predicted != UNKNOWN
        is_class = np.bincount(self.true[given], minlength=len(self.names)) > 0
        has_classes = 1 < is_class.sum() <= given.sum() / _ROWS_A_CLASS
        return np.compress(given & ~is_class[self.predicted] & has_classes, self.predicted)

    def check_same_classes(self, statistic: str, pointer: str) -> None:
        """Refuses classes that are all written in another way than the labels, as "yes" is against 1."""
        if statistic not in OF_TEXTS and 0 < len(self._strays) == np.count_nonzero(self.predicted != UNKNOWN):
            cause = f"Has none of the labels' classes ({self.listed(self.true)}), but {self.listed(self._strays)}"
            raise Refusal.at(pointer, f"{cause}; write both alike")

    def class_caveats(self) -> list[Caveat]:
        if not len(self._strays):
            return []
        names = self.names.ids()
        classes, strays = (
            {folded(names[code]).rstrip(".") for code in set(each.tolist())} for each in (self.true, self._strays)
        )
        misspelt = not classes.isdisjoint(strays)
        message = (
            f"No label has the class of {counted(len(self._strays), 'prediction')} ({self.listed(self._strays)}). "
            "They count as wrong, and each such class adds an F1 of 0 to macro-F1. "
        )
        fix = "Spell them as the labels are spelt." if misspelt else "Check that this is meant."
        return [caveat("unknown_classes", message + fix, doubt=misspelt)]


def answers_of(
    given: dict[str, Scores], item_of: Sequence[Ints], name_of: Callable[[int], str]
) -> list[Answers | None]:
    """The answers of systems that are keyed by their pointers, and must agree on each item's label."""
    if all(scores.labels is None for scores in given.values()):
        return [None] * len(given)
    names, found = Vocabulary(), list[Answers | None]()
    label_of = np.full(1 + max(int(items.max()) for items in item_of), UNKNOWN)
    for (pointer, scores), items in zip(given.items(), item_of, strict=True):
        found.append(answers := None if scores.labels is None else Answers.of(names, scores.labels, scores.predictions))
        if answers is None:
            continue
        unmet = label_of[items] == UNKNOWN
        label_of[items[unmet]] = answers.true[unmet]
        if (clash := label_of[items] != answers.true).any():
            row = int(clash.argmax())
            both = " and ".join(quoted(names.id_of(int(code))) for code in (label_of[items[row]], answers.true[row]))
            fix = "give every system the same labels, or set `paired` to false if the items differ"
            message = f"Item {quoted(name_of(int(items[row])))} has the labels {both}; {fix}"
            raise Refusal.at(f"{pointer}/labels/{row}", message, "pairing_error")
    return found
