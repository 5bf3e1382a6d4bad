"""The folds of cross-validation share their training data, so they are not independent."""

import math


def overlap(n: int, folds: int) -> float:
    """The factor that takes a variance of 1/n to 1/n + 1/(folds - 1), as an error (Nadeau and Bengio 2003)."""
    return math.sqrt(1 + n / (folds - 1))
