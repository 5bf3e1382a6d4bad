"""The report of a leaderboard, or of one system by itself."""

from collections.abc import Sequence

from evalverdict.analyses.leaderboards.leaderboard import Leaderboard
from evalverdict.analyses.mean import MeanResult, TaskMean
from evalverdict.analyses.ranking_summary import mean_summary
from evalverdict.contract.text import counted, digits_to_tell_apart, folded
from evalverdict.decision.wording import is_a_mean
from evalverdict.methods.corrected_t import CorrectedT
from evalverdict.reports.content.charts import Span
from evalverdict.reports.content.judges import judge_section
from evalverdict.reports.content.methods import in_words
from evalverdict.reports.content.rankings import (
    against_baseline,
    baseline_of,
    family_in_words,
    gaps_section,
    ranking_section,
)
from evalverdict.reports.content.report import (
    Grid,
    Report,
    Section,
    axis_of,
    ends,
    figure,
    level_of,
    score_format,
    title_of,
)
from evalverdict.reports.content.scope import scope_section
from evalverdict.reports.content.tasks import average_in_words, systems_by_tasks


def _drawn(
    header: list[str], rows: list[list[str]], means: Sequence[MeanResult | TaskMean], mark: float | None
) -> Grid:
    spans = [Span.of(each.estimate, each.interval) for each in means]
    return Grid(header, rows, 0, spans, axis_of(spans, mark))


def _tasks(mean: MeanResult, mark: float | None) -> list[Section]:
    if not mean.tasks:
        return []
    written = score_format([task.estimate for task in mean.tasks], mark)
    rows = [
        [task.name, written(task.estimate), ends(task.interval, written), f"{task.n_items:,}"] for task in mean.tasks
    ]
    header = ["Task", title_of(mean.average), level_of(mean.interval), "Items"]
    return [Section("Tasks", average_in_words(mean), _drawn(header, rows, mean.tasks, mark))]


def mean_report(mean: MeanResult, metric: str = "score") -> Report:
    name, mark = mean.name or "the system", mean.pass_mark
    written = score_format([mean.estimate], mark)
    error = (
        figure(mean.standard_error, 3) if mark is None or mean.standard_error is None else written(mean.standard_error)
    )
    row = [name, written(mean.estimate), ends(mean.interval, written), error, f"{mean.n_scores:,}"]
    grid = _drawn(["System", title_of(mean.average), level_of(mean.interval), "SE", "Scores"], [row], [mean], mark)
    sections = [
        scope_section(metric),
        Section("Score", "Add another system to get a verdict.", grid),
        *judge_section([mean], [name], mark),
        *_tasks(mean, mark),
        Section("Method", f"{in_words(mean.method)}."),
    ]
    summary = mean_summary(mean, metric)
    return Report(name, "one system", summary, mean.warnings, sections, {"metric": metric}, 1)


def leaderboard_report(board: Leaderboard, metric: str = "score") -> Report:
    top, winner, baseline = board.rows[0], board.winner, baseline_of(board)
    digits = digits_to_tell_apart(top.estimate, board.rows[-1].estimate)
    written = score_format([row.estimate for row in board.rows], board.pass_mark, digits)
    sections = [
        scope_section(metric, board.direction, baseline, simulated=board.simulated),
        ranking_section(
            board, title_of(top.average), [Span.of(row.estimate, row.interval) for row in board.rows], written
        ),
        *against_baseline(board, board.direction.sign),
        *judge_section(board.rows, [row.name or "" for row in board.rows], board.pass_mark),
        *systems_by_tasks(board),
    ]
    if winner.corrected_estimate is not None:
        corrected, interval = written(winner.corrected_estimate), ends(winner.interval, written)
        text = (
            "The top score of many is flattered by luck. Picked on half of the items and scored on the rest, the "
            f"winner gets {corrected}. Allowing for the pick, its interval is {interval}."
        )
        sections.append(Section("The winner's curse", text))
    size = counted(top.n_items, "fold" if board.method == CorrectedT.name else "item")
    method = f"{in_words(board.method)}, on {size}, {family_in_words(board)}."
    by = (
        metric
        if is_a_mean(top.average)
        else top.average + f" of {metric}" * (metric != "score" and folded(metric) != folded(top.average))
    )
    title = f"{counted(len(board.rows), 'system')} by {by}" + ", corrected by people's labels" * bool(top.judge)
    sections += [*gaps_section(board), Section("Method", method)]
    used = {"metric": metric, "direction": board.direction, "baseline_name": baseline}
    return Report(title, "leaderboard", board.summary, board.warnings, sections, used, len(board.rows))
