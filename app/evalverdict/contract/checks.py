"""Checks across fields that several analyses make."""

from collections.abc import Sized

import numpy as np

from evalverdict.contract.refusal import Refusal
from evalverdict.stats.numerics import Floats, pass_mark, shared_pass_mark


def same_length(pointer: str, column: Sized, reference_name: str, reference: Sized) -> None:
    if len(column) != len(reference):
        message = f"Has {len(column):,} values and `{reference_name}` has {len(reference):,}; give one for each"
        raise Refusal.at(pointer, message, "pairing_error")


def zero_one_unit(columns: dict[str, Floats]) -> float:
    """What a pass is worth in all of these columns, which are keyed by their pointers."""
    marks = [pass_mark(scores) for scores in columns.values()]
    for (pointer, scores), mark in zip(columns.items(), marks, strict=True):
        if mark is None:
            index = int(np.argmax((scores != 0) & (scores != 1)))
            raise Refusal.at(f"{pointer}/{index}", "This method takes 0/1 scores only; other scores need a mean")
    unit = shared_pass_mark(*marks)
    if unit is None:
        raise Refusal.at(list(columns)[-1], "One side is 0/1 and the other 0/100; give both in one unit")
    return unit
