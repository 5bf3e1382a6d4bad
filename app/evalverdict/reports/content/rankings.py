"""The parts of a report that a leaderboard and battles share."""

from collections.abc import Callable, Mapping

from evalverdict.analyses.battles.ranking import BattleRanking
from evalverdict.analyses.leaderboards import Leaderboard
from evalverdict.contract.text import counted, number, short
from evalverdict.reports.content.charts import Axis, Span
from evalverdict.reports.content.report import Grid, Section, ends, figure, level_of

Ranking = Leaderboard | BattleRanking
_CORRECTIONS = {
    "holm": "Holm's correction",
    "bonferroni": "Bonferroni's correction",
    "benjamini_hochberg": "the Benjamini-Hochberg correction",
    "none": "no correction",
}


def ranking_section(
    board: Ranking,
    title: str,
    spans: list[Span],
    written: Callable[[float], str],
    further: Mapping[str, list[str]] | None = None,
) -> Section:
    """`title` is that of the figure, and `further` has more columns by their titles."""
    ranged = board.rows[0].rank_low is not None
    columns = {
        "Rank": [str(row.rank) for row in board.rows],
        "System": [row.name or "" for row in board.rows],
        title: [written(span.estimate) for span in spans],
        level_of(board.rows[0].interval): [ends(row.interval, written) for row in board.rows],
        "Rank range" if ranged else "Against baseline": _ranges(board) if ranged else _against_baseline(board),
        **(further or {}),
    }
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return Section("Ranking", grid=Grid(list(columns), rows, 1, spans, Axis(end for span in spans for end in span)))


def gaps_section(board: Ranking) -> list[Section]:
    if not (gaps := [abs(pair.difference) for pair in board.pairs if pair.significant]):
        return []
    missed = [abs(pair.difference) for pair in board.pairs if not pair.significant]
    text = f"The smallest gap that is significant is {number(min(gaps))}"
    text += f"; the largest that is not is {number(max(missed))}." if missed else "."
    return [Section("Smallest detectable difference", text)]


def family_in_words(board: Ranking) -> str:
    return f"with {_CORRECTIONS[board.correction]} over {counted(board.n_pairs, 'pair')}"


def ranking_lead(board: Ranking, score: str) -> str:
    top, tied = board.rows[0], sum(row.rank == 1 for row in board.rows) > 1
    lead = f"{short(top.name)} {'shares the lead' if tied else 'leads'} with {score}"
    if top.rank_high == 1:
        lead += ", significantly ahead of every other system"
    elif top.rank_high is not None:
        lead += f", but is not significantly ahead of {counted(top.rank_high - 1, 'other system')}"
    return f"{lead}. Significant: {board.n_significant:,} of {counted(board.n_pairs, 'pair')}."


def _ranges(board: Ranking) -> list[str]:
    return [
        str(row.rank_low) if row.rank_low == row.rank_high else f"{row.rank_low} to {row.rank_high}"
        for row in board.rows
    ]


def _against_baseline(board: Ranking) -> list[str]:
    words = {pair.baseline_name: "baseline" for pair in board.pairs[:1]}
    sign = board.direction.sign if isinstance(board, Leaderboard) else 1
    for pair in board.pairs:
        side = "better" if sign * pair.difference > 0 else "worse"
        words[pair.candidate_name] = f"{side if pair.significant else 'noise'} (p {figure(pair.adjusted_p_value, 2)})"
    return [words.get(row.name or "", "n/a") for row in board.rows]
