"""Tables with one run a row, such as MLflow's and Weights & Biases' exports."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl

from evalverdict.analyses.verdicts.runs import VerdictRequest, judge
from evalverdict.contract.limits import Limits
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import parse
from evalverdict.contract.text import quoted, short
from evalverdict.decision.criteria import MetricRules, RunRules
from evalverdict.decision.verdict import Verdict
from evalverdict.readers.formats.reading import read_tables
from evalverdict.readers.options import RunFileOptions
from evalverdict.readers.source import Reading, Source, ambiguous, path_of, unreadable
from evalverdict.readers.tables import names, roles, run_rows
from evalverdict.readers.tables.cells import mostly_numbers
from evalverdict.readers.tables.numeric import numbers
from evalverdict.readers.tables.table import LINE, Table


class JudgedRuns(NamedTuple):
    verdict: Verdict
    request: VerdictRequest
    names: tuple[str, str]


class _RunTable:
    def __init__(self, table: Table, options: RunFileOptions, name: str | None) -> None:
        """`name` is that of the table's one system, if it has no column of them."""
        if table.log:
            raise unreadable(
                table.file, "It holds scores by item, not runs. Use /v1/files/scores or `evalverdict compare`"
            )
        self.options = options
        self.seed = roles.role_column(table, options, "seed_column", names.SEED)
        self.terminal = roles.role_column(table, options, "terminal_column", names.TERMINAL)
        system = roles.role_column(table, options, "system_column", names.SYSTEM)
        labelled = bool(system or self.seed or self.terminal or options.where)
        self.table = roles.with_gaps(roles.without_summaries(table, system, self.seed), labelled=labelled)
        self.metrics = roles.score_columns(self.table, {self.seed, self.terminal, system, *run_rows.id_columns(table)})
        if system is not None:
            self.systems = roles.system_names(self.table, system)
        elif name is not None:
            self.systems = pl.repeat(name, self.table.frame.height, eager=True)
        else:
            raise ambiguous(table.file, "No column has a system's usual name", "system_column", roles.offered(table))

    def runs(self, system: str, metrics: list[str]) -> list[dict[str, Any]]:
        rows = self.systems == system
        table = self.table.keeping(rows)
        if self.seed is None and self.options.paired and self.options.needs_baseline(metric=self.options):
            detail = f"{short(table.file, 200)}: It has no seed column. Set `seed_column`, or `paired` to false."
            raise Refusal("pairing_error", detail, [("/paired", detail)], "paired", ["false"])
        blank = [None] * table.frame.height
        # A column with a gap is written as floats: 3.0 is the seed 3.
        seeds = table.frame[self.seed].str.replace(r"^(-?\d+)[.,]0+$", "$1") if self.seed else blank
        terminals = run_rows.endings(table, self.terminal, self.options.good_endings)
        choices = [names.unprefixed(column) for column in self.metrics]
        columns = {name: roles.named_column(table, name, "metric", choices) for name in metrics}
        values = {name: self._values(column, rows) for name, column in columns.items()}
        return [
            {
                "seed": seed,
                "terminal": terminal,
                "metrics": {name: column[index] for name, column in values.items()},
            }
            for index, (seed, terminal) in enumerate(zip(seeds, terminals, strict=True))
        ]

    def _values(self, column: str, rows: pl.Series) -> list[float | None]:
        values = numbers(self.table, column, self.options.decimal)[rows.to_numpy()].tolist()
        return [None if math.isnan(value) else value for value in values]

    def splits(self, sides: Sequence[str]) -> list[str]:
        """Conditions that might leave one task."""
        frame = self.table.frame.filter(self.systems.is_in(sides)).drop(LINE)
        keys = [self.systems.filter(self.systems.is_in(sides)).rename(LINE), *([frame[self.seed]] if self.seed else [])]
        splitting = [
            column
            for column in frame
            if column.name != self.seed and 1 < column.n_unique() <= frame.height // 2
            if names.plain(column.name) in names.TASK
            or (self.seed and not pl.DataFrame([*keys, column]).is_duplicated().any())
        ]
        splitting.sort(key=lambda column: (names.plain(column.name) not in names.TASK, mostly_numbers(column)))
        return [
            f"{column.name}={value}"
            for column in splitting
            for value in column.drop_nulls().unique(maintain_order=True).head(200)
        ]

    def tasks(self, sides: Sequence[str]) -> int:
        frame = self.table.frame.filter(self.systems.is_in(sides))
        return max(
            (
                column.n_unique()
                for column in frame
                if names.plain(column.name) in names.TASK and column.name != self.systems.name
            ),
            default=1,
        )


def judge_files(sources: Sequence[Source], options: RunFileOptions, limits: Limits) -> JudgedRuns:
    """Reads tables with one run a row. Returns the verdict, the request that was made, and the two systems' names."""
    read = roles.selected(read_tables(sources, Reading(limits, options.named_columns(), keeps_text=True)), options)
    read = run_rows.without_parents(read)
    stems = [path_of(table.file).stem for table in read]
    own_names = stems if len(set(stems)) == len(stems) else [table.file for table in read]
    one_system_a_file = len(read) > 1 or options.baseline_name is None
    tables = [
        _RunTable(table, options, name if one_system_a_file else None)
        for table, name in zip(read, own_names, strict=True)
    ]
    file = read[0].file
    sides = _sides(
        file, list(dict.fromkeys(name for each in tables for name in each.systems.unique(maintain_order=True))), options
    )
    metric = options.metric or roles.the_metric(
        file, [names.unprefixed(name) for each in tables for name in each.metrics]
    )
    metrics = [metric, *(guardrail.name for guardrail in options.guardrails)]
    runs = {}
    for side, name in sides.items():
        holding = [each for each in tables if name in each.systems]
        limits.hold("max_scores", sum(int((each.systems == name).sum()) for each in holding), "runs of one system")
        runs[side] = [run for each in holding for run in each.runs(name, metrics)]
        _check_one_task(holding[0], list(sides.values()), name, runs[side])
    spec = {option: getattr(options, option) for option in MetricRules.model_fields} | {"name": metric}
    request = parse(
        VerdictRequest,
        {option: getattr(options, option) for option in RunRules.model_fields} | runs | {"metric_spec": spec},
    )
    limits.admit(request.workload())
    verdict = judge(request)
    verdict.warnings[:0] = [warning for each in tables for warning in each.table.warnings]
    verdict.warnings += run_rows.unknown_endings(run.terminal for run in request.baseline + request.candidate)
    return JudgedRuns(verdict, request, (sides.get("baseline", "target"), sides["candidate"]))


def _sides(file: str, systems: list[str], options: RunFileOptions) -> dict[str, str]:
    """Each side's system. With targets there may be no baseline."""
    sides, others = {}, systems
    if options.baseline_name is not None:
        baseline = sides["baseline"] = roles.named_system(file, options.baseline_name, systems, "baseline_name")
        if not (others := [name for name in systems if name != baseline]):
            raise unreadable(
                file, f"It holds only {quoted(baseline)}. Add the candidate's runs, or set `system_column`"
            )
    if options.candidate_name is None and len(others) > 1:
        raise ambiguous(file, "Several systems could be the candidate", "candidate_name", others)
    return sides | {
        "candidate": roles.named_system(file, options.candidate_name or others[0], others, "candidate_name")
    }


def _check_one_task(table: _RunTable, sides: Sequence[str], name: str, runs: list[dict[str, Any]]) -> None:
    seeds = Counter(run["seed"] for run in runs if run["seed"] is not None)
    if repeated := [seed for seed, count in seeds.items() if count > 1]:
        cause = f"{quoted(name)} has {seeds[repeated[0]]} runs with seed {quoted(repeated[0])}"
        raise ambiguous(table.table.file, f"{cause}. Pick one task, or remove the reruns", "where", table.splits(sides))
    if not seeds and table.tasks(sides) > 1:
        raise ambiguous(table.table.file, "It holds runs of several tasks", "where", table.splits(sides))
