"""BLEU and chrF at sacreBLEU's defaults (Post 2018). Each is a function of counts that are summed over the lines."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import ClassVar

import numpy as np

from evalverdict.stats.numerics import Bounds, Floats, Ints, Numeric
from evalverdict.stats.statistics.jackknife import RowStatistic

Lines = Iterable[tuple[str, str]]
"""Each line's text, and its reference."""
_CHARACTER_ORDER, _BETA = 6, 2


class OfLines(RowStatistic):
    """A statistic of the totals of lines x counts, whose first count is the length of the line's reference."""

    limits: ClassVar[Bounds] = (0.0, 100.0)

    def __init__(self, counts: Floats) -> None:
        self.n, self._counts = len(counts), counts

    @staticmethod
    @abstractmethod
    def count(lines: Lines) -> Floats:
        """Each line's counts."""

    @staticmethod
    @abstractmethod
    def of_totals(totals: Floats) -> Floats:
        """The statistic of each row of totals."""

    def __call__(self, counts: Ints) -> Numeric:
        return self.of_totals(counts @ self._counts)

    def left_out(self) -> Floats:
        return self.of_totals(self._counts.sum(axis=0) - self._counts)

    @property
    def step(self) -> float:
        # A line may go from all wrong to all right. It counts by its length, and a long one is likelier to matter.
        lengths = np.maximum(self._counts[:, 0], 1)
        return self.limits[1] * float((lengths**2).sum() / lengths.sum() ** 2)


class Bleu(OfLines):
    """BLEU (Papineni et al. 2002), with the 13a tokeniser and exponential smoothing."""

    @staticmethod
    def count(lines: Lines) -> Floats:
        from sacrebleu.metrics.bleu import BLEU
        from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
        from sacrebleu.tokenizers.tokenizer_re import TokenizerRegexp

        # The effective order changes no count. Without it, every line would log a warning.
        scorer = BLEU(effective_order=True)
        scores = (scorer.sentence_score(text, [reference]) for text, reference in lines)
        counts = np.array([(each.ref_len, *each.counts, *each.totals) for each in scores], float)
        # The tokenisers would keep callers' texts, of any length, for as long as the process lives.
        Tokenizer13a.__call__.cache_clear()
        TokenizerRegexp.__call__.cache_clear()
        return counts

    @staticmethod
    def of_totals(totals: Floats) -> Floats:
        wanted, matched, written = totals[:, 0], totals[:, 1:5], totals[:, 5:]
        smoothed = np.where(matched > 0, matched, 0.5 ** (matched == 0).cumsum(axis=1))
        brevity = np.minimum(1 - wanted / np.maximum(written[:, 0], 1), 0)
        scores = 100 * np.exp(np.log(smoothed / np.maximum(written, 1)).mean(axis=1) + brevity)
        return np.where((matched[:, 0] > 0) & (written[:, -1] > 0), scores, 0.0)


class CharacterF(OfLines):
    """chrF (Popović 2015), on runs of up to six characters, with recall twice as weighty as precision."""

    @staticmethod
    def count(lines: Lines) -> Floats:
        from sacrebleu.metrics.helpers import extract_char_ngrams

        def of_order(text: str, reference: str, order: int) -> tuple[int, int, int]:
            written, wanted = extract_char_ngrams(text, order), extract_char_ngrams(reference, order)
            return wanted.total(), written.total() if wanted else 0, (written & wanted).total()

        orders = range(1, _CHARACTER_ORDER + 1)
        return np.array([[count for order in orders for count in of_order(*line, order)] for line in lines], float)

    @staticmethod
    def of_totals(totals: Floats) -> Floats:
        wanted, written, matched = totals[:, 0::3], totals[:, 1::3], totals[:, 2::3]
        orders = np.maximum(((wanted > 0) & (written > 0)).sum(axis=1), 1)
        precision, recall = ((matched / np.maximum(each, 1)).sum(axis=1) / orders for each in (written, wanted))
        return np.asarray(100 * (1 + _BETA**2) * precision * recall / np.maximum(_BETA**2 * precision + recall, 1e-300))
