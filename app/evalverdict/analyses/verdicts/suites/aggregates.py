"""The design that one metric's aggregate over the tasks of a suite has."""

import math

import numpy as np

from evalverdict.analyses.verdicts.runs import with_curves_noted
from evalverdict.analyses.verdicts.suites.request import Aggregate, SuiteRequest
from evalverdict.analyses.verdicts.suites.runs import SuiteRuns
from evalverdict.contract.scale import Scale
from evalverdict.contract.text import counted, counted_apart
from evalverdict.decision.criteria import MetricSpec
from evalverdict.decision.evidence import Measurement
from evalverdict.designs.item_set import ItemSet, Tasks
from evalverdict.designs.runs import Runs, Sample
from evalverdict.designs.suites import Aggregated, UnpairedSuite
from evalverdict.methods.choice import measure
from evalverdict.stats.interquartile import shared_cut
from evalverdict.stats.numerics import Floats

Values = tuple[Floats, Floats]
"""One side's values, in the metric's own unit and on the scale to test."""


def measure_aggregate(request: SuiteRequest, spec: MetricSpec, suite: SuiteRuns, values: list[Values]) -> Measurement:
    design = _by_seed(request, spec, suite, values) if request.paired else _of_all_runs(request, spec, suite, values)
    measured = with_curves_noted(measure(design), request, spec)
    measured.average = f"{request.aggregate.replace('_', ' ')} over tasks"
    seeds = [int(side.tasks.sizes.min()) for side in suite.sides]
    runs = (
        counted(seeds[0], "fold" if request.folds else "seed")
        if request.paired
        else counted_apart(seeds[0], seeds[-1], "run")
    )
    uneven = any(side.tasks.sizes.max() > fewest for side, fewest in zip(suite.sides, seeds, strict=True))
    measured.data = f"{counted(len(suite.names), 'task')} with {'at least ' * uneven}{runs}"
    return measured


def _target(spec: MetricSpec) -> list[Values]:
    if spec.target is None:
        return []
    return [(np.array([spec.target]), np.array([math.log(spec.target) if spec.scale is Scale.LOG else spec.target]))]


def _by_seed(request: SuiteRequest, spec: MetricSpec, suite: SuiteRuns, values: list[Values]) -> Runs:
    """One seed may be one model on every task, so its aggregate is one run."""
    count = len(suite.names)
    cut = count // 4 if request.aggregate is Aggregate.INTERQUARTILE_MEAN else 0

    def aggregates(runs: Floats) -> Floats:
        return np.asarray(np.sort(runs.reshape(count, -1), axis=0)[cut : count - cut].mean(axis=0))

    sides = _target(spec) + [(aggregates(own), aggregates(tested)) for own, tested in values]
    return Runs.of(request, spec, *(Sample.of(tested.tolist(), own.tolist()) for own, tested in sides))


def _of_all_runs(request: SuiteRequest, spec: MetricSpec, suite: SuiteRuns, values: list[Values]) -> UnpairedSuite:
    """Every run is independent, so each task's variance is summed as for a macro average."""
    cut = None if request.aggregate is Aggregate.MEAN else shared_cut(len(own) for own, _ in values)
    sides = [(target, ItemSet(1), None) for target in _target(spec)] + [
        (own, ItemSet(len(own[0]), tasks=Tasks(suite.names, side.tasks, np.ones(len(suite.names)))), cut)
        for side, own in zip(suite.sides, values, strict=True)
    ]
    tested = [Aggregated(None, runs, items, scale=spec.scale, cut=part) for (_, runs), items, part in sides]
    own = [Aggregated(None, runs, items, cut=part) for (runs, _), items, part in sides if spec.scale is Scale.LOG]
    looks = request.wants_sequential
    return UnpairedSuite(tested[0], tested[1], own, spec=spec, paired=False, sequential=looks)
