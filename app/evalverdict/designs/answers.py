"""A system's predictions and the true labels, as numbers that all systems share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.statistics import OF_TEXTS
from evalverdict.contract.text import listing, quoted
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

    def check_same_classes(self, statistic: str, pointer: str) -> None:
        """Refuses classes that are written in another way than the labels, as "yes" is against 1."""
        if statistic in OF_TEXTS or self.predicted is None or not (given := self.predicted != UNKNOWN).any():
            return
        is_class = np.bincount(self.true[given], minlength=len(self.names)) > 0
        if 1 < is_class.sum() <= given.sum() / _ROWS_A_CLASS and not is_class[self.predicted[given]].any():
            cause = f"Has none of the labels' classes ({self.listed(self.true)}), but {self.listed(self.predicted)}"
            raise Refusal.at(pointer, f"{cause}; write both alike")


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
