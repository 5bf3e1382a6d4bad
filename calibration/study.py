"""What is measured of a method in one setting, whether the outcomes are counted or drawn."""

import itertools
import math
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from evalverdict.contract.results import Interval, Result

Z = float(special.ndtri(0.975))
Setting = dict[str, Any]
# These say nothing about whether the interval holds the truth.
_UNRELATED_WARNINGS = {"few_disagreements", "clusters_weigh_alike"}
_UNRELATED_WARNINGS |= {"task_regressed", "averages_disagree", "judge_disagrees", "position_bias", "unknown_classes"}


class Answer(NamedTuple):
    """The service's answer to one data set, beside the textbook's interval."""

    estimate: float
    low: float
    high: float
    warned: bool
    textbook_low: float
    textbook_high: float


Trial = tuple[Answer, float]


def warned(result: Result) -> bool:
    return any(warning.code not in _UNRELATED_WARNINGS for warning in result.warnings)


def answer(result: Result, estimate: float, interval: Interval | None, textbook: tuple[float, float]) -> Answer:
    """No interval makes no claim, and so is never wrong."""
    low, high = (interval.low, interval.high) if interval else (-math.inf, math.inf)
    return Answer(estimate, low, high, warned(result), *textbook)


def around(estimate: float, standard_error: float, critical: float = Z) -> tuple[float, float]:
    return estimate - critical * standard_error, estimate + critical * standard_error


def normal_interval(values: np.ndarray) -> tuple[float, float]:
    return around(values.mean(), values.std(ddof=1) / math.sqrt(len(values)))


class Outcomes(NamedTuple):
    """Answers with their chances, and the truth that each aims at. Chance that is left out counts as a miss."""

    answers: np.ndarray
    chances: np.ndarray
    truths: np.ndarray | float


class Rates(NamedTuple):
    coverage: float
    excludes_zero: float
    width: float


class Cell(NamedTuple):
    setting: Setting
    ours: Rates
    textbook: Rates
    covered_or_warned: float
    warned: float
    ideal_width: float
    """Of a normal interval that knew the estimate's true SD."""
    null: bool

    @property
    def times_ideal(self) -> float:
        return self.ours.width / self.ideal_width if self.ideal_width > 0 else math.nan


def tally(setting: Setting, outcomes: Outcomes) -> Cell:
    (estimate, low, high, warned, *textbook), chances, truth = outcomes.answers.T, outcomes.chances, outcomes.truths

    def covers(low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return (low - 1e-12 <= truth) & (truth <= high + 1e-12)

    def rates(low: np.ndarray, high: np.ndarray) -> Rates:
        bounded = np.isfinite(high - low)
        width = np.average((high - low)[bounded], weights=chances[bounded]) if bounded.any() else math.nan
        return Rates(chances @ covers(low, high), chances @ ((low > 1e-12) | (high < -1e-12)), width)

    errors = estimate - truth
    return Cell(
        setting,
        rates(low, high),
        rates(*textbook),
        chances @ (covers(low, high) | (warned > 0)),
        chances @ warned,
        2 * Z * math.sqrt(chances @ (errors - chances @ errors) ** 2),
        bool(np.all(truth == 0)),
    )


def grid(**axes: Iterable[Any]) -> list[Setting]:
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def many_items(at: Setting) -> bool:
    return at["items"] >= 100 and at["accuracy"] <= 0.9


def seeded(*name: object) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(repr(name).encode()))


@dataclass(frozen=True, kw_only=True)
class Study:
    name: str
    textbook: str
    settings: list[Setting]
    """The first key is the size, which the plot runs along."""
    ordinary: Callable[[Setting], bool]
    """The settings in which warnings should stay quiet, and intervals be no wider than `most_width`."""
    most_width: float = 1.25
    """Times the ideal width."""
    why_wide: str = ""
    """The reason, if they are wider there."""
    count: Callable[..., Outcomes] | None = None
    draw: Callable[..., Trial] | None = None
    """One trial's answer and truth, for a study whose outcomes cannot be counted."""
    trials: int = 2000
    exact: bool = False
    least: float | None = None
    """The coverage that is promised in every setting, if the method is not exact."""
    tests: bool = False
    """Whether the interval is for a difference, so that excluding zero is a finding."""

    def measure(self, setting: Setting, share: float = 1.0) -> Cell:
        if self.count:
            return tally(setting, self.count(**setting))
        rng, trials = seeded(self.name, setting), round(share * self.trials)
        answers, truths = zip(*(self.draw(rng, **setting) for _ in range(trials)), strict=True)
        return tally(setting, Outcomes(np.array(answers), np.full(trials, 1 / trials), np.array(truths)))

    def meets_bar(self, cell: Cell, slack: float = 0.0) -> bool:
        if self.exact:
            return cell.ours.coverage >= 0.95 - slack and not (cell.null and cell.ours.excludes_zero > 0.05 + slack)
        return cell.ours.coverage >= 0.93 - slack

    def widest(self, cells: list[Cell]) -> Cell:
        """Of the ordinary settings."""
        ordinary = (cell for cell in cells if self.ordinary(cell.setting) and not math.isnan(cell.times_ideal))
        return max(ordinary, key=lambda cell: cell.times_ideal)

    def covers_or_warns(self, cell: Cell, slack: float = 0.0) -> bool:
        """What a miss must still do. An exact method has no such excuse."""
        return self.meets_bar(cell, slack) or (not self.exact and cell.covered_or_warned >= 0.93 - slack)
