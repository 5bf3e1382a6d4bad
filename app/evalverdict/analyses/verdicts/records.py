"""A runner's records: whether a run failed, and its values."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import ConfigDict, Field, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema

from evalverdict.analyses.verdicts.curves import Curve, is_curve, read_curve
from evalverdict.contract.endings import Ending, ending_of
from evalverdict.contract.fields import ID_SCHEMA, MAX_MAGNITUDE, Id, as_id, plain_number
from evalverdict.contract.refusal import Refusal, pointer_to
from evalverdict.contract.requests import Request
from evalverdict.contract.results import caveat
from evalverdict.contract.text import listing, short
from evalverdict.decision.criteria import MetricSpec
from evalverdict.decision.evidence import Failure

# A runner may use these names for something else, so a value that is no id is ignored.
_Place = Annotated[Any, WithJsonSchema(ID_SCHEMA)]
_STILL_RUNNING = caveat("still_running", "A run has not ended. Ask again when it has, or leave it out.")


class Run(Request):
    """One run. A runner's whole record may be posted as it is: other fields are ignored."""

    model_config = ConfigDict(extra="ignore")

    terminal: Annotated[str, Field(strict=True)] = "ok"
    """How the run ended. Anything but a good ending, such as `ok`, `finished` or `done` in any case, is a failure.

    Without it, a `status` or `state` that names a bad ending or an unfinished run takes its place.
    """
    seed: Id | None = None
    """What pairs it with the other side's run. If not given, `metrics.seed`."""
    metrics: dict[str, Any] | None = None
    """Values by name, of any JSON type. The judged metric is a number, or a curve as a list of them.

    Null, NaN or Infinity there is a failure. In a curve, null points are skipped, and only the last can fail the run.
    """
    steps: Annotated[Any, WithJsonSchema({"type": "array", "items": {"type": "number"}})] = None
    """The step of each point of the run's curves. If not given, their positions from 0."""
    fold: _Place = None
    """Its fold of cross-validation, which pairs it in the seed's place. If not given, `metrics.fold`."""
    repeat: _Place = None
    """The repeat of cross-validation that its `fold` belongs to."""

    task: Annotated[Any, SkipJsonSchema()] = None
    """Read only to tell a suite's runs, which belong to another route."""

    @model_validator(mode="before")
    @classmethod
    def _read_status(cls, record: Any) -> Any:
        """An unknown word is let be: these fields are the runner's own, and may mean something else."""
        if isinstance(record, dict) and ("status" in record or "state" in record) and "terminal" not in record:
            for word in (record.get("status"), record.get("state")):
                if isinstance(word, str) and ending_of(word) in {Ending.BAD, Ending.GOING}:
                    return record | {"terminal": word}
        return record

    def given(self, name: str) -> str | int | None:
        """Its seed, fold or repeat, which may also stand among its metrics."""
        value = getattr(self, name)
        if value is None and self.metrics:
            value = self.metrics.get(name)
        return value if value is None or type(value) is int else as_id(value)

    def metric(self, name: str) -> Any:
        return self.metrics.get(name) if self.metrics else None

    def place(self) -> str:
        """Words that tell it from other runs with its seed."""
        return ""


def plain_values(runs: Sequence[Run], name: str) -> list[float] | None:
    """The values, if every run is `ok` and has an ordinary float. Most requests need no closer look than this."""
    values: list[Any] = [run.metrics.get(name) if run.metrics and run.terminal == "ok" else None for run in runs]
    return values if set(map(type, values)) == {float} and math.hypot(*values) < MAX_MAGNITUDE else None


def failure_of(side: str, runs: Sequence[Run], spec: MetricSpec) -> Failure | None:
    failed = [(index, how) for index, run in enumerate(runs) if (how := how_it_failed(run, spec, f"/{side}/{index}"))]
    if not failed:
        return None
    going = sum(ending_of(runs[index].terminal) is Ending.GOING for index, _ in failed)
    index, how = failed[0]
    seed = runs[index].given("seed")
    which = f"at index {index}" if seed is None or runs[index].given("fold") is not None else f"with seed {short(seed)}"
    state = "have not ended" if going == len(failed) else "failed or have not ended" if going else "failed"
    detail = f"the {side} run {which}{runs[index].place()} {how} ({len(failed)} of {len(runs)} {side} runs {state})"
    return Failure(f"{side}_failed", detail, (_STILL_RUNNING,) if going else ())


def how_it_failed(run: Run, spec: MetricSpec, pointer: str) -> str | None:
    if run.terminal != "ok" and (ending := ending_of(run.terminal)) is not Ending.GOOD:
        return f"{'is still going, as' if ending is Ending.GOING else 'ended with'} '{short(run.terminal, 240)}'"
    name = spec.name
    value = plain_number(run.metrics.get(name, 0)) if run.metrics else 0
    if is_curve(value) and (end := read_curve(value, run.steps, spec, pointer).ending):
        return f"has a curve of {short(name)} that ends in {end}"
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return f"reported {short(name)} as {'null' if value is None else value}"
    return None


def curves_of(side: str, runs: Sequence[Run], spec: MetricSpec) -> list[Curve]:
    """The curves of the runs that have one."""
    given = ((index, run, run.metric(spec.name)) for index, run in enumerate(runs))
    return [read_curve(own, run.steps, spec, f"/{side}/{index}") for index, run, own in given if is_curve(own)]


def curve_seconds(runs: Sequence[Run], specs: Sequence[MetricSpec]) -> float:
    """The time to read the runs' curves, each of which is read a few times."""
    given = (run.metrics.get(spec.name) for spec in specs for run in runs if run.metrics)
    return sum(3e-4 + 1e-6 * len(each) for each in given if type(each) is list)


def values_of(side: str, runs: Sequence[Run], spec: MetricSpec) -> list[float]:
    return [value_of(run, spec, side, index) for index, run in enumerate(runs)]


def value_of(run: Run, spec: MetricSpec, side: str, index: int) -> float:
    """The metric of a run that did not fail, which is at this index of the request's list `side`."""
    value = plain_number(run.metric(spec.name))
    if is_curve(value):
        curve = read_curve(value, run.steps, spec, f"/{side}/{index}")
        return curve.reduced(spec, pointer_to(side, index, "metrics", spec.name))
    if value is None:
        fault = f"This run is `ok` but lacks the metric; it has {listing(run.metrics or ()) or 'none'}"
    elif not isinstance(value, int | float) or abs(value) > MAX_MAGNITUDE:
        fault = "The metric should be a number of at most 1e100 in size, a list of them, or null if the run has none"
    elif spec.asks_for_curves:
        fault = "Is one number, and `reduce`, `window` and `at_step` apply to curves; give a list, or leave them out"
    else:
        return float(value)
    raise Refusal.at(pointer_to(side, index, "metrics", spec.name), fault)


def check_one_task(baseline: Sequence[Run], candidate: Sequence[Run]) -> None:
    """A runner's `task` may only name its job, so it takes tasks that recur to make a suite."""
    if all(run.task is None for run in candidate):
        return
    before, after = ([str(run.task) for run in runs if as_id(run.task) is not None] for runs in (baseline, candidate))
    recurring = set(before) & set(after) if baseline else {task for task, count in Counter(after).items() if count > 1}
    if len(recurring) > 1:
        message = f"Has runs on several tasks ({listing(sorted(recurring))}), whose mean could hide the loss of one"
        raise Refusal.at("/candidate", f"{message}; post them to /v1/verdicts/suite, or send one task's")
