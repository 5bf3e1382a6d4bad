"""The report of a leaderboard, or of one system by itself."""

from collections.abc import Sequence

from evalverdict.analyses.leaderboards import Leaderboard, LeaderboardRow
from evalverdict.contract.text import counted, digits_to_tell_apart, number, short
from evalverdict.reports.content.charts import Axis, Span
from evalverdict.reports.content.methods import in_words
from evalverdict.reports.content.report import Grid, Report, Section, column_format, ends, figure, level_of
from evalverdict.reports.content.tasks import average_in_words, systems_by_tasks
from evalverdict.scores.mean import MeanResult, TaskMean

_CORRECTIONS = {
    "holm": "Holm's correction",
    "bonferroni": "Bonferroni's correction",
    "benjamini_hochberg": "the Benjamini-Hochberg correction",
    "none": "no correction",
}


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
    grid = _drawn(["System", "Mean", level_of(mean.interval), "SE", "Scores"], [row], [mean], 0)
    sections = [Section("Score", grid=grid), *_tasks(mean), Section("Method", f"{in_words(mean.method)}.")]
    return Report(name, "one system", f"{lead} Add another system to get a verdict.", mean.warnings, sections)


def leaderboard_report(board: Leaderboard, metric: str = "score") -> Report:
    top, winner, ranged = board.rows[0], board.winner, board.rows[0].rank_low is not None
    digits = digits_to_tell_apart(top.estimate, board.rows[-1].estimate)
    written = column_format([row.estimate for row in board.rows], digits)
    standing = _ranges(board.rows) if ranged else _against_baseline(board)
    rows = [
        [str(row.rank), row.name or "", written(row.estimate), ends(row.interval, written), place]
        for row, place in zip(board.rows, standing, strict=True)
    ]
    header = ["Rank", "System", "Mean", level_of(top.interval), "Rank range" if ranged else "Against baseline"]
    sections = [Section("Ranking", grid=_drawn(header, rows, board.rows, 1)), *systems_by_tasks(board)]
    if winner.corrected_estimate is not None:
        corrected, interval = written(winner.corrected_estimate), ends(winner.interval, written)
        text = (
            "The top score of many is flattered by luck. Picked on half of the items and scored on the rest, the "
            f"winner gets {corrected}. Allowing for the pick, its interval is {interval}."
        )
        sections.append(Section("The winner's curse", text))
    if gaps := [abs(pair.difference) for pair in board.pairs if pair.significant]:
        missed = [abs(pair.difference) for pair in board.pairs if not pair.significant]
        text = f"The smallest gap that is significant is {number(min(gaps))}"
        text += f"; the largest that is not is {number(max(missed))}." if missed else "."
        sections.append(Section("Smallest detectable difference", text))
    method = (
        f"{in_words(board.method)}, on {counted(top.n_items, 'item')}, with {_CORRECTIONS[board.correction]} over "
        f"{counted(board.n_pairs, 'pair')}; {board.direction.replace('_', ' ')}."
    )
    title = f"{counted(len(rows), 'system')} by {metric}"
    sections.append(Section("Method", method))
    return Report(title, "leaderboard", _lead(board, written(top.estimate)), board.warnings, sections)


def _lead(board: Leaderboard, score: str) -> str:
    top, tied = board.rows[0], sum(row.rank == 1 for row in board.rows) > 1
    lead = f"{short(top.name)} {'shares the lead' if tied else 'leads'} with {score}"
    if top.rank_high == 1:
        lead += ", significantly ahead of every other system"
    elif top.rank_high is not None:
        lead += f", but is not significantly ahead of {counted(top.rank_high - 1, 'other system')}"
    return f"{lead}. Significant: {board.n_significant:,} of {counted(board.n_pairs, 'pair')}."


def _ranges(rows: list[LeaderboardRow]) -> list[str]:
    return [
        str(row.rank_low) if row.rank_low == row.rank_high else f"{row.rank_low} to {row.rank_high}" for row in rows
    ]


def _against_baseline(board: Leaderboard) -> list[str]:
    words = {pair.baseline_name: "baseline" for pair in board.pairs[:1]}
    for pair in board.pairs:
        side = "better" if board.direction.sign * pair.difference > 0 else "worse"
        words[pair.candidate_name] = f"{side if pair.significant else 'noise'} (p {figure(pair.adjusted_p_value, 2)})"
    return [words.get(row.name or "", "n/a") for row in board.rows]
