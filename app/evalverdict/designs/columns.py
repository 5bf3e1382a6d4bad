"""One system's columns while they are lined up with the others'."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from evalverdict.designs.answers import Answers
from evalverdict.designs.ids import Vocabulary
from evalverdict.designs.item_set import ItemSet
from evalverdict.designs.replicates import Replicates
from evalverdict.designs.scores import Scores
from evalverdict.designs.system import System
from evalverdict.stats.numerics import Flags, Floats, Ints


@dataclass(frozen=True)
class Columns:
    """Items are numbered across all systems. A null score or weight is NaN."""

    name: str | None
    scores: Floats
    item_of: Ints
    replicate_of: Ints | None
    replicate_ids: list[str]
    metrics: dict[str, Floats]
    weights: Floats | None = None
    labels: Floats | None = None
    were_missing: Flags | None = None
    answers: Answers | None = None

    @classmethod
    def of(cls, scores: Scores, item_of: Ints, answers: Answers | None) -> Self:
        replicates = Vocabulary()
        replicate_of = None if scores.replicates is None else replicates.encode(scores.replicates)
        further = scores.metrics or {}, scores.weights, scores.human_scores
        return cls(scores.name, scores.scores, item_of, replicate_of, replicates.ids(), *further, answers=answers)

    def holds(self, n_items: int) -> Flags:
        held = np.zeros(n_items, bool)
        held[self.item_of] = True
        return held

    def select(self, rows: Flags | Ints) -> Self:
        return replace(
            self,
            scores=self.scores[rows],
            item_of=self.item_of[rows],
            replicate_of=None if self.replicate_of is None else self.replicate_of[rows],
            metrics={name: values[rows] for name, values in self.metrics.items()},
            weights=None if self.weights is None else self.weights[rows],
            labels=None if self.labels is None else self.labels[rows],
            were_missing=None if self.were_missing is None else self.were_missing[rows],
            answers=self.answers and self.answers.select(rows),
        )

    def filled(self, n_items: int, score: float, usual_weights: Floats) -> Self:
        """An item that the system lacks gets one sample, or one under each of its replicates."""
        absent, copies = np.flatnonzero(~self.holds(n_items)), max(1, len(self.replicate_ids))
        unknown = np.full(len(absent) * copies, np.nan)
        added_replicates = np.tile(np.arange(copies), len(absent))
        item_of, weights = np.concatenate([self.item_of, absent.repeat(copies)]), self.weights
        if weights is not None:
            weights = np.concatenate([weights, unknown])
            weights = np.where(np.isnan(weights), usual_weights[item_of], weights)
        scores, labels, were_missing = np.concatenate([self.scores, unknown]), None, None
        if self.labels is not None:
            were_missing = np.isnan(scores)
            labels = np.where(were_missing, np.nan, np.concatenate([self.labels, unknown]))
        return replace(
            self,
            scores=np.nan_to_num(scores, nan=score),
            item_of=item_of,
            replicate_of=None if self.replicate_of is None else np.concatenate([self.replicate_of, added_replicates]),
            metrics={name: np.concatenate([values, unknown]) for name, values in self.metrics.items()},
            weights=weights,
            labels=labels,
            were_missing=were_missing,
            answers=self.answers and self.answers.padded(len(unknown)),
        )

    def as_system(self, item_set: ItemSet) -> System:
        """The system that it is, once it has a score for every item of the set."""
        repeats = len(self.scores) > item_set.n_items
        own = self if repeats or (np.diff(self.item_of) > 0).all() else self.select(self.item_of.argsort())
        replicates = None if own.replicate_of is None else Replicates(own.replicate_ids, own.replicate_of, own.item_of)
        columns = own.item_of if repeats else None, replicates, own.metrics, own.weights
        return System(
            own.name, own.scores, item_set, *columns, labels=own.labels, filled=own.were_missing, answers=own.answers
        )


def complete(samples: list[Columns], item_set: ItemSet) -> tuple[list[Columns], ItemSet] | None:
    """Without null samples and the items that some system then lacks; None if that leaves nothing."""
    scored = [each.select(~np.isnan(each.scores)) for each in samples]
    kept = np.ones(item_set.n_items, bool)
    for each in scored:
        kept &= each.holds(item_set.n_items)
    if not kept.any():
        return None
    renumbered = kept.cumsum() - 1
    shared = (each.select(kept[each.item_of]) for each in scored)
    return [replace(each, item_of=renumbered[each.item_of]) for each in shared], item_set.keeping(kept)


def usual_weights(samples: list[Columns], n_items: int) -> Floats:
    """Each item's mean weight over the samples that state one; NaN where none does."""
    totals, counts = np.zeros((2, n_items))
    for each in samples:
        if each.weights is not None:
            totals += np.bincount(each.item_of, np.nan_to_num(each.weights), n_items)
            counts += np.bincount(each.item_of[~np.isnan(each.weights)], minlength=n_items)
    return np.asarray(totals / np.where(counts, counts, np.nan))
