"""Checks across fields that several analyses make."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sized

import numpy as np

from evalverdict.contract.refusal import Refusal
from evalverdict.stats.numerics import Floats, pass_mark, shared_pass_mark

# A rate in percent is this many times the other side's fraction, unless it truly is under a fifth of it.
_PERCENT_GAP = 20


def repeats_in(names: Iterable[str | None]) -> list[str | None]:
    """The names that occur more than once, in the order met."""
    return [name for name, count in Counter(names).items() if count > 1]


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


def one_unit(columns: Mapping[str, Floats], *, of_a_rate: bool) -> None:
    """Refuses fractions beside percentages. The columns are keyed by their pointers, and may hold NaN.

    Scores of 0 and 100 are in percent. Other scores could have grown a hundredfold, unless they are of a rate.
    """
    tops = {pointer: float(np.fmax.reduce(values)) for pointer, values in columns.items()}
    fractions, percents = (
        [pointer for pointer, top in tops.items() if low < top <= high and not (columns[pointer] < 0).any()]
        for low, high in ((0, 1), (1, 100))
    )
    if not fractions:
        return
    largest = max(float(np.nanmean(columns[pointer])) for pointer in fractions)
    for pointer in percents:
        values = columns[pointer][~np.isnan(columns[pointer])]
        if (pass_mark(values) and not values.all()) or (of_a_rate and values.mean() >= _PERCENT_GAP * largest):
            message = f"Looks like percentages, and {fractions[0]} like fractions from 0 to 1; give both in one unit"
            raise Refusal.at(pointer, message)
