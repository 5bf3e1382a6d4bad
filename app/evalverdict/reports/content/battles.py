"""The report of battles: a leaderboard's, with the verdict on one pair if there is one."""

from evalverdict.analyses.battles.ranking import BattleRanking
from evalverdict.analyses.battles.shares import WinShare
from evalverdict.contract.text import counted, number, p_label, percent, short
from evalverdict.reports.content.charts import Span
from evalverdict.reports.content.methods import in_words
from evalverdict.reports.content.rankings import family_in_words, gaps_section, ranking_lead, ranking_section
from evalverdict.reports.content.report import Grid, Report, Section, ends, level_of


def battles_report(ranking: BattleRanking) -> Report:
    top, rows = ranking.rows[0], ranking.rows
    spans = [Span.of(row.rating, row.interval) for row in rows]
    records = {"Won-tied-lost": [f"{row.wins:,}-{row.ties:,}-{row.losses:,}" for row in rows]}
    sections = [
        *_head_to_head(ranking),
        ranking_section(ranking, "Rating", spans, "{:z.0f}".format, further=records),
        Section("Position", f"The first place has a share of {_share(ranking.first_share)}."),
        *_covariates(ranking),
        *gaps_section(ranking),
    ]
    prompts = "" if ranking.n_clusters is None else f" and {counted(ranking.n_clusters, 'prompt')}"
    method = (
        f"{in_words(ranking.method)}, on {counted(ranking.n_battles, 'battle')}{prompts}, {family_in_words(ranking)}."
    )
    sections.append(Section("Method", method))
    if verdict := ranking.comparison:
        subject = "" if verdict.hypothesis_id is None else f"{short(verdict.hypothesis_id)}: "
        title = f"{subject}{ranking.candidate_name} against {ranking.baseline_name}"
        lead = verdict.rationale.removeprefix(f"{verdict.verdict}: ")
        return Report(title, verdict.verdict, lead, ranking.warnings, sections)
    lead = ranking_lead(ranking, f"a rating of {top.rating:.0f}")
    return Report(f"{counted(len(rows), 'system')} by rating", "leaderboard", lead, ranking.warnings, sections)


def _share(share: WinShare) -> str:
    interval = share.interval and f" ({level_of(share.interval)} {ends(share.interval, percent)})"
    return f"{percent(share.estimate)}{interval or ''}"


def _head_to_head(ranking: BattleRanking) -> list[Section]:
    if ranking.win_rate is None or (verdict := ranking.comparison) is None:
        return []
    text = (
        f"{short(ranking.candidate_name)} has a win rate of {_share(ranking.win_rate)} against "
        f"{short(ranking.baseline_name)}, in {counted(verdict.n or 0, 'direct battle')}. A tie counts half. "
        f"Test: {in_words(verdict.method)}{'' if verdict.p_value is None else f': {p_label(verdict.p_value)}'}."
    )
    return [Section("Win rate", text)]


def _covariates(ranking: BattleRanking) -> list[Section]:
    rows = [[name, number(effect.estimate), ends(effect.interval)] for name, effect in ranking.covariates.items()]
    header = ["Covariate", "Rating points a unit", level_of(ranking.rows[0].interval)]
    return (
        [Section("Covariates", "The ratings are those at equal values of these.", Grid(header, rows))] if rows else []
    )
