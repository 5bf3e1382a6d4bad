"""An interval for one system's mean score."""

from evalverdict.contract.fields import Confidence
from evalverdict.scores.alignment import align
from evalverdict.scores.mean import MeanResult, mean_of
from evalverdict.scores.scores import Scores, TakesScores


class MeanRequest(TakesScores, Scores):
    """One system's scores, to put an interval on their mean."""

    confidence: Confidence = 0.95
    """The interval's confidence level."""


def mean_interval(request: MeanRequest) -> MeanResult:
    """One system's mean, with an interval that allows for repeats, clusters and replicates."""
    (system,), warnings, _ = align({"": request}, request.missing)
    result = mean_of(system, request.confidence)
    result.warnings[:0] = warnings
    return result
