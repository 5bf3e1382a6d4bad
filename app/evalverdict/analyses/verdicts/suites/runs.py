"""A suite's runs, arranged by their tasks and seeds."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from evalverdict.analyses.verdicts.pairing import keys_of, paired_by
from evalverdict.analyses.verdicts.records import values_of
from evalverdict.analyses.verdicts.suites.request import Reference, SuiteRequest, SuiteRun
from evalverdict.contract.fields import MAX_MAGNITUDE
from evalverdict.contract.refusal import Refusal, pointer_to
from evalverdict.contract.scale import Scale, logs
from evalverdict.contract.text import listing, quoted
from evalverdict.decision.criteria import MetricSpec
from evalverdict.designs.ids import Vocabulary
from evalverdict.stats.averaging import Averaging
from evalverdict.stats.clusters import Clusters
from evalverdict.stats.numerics import Floats, Ints


class SuiteSide:
    """One side's runs, in the order of their tasks, and then of their seeds if they are paired."""

    def __init__(self, name: str, runs: Sequence[SuiteRun], task_of: Ints, seed_of: Ints | None) -> None:
        self.name, self._runs = name, runs
        self._order = np.argsort(task_of, kind="stable") if seed_of is None else np.lexsort((seed_of, task_of))
        self.tasks = Clusters(task_of[self._order])

    @cached_property
    def averaging(self) -> Averaging:
        return Averaging(len(self._order), strata=self.tasks)

    def values(self, spec: MetricSpec, references: list[Reference] | None) -> tuple[Floats, Floats]:
        """The values in the metric's own unit or on the references' scale, and then on the scale to test."""
        own = np.array(values_of(self.name, self._runs, spec))[self._order]
        if references:
            low, high = np.array([(each.low, each.high) for each in references])[self.tasks.of_item].T
            if (np.abs(own - low) > MAX_MAGNITUDE * np.abs(high - low)).any():
                raise Refusal.at("/references", "Make a score larger than 1e100; set `low` and `high` further apart")
            own = (own - low) / (high - low)
            if spec.scale is Scale.LOG and own.min() <= 0:
                raise Refusal.at("/references", "Make a score 0 or less, which has no log; use `scale: linear`")
        if spec.scale is Scale.LINEAR:
            return own, own
        return own, logs(own, lambda index: pointer_to(self.name, int(self._order[index]), "metrics", spec.name))


class SuiteRuns:
    """Both sides, or the candidate alone against a target. Each has every task, and if paired every seed on each."""

    def __init__(self, request: SuiteRequest, *, with_baseline: bool) -> None:
        given = {"baseline": request.baseline} if with_baseline else {}
        given["candidate"] = request.candidate
        tasks, seeds = Vocabulary(), Vocabulary()
        task_of = {side: tasks.encode(_tasks_of(side, runs)) for side, runs in given.items()}
        self.names = tasks.ids()
        for side, codes in task_of.items():
            if len(lacking := np.setdiff1d(np.arange(len(tasks)), codes)):
                names = listing((self.names[code] for code in lacking), len(lacking))
                raise Refusal.at(f"/{side}", f"Has no run on {names}; run both sides on every task", "pairing_error")
        seed_of = {side: seeds.encode(keys_of(side, runs)) for side, runs in given.items() if request.paired}
        for side, codes in seed_of.items():
            _check_grid(side, task_of[side] * len(seeds) + codes, tasks, seeds, paired_by(given[side]))
        self.sides = [SuiteSide(side, runs, task_of[side], seed_of.get(side)) for side, runs in given.items()]

    def references(self, request: SuiteRequest) -> list[Reference] | None:
        if request.references is None:
            return None
        if lacking := [name for name in self.names if name not in request.references]:
            raise Refusal.at("/references", f"Has none for {listing(lacking)}; give `low` and `high` for every task")
        return [request.references[name] for name in self.names]


def _tasks_of(side: str, runs: Sequence[SuiteRun]) -> list[str]:
    tasks = [run.task for run in runs]
    if None in tasks:
        raise Refusal.at(f"/{side}/{tasks.index(None)}/task", "Every run of a suite needs its task; give it one")
    return list(map(str, tasks))


def _check_grid(side: str, cells: Ints, tasks: Vocabulary, seeds: Vocabulary, noun: str) -> None:
    met, counts = np.unique(cells, return_counts=True)
    if counts.max() > 1:
        fault, cell = "more than one run", int(met[counts.argmax()])
    elif len(met) < len(tasks) * len(seeds):
        fault, cell = "no run", int(np.count_nonzero(met == np.arange(len(met))))
    else:
        return
    where = f"{noun} {quoted(seeds.id_of(cell % len(seeds)))} on {quoted(tasks.id_of(cell // len(seeds)))}"
    raise Refusal.at(
        f"/{side}",
        f"Has {fault} for {where}. Run every {noun} once on every task, or set `paired: false`",
        "pairing_error",
    )
