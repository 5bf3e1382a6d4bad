"""A standard error with its degrees of freedom, and the sum of several (Satterthwaite 1946)."""

import functools
from typing import NamedTuple

import numpy as np

from evalverdict.stats.numerics import TINIEST, Floats, Numeric


class Error(NamedTuple):
    """A standard error, and the degrees of freedom on which it was measured."""

    standard_error: Numeric
    degrees_of_freedom: Numeric


def satterthwaite(*terms: Error) -> Error:
    """The error of a sum of independent terms. Without any error, it has the first term's degrees."""
    whole = functools.reduce(np.hypot, (term.standard_error for term in terms))
    unit = np.maximum(whole, TINIEST)
    doubt = sum((term.standard_error / unit) ** 4 / term.degrees_of_freedom for term in terms)
    return Error(whole, np.where(whole > 0, 1 / np.maximum(doubt, 1e-300), terms[0].degrees_of_freedom)[()])


def with_replicates(of_items: Error, *of_replicates: Error) -> Error:
    """The error that comes from the choice of items and the choice of replicates together.

    Two replicates often agree by chance, and Satterthwaite's degrees then forget them. So a term with one degree holds
    the whole to 1/sqrt(its part of the variance): see the study "Example sets: one side".
    """
    whole, degrees = satterthwaite(of_items, *of_replicates)
    for error, own in of_replicates:
        degrees = np.where(
            (own == 1) & (error > 0), np.minimum(degrees, whole / np.maximum(error, 1e-9 * whole + TINIEST)), degrees
        )
    return Error(whole, degrees[()])


def combined_degrees(variances: Floats, degrees: Floats, otherwise: Numeric) -> Numeric:
    """The degrees of freedom of a sum whose terms lie along the last axis. `otherwise` is for no variance at all."""
    total = variances.sum(axis=-1, keepdims=True)
    doubt = ((variances / np.maximum(total, TINIEST)) ** 2 / degrees).sum(axis=-1)
    return np.where(doubt > 0, 1 / np.maximum(doubt, 1e-300), otherwise)
