"""A verdict in words. Its summary, its line for a log and its report are all made of these phrases."""

import functools
import math

from evalverdict.contract.amounts import Amounts, change_in_words, p_in_words
from evalverdict.contract.results import bounds_in
from evalverdict.contract.scale import Scale
from evalverdict.contract.text import confidence_label, counted, folded, number, percent, quoted, short, short_names
from evalverdict.decision.criteria import Direction, ImprovementMode
from evalverdict.decision.evidence import Case, Failure, Measurement
from evalverdict.decision.verdict import Finding, Judgement

# Past this, a percentage has too many digits to read, or rounds to 100.
_LARGEST_LOG = 6.0


class Wording:
    """The phrases for one verdict's figures. They come from its fields alone, so a saved verdict reads the same."""

    def __init__(self, found: Judgement) -> None:
        self._found, self._bounds = found, bounds_in(found.interval)
        self._in_logs = " in logs" * (found.scale is Scale.LOG)
        self._relative = found.improvement_mode is ImprovementMode.RELATIVE
        means = found.baseline_mean or 0.0, found.candidate_mean or 0.0
        self.amounts = Amounts(
            (0.0, found.difference or 0.0) if self._in_logs else means, self._bounds, found.pass_mark
        )
        self.interval = f"{'sequential ' * found.sequential}{confidence_label(1 - found.applied_alpha)} CI"
        """What its intervals are called."""

    def size(self, difference: float) -> str:
        """A difference without its sign, such as "5.9 points"."""
        return self.amounts.gap(difference) + self.amounts.unit + self._in_logs

    def tick(self, improvement: float, digits: int) -> str:
        """An improvement with its sign, for an axis."""
        return percent(improvement, digits) if self._relative else self.amounts.tick(improvement, digits)

    def difference(self) -> tuple[str, str | None]:
        """The difference and the ends of its interval, such as "5.9 points lower" and "0.4 to 11.3"."""
        difference, bounds = self._found.difference or 0.0, self._bounds
        if not self._in_logs:
            return change_in_words(difference, bounds, self.amounts.gap, self.amounts.unit)
        if max(map(abs, (difference, *(bounds or ())))) > _LARGEST_LOG:
            return change_in_words(difference, bounds, lambda log: number(abs(log)), self._in_logs)
        return change_in_words(difference, bounds, lambda log: percent(abs(math.expm1(log))))

    def improvement(self) -> tuple[str, str | None]:
        """The improvement and the ends of its interval, such as "3.1% better" and "0.4% to 5.9%"."""
        gain, bounds = self._found.improvement or 0.0, bounds_in(self._found.improvement_interval)
        size, unit = (_share, "") if self._relative else (self.amounts.gap, self.amounts.unit)
        change, ends = change_in_words(gain, bounds, size, unit + self._in_logs, ("worse", "better"))
        return change if gain else "unchanged", ends

    def threshold(self) -> str:
        """The smallest improvement that matters, such as "2% of the baseline"."""
        if not self._relative:
            return self.amounts.given(self._found.improvement_threshold) + self._in_logs
        whole = "the baseline" if self._found.target is None else "the target"
        return f"{percent(self._found.improvement_threshold, 6)} of {whole}" + "'s log" * bool(self._in_logs)

    def p_value(self) -> str | None:
        """The p-value that decided the verdict."""
        found = self._found
        if found.adjusted_p_value is not None:
            return f"adjusted {p_in_words(found.adjusted_p_value, found.applied_alpha)}"
        return None if found.p_value is None else p_in_words(found.p_value, found.applied_alpha)


def is_a_mean(average: str) -> bool:
    """Whether a result's `average` is a mean of some kind, and not a statistic such as F1."""
    return "mean" in average.split()


def _share(value: float) -> str:
    return percent(abs(value))


def in_words(found: Judgement, case: Case, measured: Measurement | Failure, *, harmless: bool) -> tuple[str, str]:
    """A verdict's summary and its line for a log. It is `harmless` if its goal is to be no worse, and that is shown."""
    given = short_names(case.names) if any(case.names) else case.names
    baseline, candidate = given[0] or "the baseline", given[1] or "The candidate"
    if isinstance(measured, Failure):
        rival = baseline if found.target is None else "the target"
        return f"{candidate} could not be compared with {rival}: {measured.detail}.", f"failed: {measured.detail}."
    words, scores = Wording(found), (measured.baseline.tested.mean, measured.candidate.tested.mean)
    amounts, average = words.amounts, found.average
    if found.scale is Scale.LOG:
        amounts, average = (
            Amounts(scores := (math.exp(scores[0]), math.exp(scores[1])), None),
            "geometric " * is_a_mean(average) + average,
        )
    before, after, size = amounts.score(scores[0]), amounts.score(scores[1]), counted(measured.n, measured.noun)
    (difference, its_ends), (improvement, ends), p_value = words.difference(), words.improvement(), words.p_value()

    evidence = _bracketed(its_ends and f"{words.interval} {its_ends}", p_value)
    data = (measured.data or size) + ("" if case.task is None else f" of {quoted(case.task)}")
    rival = f"{baseline}'s" if found.target is None else "a target of"
    metric = about_metric(
        found.metric, average, found.direction, corrected=measured.corrected, of_curve=measured.of_curve
    )
    summary = (
        f"{candidate} scores {after} against {rival} {before} on {data}{metric}: {difference}"
        f"{' (the metric is exact)' if measured.test.exact else evidence}.{_conclusion(found, words, harmless)}"
    )

    means = f"{before} -> {after}" if found.target is None else f"{after} against a target of {before}"
    facts = _bracketed(f"{'corrected ' * measured.corrected}{average} {means}", ends and f"{words.interval} {ends}")
    line = f"{found.verdict}: {short(found.metric)} is {improvement}{facts}, {p_value or 'no p-value'}, n = {size}"
    return summary, f"{line}{_reason(found, words)}."


@functools.lru_cache(256)
def about_metric(name: str, average: str, direction: Direction | None, *, corrected: bool, of_curve: str = "") -> str:
    """What a reader would not assume, in brackets."""
    facts = {
        short(name): name != "score" and folded(name) != folded(average),
        of_curve: bool(of_curve),
        average: average != "mean",
        "corrected by people's labels": corrected,
        "lower is better": direction is Direction.LOWER_IS_BETTER,
    }
    words = ", ".join(fact for fact, holds in facts.items() if holds)
    return f" ({words})" if words else ""


def _bracketed(*parts: str | None) -> str:
    return f" ({'; '.join(filter(None, parts))})" if any(parts) else ""


def _conclusion(found: Judgement, words: Wording, harmless: bool) -> str:
    if found.finding == Finding.REAL_BUT_SMALL:
        text = f" The difference is real but small: the estimate is under the threshold of {words.threshold()}."
    elif found.finding == Finding.EQUIVALENT:
        text = f" The two are equivalent to within {words.threshold()}."
    elif found.finding == Finding.INCONCLUSIVE:
        text = " This is inconclusive" + (": there is too little data to test." if found.p_value is None else ".")
    else:
        return ""
    return f"{text} Any harm is within the {words.threshold()} that is tolerated." if harmless else text


def _reason(found: Judgement, words: Wording) -> str:
    if found.reason == "below_threshold":
        return f"; that is under the threshold of {words.threshold()}"
    if found.reason == "too_few":
        return "; that is too few to tell from noise"
    why = found.reason.replace("_", " ")
    return "" if found.reason == "significant" else f"; that is {why} at {found.applied_alpha:.3g}"
