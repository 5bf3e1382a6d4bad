"""A single measured number with the promise that it is held to."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Figure(NamedTuple):
    label: str
    value: float
    error: float = 0.0
    """The Monte Carlo standard error."""
    least: float = -math.inf
    most: float = math.inf
    style: str = ".1%"
    column: str = ""
    """In a table with a row for each label: which of its columns this is."""

    def holds(self, errors: float = 0.0) -> bool:
        return self.least - errors * self.error <= self.value <= self.most + errors * self.error


def rate(label: str, values: Sequence[float], **promise: float | str) -> Figure:
    return Figure(label, float(np.mean(values)), float(np.std(values) / math.sqrt(len(values))), **promise)


def ratio(label: str, numerators: np.ndarray, denominators: np.ndarray, **promise: float | str) -> Figure:
    """Of two sums over independent trials."""
    value = float(numerators.sum() / denominators.sum())
    return rate(label, (numerators - value * denominators) / denominators.mean(), **promise)._replace(value=value)
