"""Which method suits a design, and why none does."""

import functools

from evalverdict.contract.refusal import Refusal
from evalverdict.decision.criteria import LoopRules, MetricSpec, VerdictRules, check_guardrails
from evalverdict.decision.evidence import Measurement
from evalverdict.designs.design import asked_traits
from evalverdict.designs.items import Items
from evalverdict.designs.runs import Runs
from evalverdict.designs.traits import Trait, Traits
from evalverdict.methods.clustered_t import ClusteredT
from evalverdict.methods.corrected_t import CorrectedT
from evalverdict.methods.exact_mcnemar import McNemar
from evalverdict.methods.exact_two_proportions import TwoProportions
from evalverdict.methods.group_sequential_t import GroupSequentialT
from evalverdict.methods.jackknife_t import JackknifeT
from evalverdict.methods.method import Method
from evalverdict.methods.one_sample_t import OneSampleT
from evalverdict.methods.order_statistics import OrderStatistics
from evalverdict.methods.paired_t import PairedT
from evalverdict.methods.pooled_t import PooledT
from evalverdict.methods.prediction_powered import PredictionPowered
from evalverdict.methods.replicate_t import ReplicateT
from evalverdict.methods.sequential_bets import SequentialBets
from evalverdict.methods.sequential_order_statistics import SequentialOrderStatistics
from evalverdict.methods.sequential_pooled_t import SequentialPooledT
from evalverdict.methods.sequential_t import SequentialT
from evalverdict.methods.stratified_t import StratifiedT
from evalverdict.methods.weighted_t import WeightedT
from evalverdict.methods.welch_t import WelchT

METHODS: tuple[Method, ...] = (
    McNemar(),
    TwoProportions(),
    PairedT(),
    WelchT(),
    PooledT(),
    OneSampleT(),
    ClusteredT(),
    ReplicateT(),
    WeightedT(),
    StratifiedT(),
    PredictionPowered(),
    JackknifeT(),
    OrderStatistics(),
    CorrectedT(),
    SequentialBets(),
    SequentialPooledT(),
    SequentialT(),
    SequentialOrderStatistics(),
    GroupSequentialT(),
)
"""A design gets the first that suits it."""

_OPTIONS = {
    Trait.SEQUENTIAL: "/sequential",
    Trait.POOLED: "/pooled",
    Trait.NOISE: "{spec}/noise",
    Trait.TARGET: "{spec}/target",
    Trait.FOLDS: "/folds",
}
_WAYS_OUT = {
    Trait.ITEMS: "Applies to runs, not to scores on items; leave it out, or use /v1/verdicts",
    Trait.SUITE: "In a suite this needs `paired: true`, where a seed's aggregate is one run; or leave it out",
    Trait.PAIRED: "Judges runs that are not paired; set `paired: false` too",
    Trait.FOLDS: "The folds of cross-validation have one test, for one look; leave it out",
    Trait.REPLICATES: "More items do not average out the choice of replicates; fix one replicate, or plan a fixed size",
}
"""What to tell a caller whose option goes with no method for a design that has this trait."""


@functools.cache
def first_suiting(traits: Traits) -> Method | None:
    return next((method for method in METHODS if any(traits in each for each in method.suits)), None)


def choose(traits: Traits, spec_pointer: str = "/metric_spec") -> Method:
    """The method for a design with these traits. If there is none, it refuses the option that is in the way."""
    if method := first_suiting(traits):
        return method
    for option in filter(traits.__contains__, _OPTIONS):
        companions = {trait for each in METHODS for own in each.suits if option in own.takes for trait in own.takes}
        if obstacle := next((trait for trait in Trait if trait in traits - companions), None):
            message = _WAYS_OUT.get(obstacle, f"Does not go with {obstacle}; leave it out")
            raise Refusal.at(_OPTIONS[option].format(spec=spec_pointer), message)
    raise Refusal.at("", f"No test suits {', '.join(sorted(traits))} together; leave one of them out")


def measure(design: Runs | Items) -> Measurement:
    """The measurement of a design by the method that suits it."""
    return choose(design.traits()).measure(design)


def check_options(unit: Trait, rules: VerdictRules, spec: MetricSpec | None = None, *, pooled: bool = False) -> None:
    """Refuses an option that no method takes, before a run that failed can hide it."""
    check_guardrails(rules.guardrails, of_items=unit is Trait.ITEMS)
    for index, each in enumerate([spec, *rules.guardrails], -1):
        if each is not None and (pooled or rules.folds or each.noise or each.target is not None):
            pointer = "/metric_spec" if each is spec else f"/guardrails/{index}"
            choose(asked_traits(each, rules.paired, pooled) | {unit, *[Trait.FOLDS] * bool(rules.folds)}, pointer)


def can_be_sequential(traits: Traits, rules: LoopRules) -> bool:
    """Whether a design with these traits has a sequential test. `max_n` does without one; other options are refused."""
    try:
        choose(traits | {Trait.SEQUENTIAL})
    except Refusal as refusal:
        if rules.sequential or rules.futility is not None:
            raise Refusal.at("/sequential" if rules.sequential else "/futility", refusal.errors[0][1]) from None
        return False
    return True
