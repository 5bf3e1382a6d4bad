"""The report of a leaderboard, or of one system by itself."""

from collections.abc import Sequence

from evalverdict.analyses.leaderboards import Leaderboard
from evalverdict.contract.text import counted, digits_to_tell_apart, short
from evalverdict.reports.content.charts import Axis, Span
from evalverdict.reports.content.judges import judge_section
from evalverdict.reports.content.methods import in_words
from evalverdict.reports.content.rankings import family_in_words, gaps_section, ranking_lead, ranking_section
from evalverdict.reports.content.report import Grid, Report, Section, column_format, ends, figure, level_of
from evalverdict.reports.content.tasks import average_in_words, systems_by_tasks
from evalverdict.scores.mean import MeanResult, TaskMean


def _drawn(header: list[str], rows: list[list[str]], means: Sequence[MeanResult | TaskMean], name_column: int) -> Grid:
    spans = [Span.of(each.estimate, each.interval) for each in means]
    return Grid(header, rows, name_column, spans, Axis(value for span in spans for value in span))


def _tasks(mean: MeanResult) -> list[Section]:
    if not mean.tasks:
        return []
    written = column_format([task.estimate for task in mean.tasks], 4)
    rows = [
        [task.name, written(task.estimate), ends(task.interval, written), f"{task.n_items:,}"] for task in mean.tasks
    ]
    return [
        Section(
            "Tasks",
            average_in_words(mean),
            _drawn(["Task", "Mean", level_of(mean.interval), "Items"], rows, mean.tasks, 0),
        )
    ]


def mean_report(mean: MeanResult, metric: str) -> Report:
    name = mean.name or "the system"
    written = column_format([mean.estimate], 4)
    row = [
        name,
        written(mean.estimate),
        ends(mean.interval, written),
        figure(mean.standard_error, 3),
        f"{mean.n_scores:,}",
    ]
    lead = f"{short(metric)} is {row[1]} ({level_of(mean.interval)} {row[2]}) on {counted(mean.n_items, 'item')}."
    lead += " That is the judge's score, corrected by people's labels." if mean.judge else ""
    grid = _drawn(["System", "Mean", level_of(mean.interval), "SE", "Scores"], [row], [mean], 0)
    sections = [Section("Score", grid=grid), *judge_section([mean], [name]), *_tasks(mean)]
    sections.append(Section("Method", f"{in_words(mean.method)}."))
    return Report(name, "one system", f"{lead} Add another system to get a verdict.", mean.warnings, sections)


def leaderboard_report(board: Leaderboard, metric: str = "score") -> Report:
    top, winner = board.rows[0], board.winner
    digits = digits_to_tell_apart(top.estimate, board.rows[-1].estimate)
    written = column_format([row.estimate for row in board.rows], digits)
    sections = [
        ranking_section(board, "Mean", [Span.of(row.estimate, row.interval) for row in board.rows], written),
        *judge_section(board.rows, [row.name or "" for row in board.rows]),
        *systems_by_tasks(board),
    ]
    if winner.corrected_estimate is not None:
        corrected, interval = written(winner.corrected_estimate), ends(winner.interval, written)
        text = (
            "The top score of many is flattered by luck. Picked on half of the items and scored on the rest, the "
            f"winner gets {corrected}. Allowing for the pick, its interval is {interval}."
        )
        sections.append(Section("The winner's curse", text))
    method = (
        f"{in_words(board.method)}, on {counted(top.n_items, 'item')}, {family_in_words(board)}; "
        f"{board.direction.replace('_', ' ')}."
    )
    title = f"{counted(len(board.rows), 'system')} by {metric}" + (
        ", corrected by people's labels" if top.judge else ""
    )
    sections += [*gaps_section(board), Section("Method", method)]
    return Report(title, "leaderboard", ranking_lead(board, written(top.estimate)), board.warnings, sections)
