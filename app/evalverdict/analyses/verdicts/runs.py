"""The evaluator: a verdict from training or evaluation runs, paired by seed."""

import math
from collections import Counter
from typing import Annotated, Any

from pydantic import ConfigDict, Field

from evalverdict.contract import caveats
from evalverdict.contract.fields import MAX_MAGNITUDE, Id, as_id
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal, pointer_to
from evalverdict.contract.requests import Request
from evalverdict.contract.scale import Scale, logs
from evalverdict.contract.text import listing, quoted, short
from evalverdict.decision.criteria import LoopRules, MetricSpec
from evalverdict.decision.evidence import Case, Failure, Measurement, Side
from evalverdict.decision.ruling import rule_on
from evalverdict.decision.verdict import Verdict
from evalverdict.stats.moments import moments
from evalverdict.stats.sequential import MixtureT
from evalverdict.stats.ttest import paired_t, welch_t


class Run(Request):
    """One run. A runner's whole record may be posted as it is: other fields are ignored."""

    model_config = ConfigDict(extra="ignore")

    terminal: Annotated[str, Field(strict=True)] = "ok"
    """How the run ended. Anything but `ok` is a failure."""
    seed: Id | None = None
    """What pairs it with the other side's run. If not given, `metrics.seed`."""
    metrics: dict[str, Any] | None = None
    """Values by name, of any JSON type. The judged metric is a number; null, NaN or Infinity there is a failure."""

    def given_seed(self) -> str | int | None:
        if self.seed is not None or not self.metrics:
            return self.seed
        seed = self.metrics.get("seed")
        return seed if type(seed) is int else as_id(seed)


Runs = Annotated[list[Run], Field(min_length=1, fail_fast=True)]


class VerdictRequest(LoopRules):
    """Runs with and without a change."""

    metric_spec: MetricSpec
    """The metric to judge by."""
    baseline: Runs
    """Runs without the change."""
    candidate: Runs
    """Runs with it."""

    def workload(self) -> Workload:
        runs = max(len(self.baseline), len(self.candidate))
        seconds = (1.5e-4 + 3e-6 * runs) * (1 + len(self.guardrails))
        return Workload(seconds, "use fewer guardrails, or a shorter `hypothesis_id`", self.echo_bytes(), runs)


def _failure(request: VerdictRequest, name: str) -> Failure | None:
    for side, runs in (("candidate", request.candidate), ("baseline", request.baseline)):
        failed = [(index, how) for index, run in enumerate(runs) if (how := _how_it_failed(run, name))]
        if failed:
            index, how = failed[0]
            seed = runs[index].given_seed()
            which = f"at index {index}" if seed is None else f"with seed {short(seed)}"
            return Failure(
                f"{side}_failed", f"the {side} run {which} {how} ({len(failed)} of {len(runs)} {side} runs failed)"
            )
    return None


def _how_it_failed(run: Run, name: str) -> str | None:
    if run.terminal != "ok":
        return f"ended with {quoted(run.terminal)}"
    value = run.metrics.get(name, 0) if run.metrics else 0
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return f"reported {short(name)} as {'null' if value is None else value}"
    return None


def _values(side: str, runs: list[Run], spec: MetricSpec) -> list[float]:
    values = []
    for run in runs:
        value = run.metrics.get(spec.name) if run.metrics else None
        if value is None:
            fault = f"This run is `ok` but lacks the metric; it has {listing(run.metrics or ()) or 'none'}"
        elif not isinstance(value, int | float) or abs(value) > MAX_MAGNITUDE:
            fault = "The metric should be a number of at most 1e100 in size, or null if the run has none"
        else:
            values.append(float(value))
            continue
        raise Refusal.at(pointer_to(side, len(values), "metrics", spec.name), fault)
    return values


def _seeds(side: str, runs: list[Run]) -> dict[str, int]:
    """Each seed's position."""
    seeds = [run.given_seed() for run in runs]
    if None in seeds:
        message = "Has no seed (a string or an integer) to pair it by; give one, or set `paired: false`"
        raise Refusal.at(f"/{side}/{seeds.index(None)}/seed", message, "pairing_error")
    positions = {str(seed): index for index, seed in enumerate(seeds)}
    if len(positions) < len(runs):
        repeated = listing(seed for seed, count in Counter(map(str, seeds)).items() if count > 1)
        raise Refusal.at(f"/{side}", f"Has more than one run for seed {repeated}; keep one of each", "pairing_error")
    return positions


def partners(request: VerdictRequest) -> list[int]:
    """For each baseline run, the position of the candidate run with its seed."""
    baseline, candidate = _seeds("baseline", request.baseline), _seeds("candidate", request.candidate)
    if baseline.keys() != candidate.keys():
        errors = [
            (f"/{side}", f"only the {side} has seed {unmatched}")
            for side, own, other in (("baseline", baseline, candidate), ("candidate", candidate, baseline))
            if (unmatched := listing(seed for seed in own if seed not in other))
        ]
        detail = f"The seeds differ: {'; '.join(message for _, message in errors)}."
        raise Refusal("pairing_error", f"{detail} Run both sides on the same seeds, or set `paired: false`.", errors)
    return [candidate[seed] for seed in baseline]


def run_values(request: VerdictRequest, spec: MetricSpec) -> tuple[list[float], list[float]]:
    """Both sides' values; when paired, in the order of the baseline's seeds."""
    baseline, candidate = _values("baseline", request.baseline, spec), _values("candidate", request.candidate, spec)
    return baseline, [candidate[index] for index in partners(request)] if request.paired else candidate


def _side(side: str, runs: list[Run], spec: MetricSpec) -> tuple[list[float], Side]:
    """The values on the scale to test, and their summary."""
    values = _values(side, runs, spec)
    own = tested = moments(values)
    if spec.scale is Scale.LOG:
        values = logs(values, lambda index: pointer_to(side, index, "metrics", spec.name)).tolist()
        tested = moments(values)
    return values, Side(own, tested, tested.standard_error)


def _sides(request: VerdictRequest, spec: MetricSpec) -> list[tuple[list[float], Side]]:
    return [_side("baseline", request.baseline, spec), _side("candidate", request.candidate, spec)]


def _measure(
    request: VerdictRequest, spec: MetricSpec, sides: list[tuple[list[float], Side]], order: list[int] | None
) -> Measurement:
    """`order` pairs the candidate's runs with the baseline's."""
    (baseline, before), (candidate, after) = sides
    magnitude = spec.scale.magnitude(before.tested, after.tested)
    if order is not None:
        test, method = paired_t(baseline, [candidate[index] for index in order], magnitude), "paired_t"
    else:
        test, method = welch_t(baseline, candidate, magnitude), "welch_t"
    if request.sequential:
        test, method = MixtureT(test), "sequential_t"
    return Measurement(
        test,
        method,
        before,
        after,
        magnitude,
        min(len(baseline), len(candidate)),
        "paired seed" if request.paired else "unpaired run",
        caveats.of_test(test, "2 runs a side, and better 5"),
    )


def measure_runs(request: VerdictRequest) -> Case:
    spec = request.metric_spec
    if failure := _failure(request, spec.name):
        return Case(request, spec, failure, [failure] * len(request.guardrails))
    sides = _sides(request, spec)
    order = partners(request) if request.paired else None
    evidence = _measure(request, spec, sides, order)
    guardrails = [
        _failure(request, each.name) or _measure(request, each, _sides(request, each), order)
        for each in request.guardrails
    ]
    return Case(request, spec, evidence, guardrails)


def judge(request: VerdictRequest) -> Verdict:
    """A verdict on a change from runs with and without it. A run that failed gives `failed`, not an error."""
    return rule_on(measure_runs(request))
