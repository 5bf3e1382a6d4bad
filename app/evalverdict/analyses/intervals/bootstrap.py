"""A bootstrap interval for a statistic of one system, or for its difference between two."""

from enum import StrEnum

import numpy as np

from evalverdict.analyses.intervals.bootstrap_auto import hull, of_unpaired, widened
from evalverdict.analyses.intervals.bootstrap_data import NEEDS, BootstrapData, Statistic
from evalverdict.analyses.intervals.bootstrap_statistics import Function, build_statistic, systems_of
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.caveats import too_few
from evalverdict.contract.fields import Confidence, PositiveCount, Seed
from evalverdict.contract.limits import Workload
from evalverdict.contract.results import Caveat, Interval, Result, caveat, interval_of
from evalverdict.contract.statistics import OF_TEXTS, QUANTILES, ItemStatistic
from evalverdict.designs.definitions import why_undefined
from evalverdict.designs.rules import text_seconds
from evalverdict.stats.bootstrap import Apart, Bootstrap, Kept, Resampled, bootstrap
from evalverdict.stats.numerics import Bounds, generator, magnitude_of
from evalverdict.stats.resampling import FEW_VALUES
from evalverdict.stats.sum_statistics import SumStatistic


class BootstrapMethod(StrEnum):
    """`auto` holds on few and skewed scores. `percentile` reads the resamples as they are, and `bca` shifts them."""

    AUTO = "auto"
    PERCENTILE = "percentile"
    BCA = "bca"


class BootstrapRequest(BootstrapData):
    """Either `scores`, or `baseline` and `candidate` for their difference, with the columns the statistic needs."""

    method: BootstrapMethod = BootstrapMethod.AUTO
    """Which interval to give."""
    confidence: Confidence = 0.95
    """The interval's confidence level."""
    resamples: PositiveCount = 10_000
    """How many resamples to draw."""
    seed: Seed = 0
    """Fixes the resamples."""

    @property
    def of_quantile(self) -> bool:
        return self.statistic in QUANTILES

    def workload(self) -> Workload:
        seconds = sum(map(self._seconds, self.apart()))
        if self.statistic in OF_TEXTS:
            texts = [
                text
                for side in self.sides().values()
                for text in (*side, *list(self.labels if self.labels is not None else ()))
            ]
            seconds += 2 * text_seconds(ItemStatistic(self.statistic), texts)
        n = max(map(len, self.sides().values()))
        return Workload(seconds, "lower `resamples`, or use /v1/intervals/mean", scores=n, resamples=self.resamples)

    def _seconds(self, data: BootstrapData) -> float:
        systems = systems_of(data)
        with np.errstate(all="ignore"):
            statistic, n = build_statistic(data, systems), systems[0].n_scores
        if isinstance(statistic, SumStatistic):
            draws = min(statistic.units, FEW_VALUES * statistic.distinct())
            return 1e-7 * n + self.resamples * (5e-8 + 6e-10 * draws * (1 + len(statistic.columns)))
        by_moments = self.method is BootstrapMethod.AUTO and not data.is_shared
        passes = self.resamples + statistic.units * (
            bool(data.clusters) and (by_moments or self.method is BootstrapMethod.BCA)
        )
        of_row = 1e-8 if data.labels is None else 3e-8
        each = 6e-9 * min(statistic.units, 16 * statistic.rows) + of_row * statistic.rows * len(systems)
        return 2e-3 + 60 * of_row * n + passes * (2e-7 + each)


class BootstrapResult(Result):
    """A statistic with its bootstrap interval."""

    estimate: float | None
    """The statistic of the data; with two sides, the candidate's minus the baseline's."""
    standard_error: float | None
    """The SD of the statistic over the resamples."""
    interval: Interval | None
    """Where the true value lies; null where the data give no bound."""


@takes_fields
def bootstrap_interval(request: BootstrapRequest, function: Function | None = None) -> BootstrapResult:
    """A statistic with its bootstrap interval.

    `function`, of one side's resampled scores in any order, takes the place of `request.statistic`.
    """
    parts, alpha, rng = request.apart(), 1 - request.confidence, generator(request.seed)
    systems = list(map(systems_of, parts))
    statistics = [Kept(build_statistic(part, own, function)) for part, own in zip(parts, systems, strict=True)]
    in_score_units = function is None and request.labels is None and request.statistic is not Statistic.RATIO
    magnitude = max(magnitude_of(system.scores) for own in systems for system in own) * in_score_units

    def resampled(statistic: Resampled) -> Bootstrap:
        bca = request.method is BootstrapMethod.BCA
        return bootstrap(statistic, request.resamples, alpha, rng, bca=bca, magnitude=magnitude)

    def by_default(part: int, found: Bootstrap) -> Bounds | None:
        return widened(None if function else parts[part], systems[part], statistics[part], found, alpha)

    statistic = statistics[0] if request.paired else Apart(*statistics)
    found = resampled(statistic)
    method, bounds = "bca" if found.accelerated else "percentile", found.bounds
    if request.method is BootstrapMethod.AUTO:
        method = "order_statistics" if request.of_quantile and function is None else "widened_percentile"
        if request.paired:
            bounds = by_default(0, found)
        elif bounds is not None:
            sides = enumerate(map(resampled, statistics))
            bounds = hull(of_unpaired([(own.estimate, by_default(part, own)) for part, own in sides]), found)
    answers = (each.answers for own in systems for each in own if each.answers and request.statistic not in OF_TEXTS)
    return BootstrapResult(
        method=method,
        warnings=_caveats(request, found, statistic.units, bounds)
        + [w for each in answers for w in each.class_caveats()],
        estimate=found.estimate,
        standard_error=found.standard_error,
        interval=interval_of(bounds, request.confidence),
    )


def _caveats(request: BootstrapRequest, found: Bootstrap, units: int, bounds: Bounds | None) -> list[Caveat]:
    column = NEEDS.get(request.statistic, "scores")
    if found.estimate is None and request.is_shared:
        return [caveat("undefined", f"{why_undefined(request.shared_rules())}. Check `labels`, or add items.")]
    if found.estimate is None:
        return [caveat("undefined", f"The statistic divides by zero on these data. Check `{column}`.")]
    noun = "scores" if request.clusters is None else "clusters"
    warnings = [too_few(f"2 {noun}")] if units < 2 else []
    if found.bounds is not None and bounds is None and (request.is_shared or not found.constant):
        warnings.append(caveat("too_few", f"So few {noun} give this statistic no bound on one side. Add more."))
    elif units < 20:
        warnings.append(caveat("small_sample", f"Under 20 {noun} a bootstrap interval can be too narrow. Add more."))
    # A quantile's resamples are lumpy by nature, and its interval is none the worse for that.
    if found.skewed and not request.of_quantile:
        message = f"The resamples are skewed, so the interval may be too narrow on the long tail's side. Add {noun}."
        warnings.append(caveat("skewed", message))
    if found.constant:
        message = f"Every resample gave the same value, so they cannot show the noise. Add more varied {noun}."
        warnings.append(caveat("zero_variance", message))
    if found.undefined:
        message = (
            f"The statistic divides by zero in {found.undefined:,} resamples. The interval leaves out 0/0, and is null "
            f"if it reaches an infinite value. Add data in which `{column}` varies."
        )
        warnings.append(caveat("undefined_resamples", message))
    if request.method is BootstrapMethod.BCA and found.bounds is not None and not found.accelerated:
        message = "The BCa correction is undefined on these data, so this is the percentile interval. Add more data."
        warnings.append(caveat("bca_undefined", message))
    if request.resamples * (1 - request.confidence) / 2 < 10:
        message = "Under 10 resamples fall beyond each end, so the ends depend on the seed. Raise `resamples`."
        warnings.append(caveat("few_resamples", message))
    return warnings
