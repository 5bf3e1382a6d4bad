"""Tables with one run a row, such as MLflow's and Weights & Biases' exports."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from evalverdict.analyses.files import FilesRead
from evalverdict.analyses.verdicts.runs import VerdictRequest, judge
from evalverdict.analyses.verdicts.suites.request import SuiteRequest, SuiteRules
from evalverdict.analyses.verdicts.suites.suite import judge_suite
from evalverdict.contract import notebooks
from evalverdict.contract.endings import Ending, ending_of
from evalverdict.contract.fields import MAX_NAME_LENGTH
from evalverdict.contract.limits import Limits
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import parse
from evalverdict.contract.results import Caveat
from evalverdict.contract.text import listing, quoted
from evalverdict.decision.criteria import Direction, MetricRules, RunRules
from evalverdict.decision.metric_names import asking_direction, direction_by_name, readings_of
from evalverdict.decision.verdict import Verdict
from evalverdict.designs.scores import Missing
from evalverdict.readers.battles.misplaced import pointing_to_battles
from evalverdict.readers.calls import takes_paths
from evalverdict.readers.formats.reading import read_tables
from evalverdict.readers.options import RunFileOptions
from evalverdict.readers.reading import Reading
from evalverdict.readers.run_gaps import without_gaps
from evalverdict.readers.run_tables import RunTable, run_tables
from evalverdict.readers.scope import files_read
from evalverdict.readers.source import Source, ambiguous, unreadable
from evalverdict.readers.tables import loops, names, roles, run_rows
from evalverdict.readers.tables.placeholders import check_no_placeholder
from evalverdict.readers.tables.rows import selected
from evalverdict.readers.tables.table import Table


class JudgedRuns(NamedTuple):
    verdict: Verdict
    request: VerdictRequest
    names: tuple[str, str]

    def __repr__(self) -> str:
        return f"JudgedRuns(verdict={self.verdict!r}, ...)"

    def _repr_html_(self) -> str | None:
        return notebooks.html_of(self.verdict, self.request) if notebooks.html_of else None


@takes_paths
def judge_files(sources: Sequence[Source], options: RunFileOptions, limits: Limits) -> JudgedRuns:
    """Reads tables with one run a row. Returns the verdict, the request that was made, and the two systems' names."""
    return read_and_judge(sources, options, limits)[0]


def read_and_judge(sources: Sequence[Source], options: RunFileOptions, limits: Limits) -> tuple[JudgedRuns, FilesRead]:
    reading = Reading(limits, options)
    with pointing_to_battles(read_tables(sources, reading), reading) as read:
        return _judged(
            run_tables(run_rows.without_parents(selected(read, options)), options, reading), options, reading
        )


def _judged(tables: list[RunTable], options: RunFileOptions, reading: Reading) -> tuple[JudgedRuns, FilesRead]:
    limits = reading.limits
    from_loop = all(each.table.loop for each in tables)
    systems = list(dict.fromkeys(name for each in tables for name in each.systems.unique(maintain_order=True)))
    sides = _sides(tables[0].table, systems, options, in_order=from_loop and len(tables) == 1)
    metric = options.metric or _only_metric(tables)
    direction, of_direction = _direction(tables, metric, options)
    # A loop's runs have no seeds to pair them.
    unseeded = from_loop and not any(each.seed for each in tables) and "paired" not in options.model_fields_set
    paired = options.paired and not unseeded
    metrics = [metric, *(guardrail.name for guardrail in options.guardrails)]
    runs = {}
    for side, name in sides.items():
        holding = [each for each in tables if name in each.systems]
        limits.hold("max_scores", sum(int((each.systems == name).sum()) for each in holding), "runs of one system")
        runs[side] = [run for each in holding for run in each.runs(name, metrics, paired=paired)]
        _check_one_task(holding[0], list(sides.values()), name, runs[side])
    for name in metrics:
        values = np.array(
            [
                run["metrics"][name]
                for side in runs.values()
                for run in side
                if ending_of(run["terminal"]) is Ending.GOOD
            ],
            float,
        )
        check_no_placeholder(tables[0].table.file, name, values, options, most=1)
    settled = dict(options) | {"name": metric, "direction": direction, "paired": paired}
    spec = {option: settled[option] for option in ("name", *MetricRules.model_fields)}
    rules = {option: settled[option] for option in RunRules.model_fields}
    rules |= {option: settled[option] for option in SuiteRules.model_fields if options.task_column}
    rules |= {f"{side}_name": name[:MAX_NAME_LENGTH] for side, name in sides.items()}
    request = parse(SuiteRequest if options.task_column else VerdictRequest, rules | runs | {"metric_spec": spec})
    limits.admit(request.workload())
    endings = run_rows.unknown_endings(run.terminal for run in request.baseline + request.candidate)
    request, dropped = without_gaps(request) if options.missing is Missing.DROP else (request, [])
    verdict = _verdict(request)
    for each in tables:
        reading.warnings += each.table.warnings
        if each.by_commit:
            reading.warnings += loops.uncommitted_caveats(each.table, each.systems, sides.values())
    verdict.warnings[:0] = reading.warnings + of_direction + dropped
    verdict.warnings += endings
    scope = files_read(
        (each.table for each in tables if each.systems.is_in(list(sides.values())).any()),
        systems,
        options,
        metrics=(name for each in tables for name in each.metric_names()),
        tasks=(task.name for task in verdict.tasks or ()),
    )
    return JudgedRuns(verdict, request, (sides.get("baseline", "target"), sides["candidate"])), scope


def _verdict(request: VerdictRequest) -> Verdict:
    try:
        return judge_suite(request) if isinstance(request, SuiteRequest) else judge(request)
    except Refusal as refusal:
        if refusal.code != "pairing_error" or not request.paired:
            raise
        hint = "To use only the seeds that both sides have, set `missing` to drop."
        raise refusal.with_hint(hint).offering("paired", ["false"]) from None


def _only_metric(tables: list[RunTable]) -> str:
    if not (candidates := [name for each in tables for name in each.metric_names()]):
        raise roles.without_scores(tables[0].table, tables[0].taken)
    return roles.the_metric(tables[0].table.file, candidates)


def _direction(tables: list[RunTable], metric: str, options: RunFileOptions) -> tuple[Direction, list[Caveat]]:
    columns = ((each.table, column) for each in tables for column in names.matching(metric, each.table.meanings))
    stated = {own: table for table, column in columns if (own := table.meaning(column).direction)}
    direction, warnings = roles.direction_of(metric, stated, options.direction)
    if direction is None and len(readings_of(metric)) != 1:
        raise asking_direction([metric])
    return direction or direction_by_name([metric]), warnings


def _sides(table: Table, systems: list[str], options: RunFileOptions, *, in_order: bool) -> dict[str, str]:
    """Each side's system. With targets there may be no baseline. `in_order` is whether the oldest stands first."""
    file, sides, others, named = table.file, {}, systems, options.baseline_name
    if named is None and options.needs_baseline(metric=options):
        if not in_order:
            raise _without_baseline(table, systems)
        rivals = [name for name in systems if not names.matching(options.candidate_name or "", [name])] or systems
        if len(systems) > 2:
            raise ambiguous(file, "Several changes could be the baseline", "baseline_name", rivals)
        named = rivals[0]
    if named is not None:
        baseline = sides["baseline"] = roles.named_system(file, named, systems, "baseline_name")
        if not (others := [name for name in systems if name != baseline]):
            raise unreadable(
                file, f"It holds only {quoted(baseline)}. Add the candidate's runs, or set `system_column`"
            )
    if options.candidate_name is None and len(others) > 1:
        raise ambiguous(file, "Several systems could be the candidate", "candidate_name", others)
    return sides | {
        "candidate": roles.named_system(file, options.candidate_name or others[0], others, "candidate_name")
    }


def _without_baseline(table: Table, systems: list[str]) -> Refusal:
    refusal = Refusal.at("/baseline_name", "Name the system to beat, or give every metric a `target`")
    if len(systems) > 1:
        return refusal.with_hint(f"The systems are {listing(systems, most=30)}.").offering("baseline_name", systems)
    hint = f"Only {quoted(systems[0])} was found, so add the other system's runs, or set `system_column`."
    return refusal.with_hint(hint).offering("system_column", roles.offered(table))


def _check_one_task(table: RunTable, sides: Sequence[str], name: str, runs: list[dict[str, Any]]) -> None:
    seeds = Counter((run["task"], run["seed"]) for run in runs if run["seed"] is not None)
    as_suite = "To judge several tasks as a suite, set `task_column`. Otherwise pick one"
    if repeated := [key for key, count in seeds.items() if count > 1]:
        task, seed = repeated[0]
        cause = f"{quoted(name)} has {seeds[task, seed]} runs with seed {quoted(seed)}"
        cause += f". {as_suite}, or remove the reruns" if task is None else f" on {quoted(task)}. Remove the reruns"
        raise ambiguous(table.table.file, cause, "where", table.splits(sides))
    # Seeded runs may differ in their data set, if that is what was changed.
    if not table.task and table.tasks(sides, shared=bool(seeds)) > 1:
        raise ambiguous(table.table.file, f"It holds runs of several tasks. {as_suite}", "where", table.splits(sides))
