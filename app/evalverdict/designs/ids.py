"""Ids as small integers."""

import itertools
from collections.abc import Sequence

import numpy as np

from evalverdict.stats.numerics import Ints


class Vocabulary:
    """Numbers ids in the order met. 1 and "1" are the same id."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = {}
        self._last: tuple[Sequence[str | int], Ints] | None = None

    def __len__(self) -> int:
        return len(self._codes)

    def encode(self, ids: Sequence[str | int]) -> Ints:
        # Systems nearly always list the same ids in the same order.
        if self._last is None or self._last[0] != ids:
            codes = self._codes
            self._last = (
                ids,
                np.fromiter((codes.setdefault(key, len(codes)) for key in map(str, ids)), np.intp, len(ids)),
            )
        return self._last[1]

    def ids(self) -> list[str]:
        return list(self._codes)

    def id_of(self, code: int) -> str:
        return next(itertools.islice(self._codes, code, None))
