"""One side's share of some battles, and the verdict on two systems' direct ones. A battle is a paired item."""

from evalverdict.analyses.battles.request import BattleRules
from evalverdict.analyses.battles.table import numbered_clusters
from evalverdict.contract.results import Interval, Record, interval_of
from evalverdict.decision.criteria import Direction, ImprovementMode, MetricSpec
from evalverdict.decision.evidence import Case, Measurement
from evalverdict.decision.ruling import rule_on
from evalverdict.decision.verdict import Verdict
from evalverdict.designs.votes import DirectBattles
from evalverdict.designs.weaknesses import design_caveats
from evalverdict.methods.choice import measure
from evalverdict.stats.numerics import Floats, Ints


class WinShare(Record):
    """One side's share of some battles."""

    estimate: float
    """A tie counts half."""
    interval: Interval | None
    """Where the true share lies; null with too few battles or clusters."""


def _share(measured: Measurement, alpha: float) -> WinShare:
    lead = measured.test.bounds(alpha)
    bounds = lead and (max((1 + lead[0]) / 2, 0.0), min((1 + lead[1]) / 2, 1.0))
    return WinShare(estimate=measured.candidate.own.mean, interval=interval_of(bounds, 1 - alpha))


def share_of(shares: Floats, cluster_of: Ints | None, alpha: float) -> WinShare:
    return _share(measure(DirectBattles.of(shares, numbered_clusters(cluster_of))), alpha)


def head_to_head(
    shares: Floats, cluster_of: Ints | None, rules: BattleRules, names: tuple[str, str]
) -> tuple[WinShare, Verdict]:
    """The win rate and the verdict, from the candidate's share of each battle."""
    spec = MetricSpec(
        name="win rate",
        direction=Direction.HIGHER_IS_BETTER,
        improvement_threshold=rules.improvement_threshold,
        significance_threshold=rules.alpha,
        improvement_mode=ImprovementMode.ABSOLUTE,
    )
    design = DirectBattles.of(shares, numbered_clusters(cluster_of), spec=spec, sequential=rules.wants_sequential)
    measured = measure(design)
    measured.warnings[:0] = design_caveats(design.own[0])
    return _share(measured, rules.alpha), rule_on(Case(rules, spec, measured, names=names))
