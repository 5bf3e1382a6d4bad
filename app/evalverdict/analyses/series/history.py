"""One series, from its values to its changes and its status."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from evalverdict.analyses.series.request import Series
from evalverdict.analyses.series.result import Change, SeriesEntry, SeriesLevel, SeriesStatus
from evalverdict.analyses.series.summary import series_summary
from evalverdict.contract.results import Caveat, Interval, caveat, interval_of
from evalverdict.contract.scale import Scale, logs
from evalverdict.contract.text import counted, quoted
from evalverdict.decision.criteria import Direction, ImprovementMode
from evalverdict.decision.table import decide
from evalverdict.decision.verdict import Outcome
from evalverdict.stats.distributions import t_critical
from evalverdict.stats.numerics import Ints, at_least
from evalverdict.stats.series.levels import Level
from evalverdict.stats.series.present import Departure, better_levels, departure
from evalverdict.stats.series.segmentation import Segmentation
from evalverdict.stats.series.spikes import FEWEST_POINTS

METHOD = "level_shifts"
# With fewer points only a collapse would show, so to find nothing says nothing.
FEWEST_FOR_STEADY = 8
_LARGEST_LOG = math.log(1e300)


class History:
    """A series with its missing points out, on the scale that is tested."""

    def __init__(self, series: Series, direction: Direction, labels: Sequence[str | int] | None, pointer: str) -> None:
        self._series, self._direction, self._labels = series, direction, labels
        self._present = (~np.isnan(series.values)).nonzero()[0]
        self._tested, self._in_logs = series.values[self._present], series.scale is Scale.LOG
        if self._in_logs and len(self._present):
            self._tested = logs(self._tested, lambda index: f"{pointer}/values/{self._present[index]}")
        self.can_be_tested = len(self._present) >= FEWEST_POINTS

    def entry(self, alpha: float, family_size: int) -> SeriesEntry:
        """`family_size` is the number of series that share `alpha`."""
        if not self.can_be_tested:
            return self._entry(SeriesStatus.TOO_SHORT, self._untested_level(), [], [])
        found, sign = Segmentation(self._tested, alpha / family_size, in_logs=self._in_logs), self._direction.sign
        indices = self._present[found.kept]
        changes = list(self._changes(found, indices, alpha, family_size))
        since, now = int(indices.searchsorted(self._series.accepted_at)), found.value_of(found.levels[-1].mean)
        better = [each for each in better_levels(found, sign, since) if self._matters(found.value_of(each.mean), now)]
        best = max(better, key=lambda level: sign * level.mean, default=None)
        left = departure(found, self._tested, sign)
        left = left if left and self._matters(found.value_of(left.level.mean), self._tested.item(-1)) else None
        shown = [*found.levels[:-1], left.level] if left else found.levels
        levels = {level: self._level(found, level, indices.item(level.start), alpha) for level in shown}
        status = self._status(changes, regressed=best is not None, suspect=left is not None)
        return self._entry(status, list(levels.values()), changes, self._outliers(found, left), best and levels[best])

    def _status(self, changes: list[Change], *, regressed: bool, suspect: bool) -> SeriesStatus:
        if regressed or suspect:
            return SeriesStatus.REGRESSED if regressed else SeriesStatus.SUSPECT
        if changes and changes[-1].verdict is Outcome.IMPROVED:
            return SeriesStatus.IMPROVED
        return SeriesStatus.STEADY if len(self._present) >= FEWEST_FOR_STEADY else SeriesStatus.TOO_SHORT

    def _entry(
        self,
        status: SeriesStatus,
        levels: list[SeriesLevel],
        changes: list[Change],
        outliers: list[int],
        best: SeriesLevel | None = None,
    ) -> SeriesEntry:
        series = self._series
        values = series.values if len(self._present) == len(series.values) else np.ma.masked_invalid(series.values)
        entry = SeriesEntry(
            method=METHOD,
            warnings=self._caveats(status),
            name=series.name,
            status=status.value,
            summary="",
            direction=self._direction,
            scale=series.scale,
            changes=changes,
            outliers=outliers,
            level=levels[-1] if levels else None,
            best=best,
            levels=levels,
            last_label=self._label(-1),
            values=values.tolist(),
        )
        entry.summary = series_summary(entry)
        return entry

    def _caveats(self, status: SeriesStatus) -> list[Caveat]:
        name, n, warnings = quoted(self._series.name), len(self._present), []
        if status is SeriesStatus.TOO_SHORT:
            message = f"{name} has {counted(n, 'value')}, which is too few to judge. Give at least {FEWEST_FOR_STEADY}."
            warnings.append(caveat("too_few", message))
        if n and (lacking := len(self._series.values) - 1 - self._present.item(-1)):
            message = f"{name} lacks its last {counted(lacking, 'value')}, so its status is that of an earlier point."
            warnings.append(caveat("missing_items", f"{message} Check that it is still measured."))
        return warnings

    def _label(self, index: int) -> str | int | None:
        return None if self._labels is None else self._labels[index]

    def _own_unit(self, tested: float) -> float:
        return math.exp(min(tested, _LARGEST_LOG)) if self._in_logs else tested + 0.0

    def _improvement(self, before: float, after: float) -> float:
        """From two values on the tested scale. Any change from zero is an infinite share of it."""
        gain = self._direction.sign * (after - before)
        if self._series.improvement_mode is ImprovementMode.ABSOLUTE:
            return gain
        own_before, own_after = self._own_unit(before), self._own_unit(after)
        return math.copysign(abs((own_after - own_before) / own_before) if own_before else math.inf, gain)

    def _matters(self, before: float, after: float) -> bool:
        return bool(at_least(abs(self._improvement(before, after)), self._series.improvement_threshold))

    def _untested_level(self) -> list[SeriesLevel]:
        if not (n := len(self._present)):
            return []
        index, estimate = self._present.item(0), self._own_unit(float(self._tested.mean()))
        return [SeriesLevel(index=index, label=self._label(index), n=n, estimate=estimate, interval=None)]

    def _level(self, found: Segmentation, level: Level, index: int, alpha: float) -> SeriesLevel:
        error, degrees = found.noise.of_mean(level)
        reach = t_critical(alpha, degrees) * error
        low, estimate, high = (self._own_unit(found.value_of(level.mean + side * reach)) for side in (-1, 0, 1))
        interval = interval_of((low, high), 1 - alpha)
        return SeriesLevel(index=index, label=self._label(index), n=level.n, estimate=estimate, interval=interval)

    def _changes(self, found: Segmentation, indices: Ints, alpha: float, family_size: int) -> Iterator[Change]:
        for first, second in itertools.pairwise(found.levels):
            before, after, test = found.value_of(first.mean), found.value_of(second.mean), found.test(first, second)
            p_value, threshold = test.p_value * family_size, self._series.improvement_threshold
            verdict, _ = decide(self._improvement(before, after), threshold, p_value, None, alpha)
            if verdict is Outcome.NOISE:
                continue
            place, (low, high) = found.places[second.start], test.bounds(alpha, found.alpha)
            # The new level may have begun at any missing point or spike before its first good one.
            index, earliest, latest = (
                indices.item(second.start),
                indices.item(place.earliest - 1) + 1,
                indices.item(place.latest),
            )
            yield Change(
                index=index,
                label=self._label(index),
                earliest=earliest,
                latest=latest,
                earliest_label=self._label(earliest),
                latest_label=self._label(latest),
                before=self._own_unit(before),
                after=self._own_unit(after),
                difference=test.difference * found.unit,
                interval=Interval(low=low * found.unit + 0.0, high=high * found.unit + 0.0, confidence=1 - alpha),
                p_value=p_value,
                verdict=verdict,
            )

    def _outliers(self, found: Segmentation, left: Departure | None) -> list[int]:
        is_spike = np.ones(len(self._present), dtype=bool)
        is_spike[found.kept] = False
        if left:
            is_spike[-left.n :] = True
        indices: list[int] = self._present[is_spike].tolist()
        return indices
