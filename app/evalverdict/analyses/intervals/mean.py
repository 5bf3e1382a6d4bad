"""An interval for one system's mean score."""

from evalverdict.analyses.mean import MeanResult, mean_of
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.fields import Confidence
from evalverdict.contract.limits import Workload
from evalverdict.contract.requests import across_fields
from evalverdict.designs.alignment import align
from evalverdict.designs.rules import AveragingRules, statistic_seconds
from evalverdict.designs.scores import Scores, count_tasks


class MeanRequest(AveragingRules, Scores):
    """One system's scores, to put an interval on their mean or another `statistic`."""

    confidence: Confidence = 0.95
    """The interval's confidence level."""

    @across_fields
    def _check_system(self) -> None:
        self.check_systems({"": self})

    def workload(self) -> Workload:
        own, tasks = super().workload(), count_tasks([self])
        return own._replace(
            seconds=own.seconds + 4e-4 * tasks + statistic_seconds(self, [self]),
            advice="use fewer tasks or texts",
            memory=5000 * tasks,
        )


@takes_fields
def mean_interval(request: MeanRequest) -> MeanResult:
    """One system's mean, with an interval that allows for repeats, clusters, replicates, weights and tasks."""
    (system,), warnings, _ = align({"": request}, request)
    result = mean_of(system, request.confidence)
    result.warnings[:0] = warnings
    return result
