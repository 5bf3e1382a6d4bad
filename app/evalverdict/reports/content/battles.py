"""The report of battles: a leaderboard's, with the verdict on one pair if there is one."""

from dataclasses import replace

from evalverdict.analyses.battles.ranking import BattleRanking
from evalverdict.analyses.battles.shares import WinShare
from evalverdict.contract.text import counted, number, percent, short_names
from evalverdict.decision.wording import Wording
from evalverdict.reports.content.charts import Span
from evalverdict.reports.content.methods import in_words
from evalverdict.reports.content.rankings import against_baseline, family_in_words, gaps_section, ranking_section
from evalverdict.reports.content.report import Grid, Report, Section, ends, level_of
from evalverdict.reports.content.scope import scope_section
from evalverdict.reports.content.verdicts import headed


def battles_report(ranking: BattleRanking) -> Report:
    rows, verdict, baseline, candidate = ranking.rows, ranking.comparison, ranking.baseline_name, ranking.candidate_name
    spans = [Span.of(row.rating, row.interval) for row in rows]
    records = {"Won-tied-lost": [f"{row.wins:,}-{row.ties:,}-{row.losses:,}" for row in rows]}
    sections = [
        scope_section(baseline=baseline, candidate=candidate),
        *_head_to_head(ranking),
        ranking_section(ranking, "Rating", spans, "{:z.0f}".format, further=records),
        *against_baseline(ranking),
        *_position(ranking),
        *_covariates(ranking),
        *gaps_section(ranking),
    ]
    prompts = "" if ranking.n_clusters is None else f" and {counted(ranking.n_clusters, 'prompt')}"
    method = (
        f"{in_words(ranking.method)}, on {counted(ranking.n_battles, 'battle')}{prompts}, {family_in_words(ranking)}."
    )
    sections.append(Section("Method", method))
    if verdict is not None:
        return replace(headed(verdict, ranking.warnings, sections), n_systems=len(rows))
    title, used = f"{counted(len(rows), 'system')} by rating", {"baseline_name": baseline, "candidate_name": candidate}
    return Report(title, "leaderboard", ranking.summary, ranking.warnings, sections, used, len(rows))


def _share(share: WinShare, interval_name: str = "") -> str:
    interval = share.interval and f" ({interval_name or level_of(share.interval)} {ends(share.interval, percent)})"
    return f"{percent(share.estimate)}{interval or ''}"


def _position(ranking: BattleRanking) -> list[Section]:
    text = f"The answer that was shown first won {_share(ranking.first_share)} of the points."
    return [] if ranking.shuffled else [Section("Position", text)]


def _head_to_head(ranking: BattleRanking) -> list[Section]:
    if ranking.win_rate is None or (verdict := ranking.comparison) is None:
        return []
    words = Wording(verdict)
    baseline, candidate = short_names([ranking.baseline_name, ranking.candidate_name])
    text = (
        f"{candidate} has a win rate of {_share(ranking.win_rate, words.interval)} against "
        f"{baseline}, in {counted(verdict.n or 0, 'direct battle')}. A tie counts half. "
        f"Test: {in_words(verdict.method)}{'' if verdict.p_value is None else f': {words.p_value()}'}."
    )
    return [Section("Win rate", text)]


def _covariates(ranking: BattleRanking) -> list[Section]:
    rows = [[name, number(effect.estimate), ends(effect.interval)] for name, effect in ranking.covariates.items()]
    header = ["Covariate", "Rating points a unit", level_of(ranking.rows[0].interval)]
    return (
        [Section("Covariates", "The ratings are those at equal values of these.", Grid(header, rows))] if rows else []
    )
