"""A leaderboard or a rating in sentences that can be pasted into a paper."""

from collections.abc import Sequence
from typing import NamedTuple

from evalverdict.analyses.corrections import Correction
from evalverdict.analyses.mean import MeanResult
from evalverdict.analyses.rankings import Gap
from evalverdict.contract.amounts import Amounts
from evalverdict.contract.results import Interval, bounds_in
from evalverdict.contract.text import confidence_label, counted, short, short_among
from evalverdict.decision.wording import about_metric
from evalverdict.methods.prediction_powered import PredictionPowered

_CORRECTIONS = {
    Correction.HOLM: "Holm's correction",
    Correction.BONFERRONI: "Bonferroni's correction",
    Correction.BENJAMINI_HOCHBERG: "the Benjamini-Hochberg correction",
    Correction.NONE: "no correction",
}


class Placing(NamedTuple):
    """A row of either kind of ranking."""

    name: str
    estimate: float
    interval: Interval | None
    rank: int
    rank_high: int | None
    against_baseline: Gap | None


def correction_in_words(correction: Correction, n_pairs: int) -> str:
    return f"with {_CORRECTIONS[correction]} over {counted(n_pairs, 'pair')}"


def ranking_summary(
    places: Sequence[Placing], data: str, tests: str, *, figure: str = "", sign: int = 1, pass_mark: float | None = None
) -> str:
    """The best comes first. `data` is what the scores rest on, `tests` their correction, and `figure` their name."""
    top, names = places[0], [place.name for place in places]
    amounts = Amounts((top.estimate, places[1].estimate), bounds_in(top.interval), pass_mark)
    score = figure + _with_interval(top.estimate, top.interval, amounts)
    place = "shares first place among" if places[1].rank == 1 else "ranks first of"
    lead = f"{short_among(top.name, names)} {place} {counted(len(places), 'system')} with {score} on {data}."
    if top.rank_high is None:
        baseline = next(place for place in places if place.against_baseline is None)
        gains = [sign * gap.difference for *_, gap in places if gap and gap.significant]
        better, worse = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
        rival = f"{short_among(baseline.name, names)}'s {amounts.score(baseline.estimate)}"
        found = f"{_are(better)} significantly better and {_are(worse)} significantly worse"
        return f"{lead} Against {rival}, {found}, {tests}."
    if top.rank_high == 1:
        return f"{lead} It is significantly ahead of every other system, {tests}."
    return f"{lead} It is not significantly ahead of {top.rank_high - 1:,} of the others, {tests}."


def mean_summary(mean: MeanResult, metric: str) -> str:
    """The summary of one system, which has no rank."""
    amounts = Amounts((mean.estimate, mean.estimate), bounds_in(mean.interval), mean.pass_mark)
    about = about_metric(metric, mean.average, None, corrected=mean.method == PredictionPowered.name)
    score = _with_interval(mean.estimate, mean.interval, amounts)
    return f"{short(mean.name or 'The system')} scores {score} on {counted(mean.n_items, 'item')}{about}."


def _with_interval(estimate: float, interval: Interval | None, amounts: Amounts) -> str:
    if interval is None:
        return amounts.score(estimate)
    ends = f"{amounts.score(interval.low)} to {amounts.score(interval.high)}"
    return f"{amounts.score(estimate)} ({confidence_label(interval.confidence)} CI {ends})"


def _are(count: int) -> str:
    return {0: "none is", 1: "1 is"}.get(count, f"{count:,} are")
