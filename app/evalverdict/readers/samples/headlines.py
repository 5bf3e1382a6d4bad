"""A file's own headline as a check on our reading of it."""

import math
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from evalverdict.analyses.files import Reported
from evalverdict.analyses.intervals.mean import MeanRequest, mean_interval
from evalverdict.analyses.mean import MeanResult
from evalverdict.contract.fields import MAX_MAGNITUDE
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import parse
from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.text import digits_to_tell_apart, number, quoted
from evalverdict.designs.ids import Vocabulary
from evalverdict.designs.scores import Missing
from evalverdict.readers.options import ScoreFileOptions
from evalverdict.readers.samples.answers import with_answers
from evalverdict.readers.samples.part import Part
from evalverdict.readers.tables.meaning import Headline

_CHANGE_THE_FIGURE = (
    "positive_label",
    "label_column",
    "average",
    "task_weights",
    "reducer",
    "weight_column",
    "human_column",
    "score_values",
)


class _Terms(NamedTuple):
    """From a mean of scores to the figure that a tool prints."""

    exponential: bool
    factor: float = 1

    def of(self, mean: float) -> float:
        return math.exp(min(mean, math.log(MAX_MAGNITUDE))) if self.exponential else self.factor * mean


def _reproduces(ours: float, stated: float) -> bool:
    """To the digits that were printed, but at least three: 0.7 is more often exact than rounded."""
    printed = Decimal(repr(stated)).normalize()
    last_digit = min(int(printed.as_tuple().exponent), printed.adjusted() - 2) if stated else -9
    return abs(ours - stated) <= max(0.501 * 10.0**last_digit, 1e-6 * abs(stated))


def _terms(part: Part, mean: float, stated: float) -> _Terms:
    rates = not part.meaning.statistic and not ((part.scores < 0) | (part.scores > 1)).any()
    in_percent = _reproduces(100 * mean, stated) or (stated > 1 and 50 * mean < stated < 200 * mean)
    return _Terms(part.meaning.exponential, 100 if rates and stated and in_percent else 1)


def own_figure(part: Part) -> float:
    scored = ~np.isnan(part.scores)
    if not scored.any():
        return np.nan
    if part.meaning.statistic:
        return _statistic(part.keeping(scored))
    item_of = Vocabulary().encode(part.ids["item"].to_numpy()[scored].tolist())
    weights = (1 if part.weights is None else part.weights[scored]) / np.bincount(item_of)[item_of]
    return float(np.average(part.scores[scored], weights=weights)) if weights.any() else np.nan


def _statistic(part: Part) -> float:
    """NaN where it is undefined."""
    try:
        return mean_interval(parse(MeanRequest, with_answers({"statistic": part.meaning.statistic}, [part]))).estimate
    except Refusal:
        return np.nan


def _own_headline(part: Part) -> Headline | None:
    return next((each for each in part.meaning.headlines if each.group is None), None)


def is_reproduced(headline: Headline, part: Part, mean: float) -> bool:
    return _reproduces(_terms(part, mean, headline.value).of(mean), headline.value)


def reproduces_headline(part: Part) -> bool:
    return (headline := _own_headline(part)) is not None and is_reproduced(headline, part, own_figure(part))


def whole_headline(parts: list[Part]) -> Headline | None:
    """The one that covers all of a system's parts."""
    if len(parts) == 1:
        return _own_headline(parts[0])
    tasks = frozenset(task for part in parts for task in part.tasks)
    shared = set(parts[0].meaning.headlines).intersection(*(part.meaning.headlines for part in parts))
    return next((each for each in parts[0].meaning.headlines if each in shared and each.group == tasks), None)


def reported(parts: list[Part], mean: MeanResult) -> tuple[Reported | None, list[Caveat]]:
    """Where no one headline covers a system's tasks, each task is checked against its own."""
    whole = whole_headline(parts)
    if mean.judge:
        # The tool's figure is that of its judge.
        mean = mean.model_copy(update={"estimate": mean.judge.estimate, "interval": None})
    checks = (
        [(parts[0], mean.estimate, whole)]
        if whole
        else [
            (part, own, each)
            for part in parts
            if (each := _own_headline(part)) and not math.isnan(own := own_figure(part))
        ]
    )
    in_terms = [_terms(part, own, headline.value) for part, own, headline in checks]
    terms = in_terms[0] if len(set(in_terms)) == 1 else _Terms(all(part.meaning.exponential for part in parts))
    if not checks and not terms.exponential:
        return None, []
    differing = [
        (each.of(own), headline)
        for (_, own, headline), each in zip(checks, in_terms, strict=True)
        if not _reproduces(each.of(own), headline.value)
    ]
    interval = mean.interval and mean.interval.model_copy(
        update={"low": terms.of(mean.interval.low), "high": terms.of(mean.interval.high)}
    )
    figure = Reported(estimate=terms.of(mean.estimate), interval=interval, stated=whole and whole.value)
    return figure, [_difference(mean.name, *differing[0], len(differing) - 1)] if differing else []


def _difference(system: str | None, ours: float, headline: Headline, others: int) -> Caveat:
    digits = digits_to_tell_apart(ours, headline.value)
    more = f" ({others:,} more of its tasks differ too)" if others else ""
    message = (
        f"For {quoted(system)} the file states {number(headline.value, digits)} as {quoted(headline.name)}, "
        f"and the samples that were judged give {number(ours, digits)}{more}. "
        "Check that none is missing, and that the tool takes the same `average`."
    )
    return caveat("differs_from_reported", message)


def order_caveats(baseline: Reported | None, candidate: Reported | None, options: ScoreFileOptions) -> list[Caveat]:
    """For files whose own figures put the two systems in the other order, though no option changed the reading."""
    changed = any(getattr(options, name) for name in _CHANGE_THE_FIGURE) or options.missing is not Missing.ERROR
    if changed or baseline is None or candidate is None or baseline.stated is None or candidate.stated is None:
        return []
    if (candidate.stated - baseline.stated) * (candidate.estimate - baseline.estimate) >= 0:
        return []
    if _reproduces(baseline.estimate, baseline.stated) and _reproduces(candidate.estimate, candidate.stated):
        return []
    message = "The files' own figures put the systems in the other order. To go by the samples, set `average`."
    return [caveat("differs_from_reported", message, doubt=True)]
