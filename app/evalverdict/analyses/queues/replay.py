"""A queue's state, as it follows from the log alone. Nothing here looks ahead, so what is settled stays settled."""

import itertools
from collections import OrderedDict

from evalverdict.analyses.queues.looks import Referee, luck_of
from evalverdict.analyses.queues.reading import failure_of, row_of
from evalverdict.analyses.queues.records import Champion, Configuration, Hypothesis, HypothesisStatus
from evalverdict.analyses.queues.request import QueueOptions, QueueRun
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.text import quoted
from evalverdict.decision.criteria import Noise
from evalverdict.decision.verdict import Action, Outcome
from evalverdict.stats.learnt_noise import FEWEST_DEGREES, LearntNoise
from evalverdict.stats.pooled import Spread

_STATUS = {
    Action.ADOPT: HypothesisStatus.ADOPTED,
    Action.DISCARD: HypothesisStatus.DISCARDED,
    Action.STOP: HypothesisStatus.STOPPED,
}
# A champion gets one more try for each of its first good runs, before its failures end the queue.
_MOST_PARDONS = 3
# A champion's run, or a new champion, may settle open hypotheses. Each run pays for this many such second looks, so
# that the work stays linear in a log that keeps thousands of hypotheses open.
_SECOND_LOOKS = 2


class Replay:
    """A queue that is told its runs one at a time."""

    def __init__(self, options: QueueOptions) -> None:
        self.options, self._referee = options, Referee(options)
        self.specs = specs = self._referee.specs
        self.hypotheses = {str(each): Hypothesis(each) for each in options.hypotheses}
        self.waiting = OrderedDict.fromkeys(self.hypotheses.values())
        self.open: OrderedDict[Hypothesis, None] = OrderedDict()
        self.settled: list[Hypothesis] = []
        noises = [_given(spec.noise) for spec in specs]
        self.original = self.champion = Champion(None, Configuration(), specs, noises)
        self.champions: dict[str | None, Champion] = {None: self.original}
        self.first_runs = 1 + max(0, *(FEWEST_DEGREES - noise.earlier.degrees_of_freedom for noise in noises))
        """The runs that the original must have before anything is judged."""
        self.values: list[float | None] = []
        """The metric of each run in the log, or None where it does not count."""
        self.seeds: set[str] = set()
        self.repeats = self.failures_in_a_row = self._spare_looks = 0
        self._due: OrderedDict[Hypothesis, None] = OrderedDict()

    @property
    def knows_noise(self) -> bool:
        return self.original.runs.n >= self.first_runs

    @property
    def runs_to_confirm(self) -> int:
        """The runs that the champion should have at the end. The original has nothing to confirm."""
        return self.champion.winning_runs + self.options.confirm_runs * (self.champion is not self.original)

    @property
    def stalled(self) -> bool:
        """Whether there is work left, and the champion has failed too often to go on."""
        n = self.champion.runs.n
        failing = len(self.champion.failures) >= self.options.max_failures + min(n, _MOST_PARDONS)
        return failing and bool(self.open or self.waiting or n < self.runs_to_confirm)

    def adopted(self) -> list[str | int]:
        return [each.id for each in self.champions.values() if each.id is not None]

    def home_of(self, base: Champion) -> Champion:
        """The base that a hypothesis's run counts under. An alternative is the same on any."""
        return base if self.options.cumulative else self.original

    def is_stale(self, hypothesis: Hypothesis) -> bool:
        """Whether it has good runs, and none of them on the present champion."""
        return hypothesis.base is not None and hypothesis.base is not self.home_of(self.champion)

    def find(self, hypothesis_id: object, base: object, field: str, index: int) -> tuple[Hypothesis | None, Champion]:
        """The hypothesis and the base that a run or a job names, at this index of the request's `field`."""
        hypothesis = None if hypothesis_id is None else self.hypotheses.get(str(hypothesis_id))
        if hypothesis is None and hypothesis_id is not None:
            message = f"{quoted(hypothesis_id)} is not in `hypotheses`; add it there, and keep it once it is settled"
            raise Refusal.at(f"/{field}/{index}/hypothesis_id", message)
        if (champion := self.champions.get(None if base is None else str(base))) is None:
            fix = "keep the runs in the order in which they ended, and the options as they were"
            raise Refusal.at(f"/{field}/{index}/base", f"{quoted(base)} is not adopted at this point of the log; {fix}")
        return hypothesis, champion

    def record(self, run: QueueRun) -> None:
        """Takes the next run of the log. A run that is refused changes nothing."""
        index, given = len(self.values), run.given("seed")
        hypothesis, base = self.find(run.hypothesis_id, run.base, "runs", index)
        home, seed = self.home_of(base), None if given is None else str(given)
        runs = (hypothesis.configurations.get(home) or Configuration()) if hypothesis else base.runs
        failure = failure_of(run, index, self.specs)
        row = [] if failure else row_of(run, index, self.specs, base.runs)
        copies = runs.seeds.get(seed, 0) if row and seed is not None else 0
        # A caller that ignores a job's seed, or forgets its base, would be asked for the same run for ever.
        if copies > 1:
            message = "Is that of two earlier runs of the same configuration; give each run its job's seed"
            raise Refusal.at(f"/runs/{index}/seed", message)
        is_late = hypothesis and runs.n >= self.options.max_n and home is not self.home_of(self.champion)
        if is_late and hypothesis in self.open and "base" not in run.model_fields_set:
            raise Refusal.at(f"/runs/{index}/base", "Is missing; copy it from the job, with null for the original")

        self.values.append(row[0] if row and not copies else None)
        self.failures_in_a_row = self.failures_in_a_row + 1 if failure else 0
        self._spare_looks += _SECOND_LOOKS
        if seed is not None:
            self.seeds.add(seed)
            runs.seeds[seed] = runs.seeds.get(seed, 0) + bool(row)
        if hypothesis:
            hypothesis.n_runs += 1
            hypothesis.configurations[home] = runs
            if hypothesis.status is HypothesisStatus.WAITING:
                hypothesis.status, self.open[hypothesis] = HypothesisStatus.OPEN, self.waiting.pop(hypothesis)
        if failure:
            self._take_failure(hypothesis, runs, failure)
        elif copies:
            self.repeats += 1
        else:
            runs.add(row, self.specs)
            self._take_success(hypothesis, runs, home)

    def _take_failure(self, hypothesis: Hypothesis | None, runs: Configuration, how: str) -> None:
        if runs is self.champion.runs:
            self.champion.failures.append(how)
        elif hypothesis and hypothesis in self.open:
            hypothesis.failures += 1
            hypothesis.latest = self._referee.failure(hypothesis, how, self.champion)
            if hypothesis.failures >= self.options.max_failures:
                self.settle(hypothesis, HypothesisStatus.FAILED)

    def _take_success(self, hypothesis: Hypothesis | None, runs: Configuration, home: Champion) -> None:
        if runs is self.champion.runs:
            self.champion.failures.clear()
            if runs is self.original.runs and runs.n == self.first_runs:
                self._due.update(self.open)
            elif runs.n <= self.options.max_n:
                # The test allows for a look whenever the side that is behind gets a run.
                self._look_again(fewest_runs=runs.n - 1)
        elif hypothesis and hypothesis in self.open and home.since >= (hypothesis.base or home).since:
            hypothesis.base, self._due[hypothesis] = home, None
        while self._due:
            due, _ = self._due.popitem(last=False)
            if due.base and self.knows_noise:
                self._look(due, due.base)

    def _look_again(self, fewest_runs: int = 1) -> None:
        home = self.home_of(self.champion)
        for each in itertools.islice(self.open, self._spare_looks):
            self._spare_looks -= 1
            if each.base is home and each.configurations[home].n >= fewest_runs:
                self._due[each] = None

    def _look(self, hypothesis: Hypothesis, home: Champion) -> None:
        runs, rival = hypothesis.configurations[home], self._rival_on(home)
        hypothesis.latest = decided = self._referee.look(hypothesis, runs, rival)
        action, step, ruling = decided.action, decided.step, decided.ruling
        hypothesis.showed_gain = ruling.outcome is Outcome.IMPROVED
        hypothesis.promise = step.chance or (1.0 if hypothesis.showed_gain else 0.0), ruling.improvement.value
        if action is Action.RUN_MORE or (action is Action.ADOPT and rival is not self.champion):
            return
        self.settle(hypothesis, _STATUS[action])
        if action is Action.ADOPT:
            self._adopt(hypothesis, runs, *luck_of(decided))

    def settle(self, hypothesis: Hypothesis, status: HypothesisStatus) -> None:
        """Closes a hypothesis. One that lost leaves its noise to the champion that it met."""
        hypothesis.status, home, last = status, hypothesis.base, hypothesis.latest
        del self.open[hypothesis]
        self.settled.append(hypothesis)
        if home and last and status in {HypothesisStatus.DISCARDED, HypothesisStatus.STOPPED}:
            rival, runs = self._rival_on(home), hypothesis.configurations[home]
            rival.challengers += 1
            # A change that broke the training says little of the noise of one that works.
            if runs.n > 1 and last.ruling.outcome is not Outcome.REGRESSED:
                rival.learn_from(runs)

    def _rival_on(self, home: Champion) -> Champion:
        return home if self.options.cumulative else self.champion

    def _adopt(self, hypothesis: Hypothesis, runs: Configuration, bad_luck: float, luck: float) -> None:
        self.champion.bad_luck = bad_luck * self.champion.runs.n
        noises = self.champion.noises_for(runs)
        self.champion = Champion(hypothesis.id, runs, self.specs, noises, len(self.values), runs.n, luck * runs.n)
        self.champions[str(hypothesis.id)] = self.champion
        if not self.options.cumulative:
            self._look_again()


def _given(noise: Noise | None) -> LearntNoise:
    if noise is None:
        return LearntNoise()
    # To call a metric exact is no estimate, whatever its degrees of freedom.
    known = noise if noise.standard_deviation else Noise(standard_deviation=0)
    return LearntNoise(Spread(known.standard_deviation, known.degrees_of_freedom))
