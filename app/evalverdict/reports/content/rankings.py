"""The parts of a report that a leaderboard and battles share."""

from collections.abc import Callable, Mapping

from evalverdict.analyses.battles.ranking import BattleRanking
from evalverdict.analyses.leaderboards.leaderboard import Leaderboard
from evalverdict.analyses.ranking_summary import correction_in_words
from evalverdict.contract.text import counted
from evalverdict.reports.content.charts import Span
from evalverdict.reports.content.report import Grid, Section, axis_of, ends, figure, gap_format, level_of

Ranking = Leaderboard | BattleRanking


def ranking_section(
    board: Ranking,
    title: str,
    spans: list[Span],
    written: Callable[[float], str],
    further: Mapping[str, list[str]] | None = None,
) -> Section:
    """`title` is that of the figure, and `further` has more columns by their titles."""
    columns = {
        "Rank": [str(row.rank) for row in board.rows],
        "System": [row.name or "" for row in board.rows],
        title: [written(span.estimate) for span in spans],
        level_of(board.rows[0].interval): [ends(row.interval, written) for row in board.rows],
    }
    text = ""
    if board.rows[0].rank_low is not None:
        columns["Rank range"], text = (
            _ranges(board),
            "A system's rank range holds every place that it could truly have.",
        )
    axis = axis_of(spans, _pass_mark(board))
    return Section(
        "Ranking", text, Grid.of_columns(columns | dict(further or {}), name_column=1, spans=spans, axis=axis)
    )


def baseline_of(board: Ranking) -> str | None:
    """The system that each other one was tested against, if there is one."""
    if not any(row.against_baseline for row in board.rows):
        return None
    return next(row.name for row in board.rows if row.against_baseline is None)


def against_baseline(board: Ranking, sign: int = 1) -> list[Section]:
    """`sign` is that of a gain."""
    gaps = {row.name or "": row.against_baseline for row in board.rows if row.against_baseline}
    if not gaps:
        return []
    spans, mark = [Span.of(gap.difference, gap.interval) for gap in gaps.values()], _pass_mark(board)
    written, unit = gap_format([span.reach for span in spans], mark)
    rows = [
        [
            name,
            written(gap.difference),
            ends(gap.interval, written),
            figure(gap.adjusted_p_value, 2),
            ("better" if sign * gap.difference > 0 else "worse") if gap.significant else "inconclusive",
        ]
        for name, gap in gaps.items()
    ]
    level = level_of(next(iter(gaps.values())).interval)
    header = ["System", "Difference" + " in points" * bool(unit), level, "p", "Result"]
    text = (
        "Each difference is the system minus the baseline. Its p-value and result allow for the number of systems, "
        "and its interval does not."
    )
    return [
        Section("Against the baseline", text, Grid(header, rows, 0, spans, axis_of(spans, mark, 0.0), marks_zero=True))
    ]


def gaps_section(board: Ranking) -> list[Section]:
    text = f"The difference is significant in {board.n_significant:,} of {counted(board.n_pairs, 'pair')}."
    found, missed = (
        [abs(pair.difference) for pair in board.pairs if pair.significant is want] for want in (True, False)
    )
    if found:
        written, unit = gap_format([min(found), max(missed, default=0.0)], _pass_mark(board))
        text += f" The smallest gap that is significant is {written(min(found))}{unit}."
        text += f" The largest that is not is {written(max(missed))}{unit}." if missed else ""
    return [Section("Which gaps are real", text)]


def family_in_words(board: Ranking) -> str:
    return correction_in_words(board.correction, board.n_pairs)


def _pass_mark(board: Ranking) -> float | None:
    return board.pass_mark if isinstance(board, Leaderboard) else None


def _ranges(board: Ranking) -> list[str]:
    return [
        str(row.rank_low) if row.rank_low == row.rank_high else f"{row.rank_low} to {row.rank_high}"
        for row in board.rows
    ]
