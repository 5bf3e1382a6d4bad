"""One look at a hypothesis: its runs and a champion's, put to the decision table."""

from collections.abc import Sequence

from evalverdict.analyses.queues.records import Champion, Configuration, Hypothesis
from evalverdict.analyses.queues.request import QueueOptions
from evalverdict.contract.text import short
from evalverdict.decision.criteria import LoopRules
from evalverdict.decision.evidence import Case, Evidence, Failure, Measurement
from evalverdict.decision.ruling import Decided
from evalverdict.designs.runs import Sample
from evalverdict.designs.trials import Trial
from evalverdict.methods.choice import measure
from evalverdict.stats.group_sequential import winners_luck


class Referee:
    """A queue's rules, applied to one hypothesis at a time."""

    def __init__(self, options: QueueOptions) -> None:
        self.specs, self._options = options.specs(), options
        self._rules = LoopRules(max_n=options.max_n, futility=options.futility)

    def look(self, hypothesis: Hypothesis, runs: Configuration, rival: Champion) -> Decided:
        measured = [self._measure(column, runs, rival) for column in range(len(self.specs))]
        if hypothesis.showed_gain and runs.n == 1 and self._options.cumulative:
            # It won on an older base, which the forecast from this one run knows nothing of.
            measured[0].patience = 1.0
        return self._decided(hypothesis, rival, measured)

    def failure(self, hypothesis: Hypothesis, how: str, rival: Champion) -> Decided:
        detail = f"its run {how} ({hypothesis.failures} failed, and `max_failures` is {self._options.max_failures})"
        return self._decided(hypothesis, rival, [Failure("candidate_failed", detail)] * len(self.specs))

    def _decided(self, hypothesis: Hypothesis, rival: Champion, evidence: Sequence[Evidence]) -> Decided:
        guardrails = list(zip(self.specs[1:], evidence[1:], strict=True))
        names = None if rival.id is None else short(rival.id), short(hypothesis.id)
        return Decided.of(Case(self._rules, self.specs[0], evidence[0], guardrails, names))

    def _measure(self, column: int, runs: Configuration, rival: Champion) -> Measurement:
        spec, baseline, noise = self.specs[column], rival.runs.samples[column], rival.noises[column]
        if spec.target is not None:
            noise = noise._replace(settled=noise.settled.with_spread(baseline.tested.sd, baseline.tested.n - 1))
            baseline = Sample.on_scale([spec.target], spec.scale)
        luck = 0.0 if column else rival.luck / rival.runs.n
        sides = baseline, runs.samples[column]
        return measure(Trial(*sides, noise, self._options.max_n, luck, spec=spec, paired=False, sequential=True))


def luck_of(adoption: Decided) -> tuple[float, float]:
    """How much of an adopted gain may be luck: the bad luck in the baseline's mean, and the good in the candidate's."""
    ruling, measured = adoption.ruling, adoption.case.evidence
    if isinstance(measured, Failure) or not (error := measured.test.standard_error):
        return 0.0, 0.0
    bar = max(measured.test.critical_value(ruling.alpha) or 0.0, ruling.threshold * ruling.improvement.unit / error)
    luck = error * winners_luck(abs(measured.test.difference) / error, bar)
    baseline, candidate = (luck * (own / error) ** 2 for own in measured.side_errors)
    return baseline, candidate
