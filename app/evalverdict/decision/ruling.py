"""From a metric's evidence to its verdict and the next step."""

import math
from typing import Any

from evalverdict.contract.fields import MAX_COUNT
from evalverdict.contract.results import caveat, interval_of
from evalverdict.decision import rationale
from evalverdict.decision.criteria import LoopRules, MetricSpec
from evalverdict.decision.evidence import Case, Evidence, Failure, Measurement
from evalverdict.decision.improvement import Improvement
from evalverdict.decision.table import decide
from evalverdict.decision.verdict import Action, GuardrailStatus, GuardrailVerdict, NextStep, Outcome
from evalverdict.stats.detectable import detectable_difference
from evalverdict.stats.numerics import Bounds, at_least, at_most
from evalverdict.stats.sequential import MixtureT, fewest_pairs, size_to_settle

_REPEATED_LOOKS = caveat(
    "repeated_looks",
    "Testing again on more data raises the rate of false verdicts. A loop must set `sequential` from its first look.",
)


class _Ruling:
    """One metric's verdict, before the next step is known."""

    def __init__(self, spec: MetricSpec, evidence: Evidence, alpha: float, adjusted: float | None = None) -> None:
        self.spec, self.evidence, self.alpha, self.adjusted = spec, evidence, alpha, adjusted
        self.bounds: Bounds | None = None
        if isinstance(evidence, Failure):
            self.outcome, self.reason = Outcome.FAILED, evidence.reason
            return
        self.improvement = Improvement(spec, evidence, alpha)
        self.bounds = self.improvement.bounds
        self.outcome, self.reason = decide(
            self.improvement.value, spec.improvement_threshold, evidence.test.p_value, adjusted, alpha
        )

    def action(self) -> Action:
        if self.outcome is Outcome.FAILED:
            return Action.RERUN
        if self.outcome is Outcome.IMPROVED:
            return Action.ADOPT
        hopeless = self.bounds is not None and not at_least(self.bounds[1], self.spec.improvement_threshold)
        return Action.DISCARD if self.outcome is Outcome.REGRESSED or hopeless else Action.RUN_MORE

    def as_guardrail(self) -> tuple[GuardrailStatus, Action]:
        if self.bounds is None:
            return GuardrailStatus.UNKNOWN, Action.RERUN if self.outcome is Outcome.FAILED else Action.RUN_MORE
        if self.outcome is Outcome.REGRESSED:
            return GuardrailStatus.BREACHED, Action.DISCARD
        if at_least(self.bounds[0], -self.spec.improvement_threshold):
            return GuardrailStatus.HELD, Action.ADOPT
        return GuardrailStatus.UNKNOWN, Action.RUN_MORE

    def next_step(self, action: Action, max_n: int | None, *, guardrail: bool = False) -> NextStep:
        measured = self.evidence
        if action is not Action.RUN_MORE or isinstance(measured, Failure):
            return NextStep(action=action, n_needed=None)
        # Dropped items were paid for: without them a loop could wait forever to reach `max_n`.
        spent, limit = measured.n + measured.dropped, max_n or MAX_COUNT
        if spent >= limit:
            return NextStep(action=Action.STOP, n_needed=None)
        needed = math.ceil(self._size(measured, guardrail, limit) * spent / measured.n)
        return NextStep(action=action, n_needed=min(max(needed, spent + 1), limit))

    def _size(self, measured: Measurement, guardrail: bool, limit: int) -> int:
        test, improvement = measured.test, self.improvement
        # A correction acts as a stricter level for this hypothesis.
        alpha = self.alpha * (test.p_value / self.adjusted if test.p_value and self.adjusted else 1.0)
        if self.bounds is None:
            if isinstance(test, MixtureT):
                return math.ceil(fewest_pairs(alpha) * measured.n / (test.degrees_of_freedom + 1))
            return measured.fewest
        # A guardrail is settled just as a verdict is, with harm in the place of gain.
        gain = improvement.value * improvement.unit * (-1 if guardrail else 1)
        return size_to_settle(test, measured.n, gain, self.spec.improvement_threshold * improvement.unit, alpha, limit)

    def fields(self, rules: LoopRules, step: NextStep, cause: str = "") -> dict[str, Any]:
        spec, measured = self.spec, self.evidence
        fields: dict[str, Any] = {
            "hypothesis_id": rules.hypothesis_id,
            "metric": spec.name,
            "direction": spec.direction,
            "scale": spec.scale,
            "verdict": self.outcome,
            "reason": self.reason,
            "next_step": step,
            "improvement_threshold": spec.improvement_threshold,
            "significance_threshold": spec.significance_threshold,
            "applied_alpha": self.alpha,
        }
        if isinstance(measured, Failure):
            line = rationale.of_failure(measured)
            return fields | {"method": "none", "warnings": [], "improvement_mode": spec.mode, "rationale": line}
        improvement, test, confidence = self.improvement, measured.test, 1 - self.alpha
        baseline, candidate = measured.baseline.own, measured.candidate.own
        warnings = measured.warnings + improvement.warnings
        if self.bounds is None and test.p_value is not None:
            message = f"The sequential interval is unbounded under {fewest_pairs(self.alpha)} pairs. Add more."
            warnings.append(caveat("too_few", message))
        line = rationale.of_measurement(
            spec, measured, improvement, self.outcome, self.reason, self.alpha, self.adjusted
        )
        fields.update(
            method=measured.method,
            warnings=warnings,
            rationale=line + rationale.of_step(step, cause),
            baseline_mean=baseline.mean,
            candidate_mean=candidate.mean,
            baseline_sd=baseline.sd if baseline.n > 1 else None,
            candidate_sd=candidate.sd if candidate.n > 1 else None,
            difference=test.difference,
            interval=interval_of(improvement.difference_bounds, confidence),
            improvement=improvement.value,
            improvement_interval=interval_of(self.bounds, confidence),
            ratio_interval=interval_of(improvement.ratio_bounds, confidence),
            improvement_mode=improvement.mode,
            p_value=test.p_value,
            adjusted_p_value=None if test.p_value is None else self.adjusted,
            e_value=test.e_value,
            significant=test.significant(self.alpha),
            equivalent=self.bounds is not None
            and at_most(max(-self.bounds[0], self.bounds[1]), spec.improvement_threshold),
            n=measured.n,
        )
        return fields


def outcome_of(case: Case) -> Outcome:
    return _Ruling(case.spec, case.evidence, case.rules.applied_alpha(case.spec.significance_threshold)).outcome


def rule_on(case: Case, adjusted_p_value: float | None = None) -> dict[str, Any]:
    """The fields of the case's Verdict."""
    rules = case.rules
    main = _Ruling(case.spec, case.evidence, rules.applied_alpha(case.spec.significance_threshold), adjusted_p_value)
    guardrails = []
    for spec, evidence in zip(rules.guardrails, case.guardrails, strict=True):
        ruling = _Ruling(spec, evidence, spec.significance_threshold)
        status, action = ruling.as_guardrail()
        own_step = ruling.next_step(action, rules.max_n, guardrail=True)
        guardrails.append(GuardrailVerdict(status=status, **ruling.fields(rules, own_step)))
    step, cause = main.next_step(main.action(), rules.max_n), ""
    if guardrails and step.action not in {Action.DISCARD, Action.RERUN}:
        step, cause = _guarded(step, guardrails)
    fields = main.fields(rules, step, cause)
    if step.action is Action.RUN_MORE and not rules.sequential:
        fields["warnings"].append(_REPEATED_LOOKS)
    if isinstance(case.evidence, Measurement):
        fields["detectable_difference"] = detectable_difference(case.evidence.test, main.alpha)
    fields["guardrails"] = guardrails
    return fields


def _guarded(step: NextStep, guardrails: list[GuardrailVerdict]) -> tuple[NextStep, str]:
    for action in (Action.DISCARD, Action.RERUN, Action.STOP, Action.RUN_MORE):
        asking = [guardrail for guardrail in guardrails if guardrail.next_step.action is action]
        if asking:
            steps = [step, *(guardrail.next_step for guardrail in asking)]
            needed = max(each.n_needed or 0 for each in steps) if action is Action.RUN_MORE else None
            return NextStep(action=action, n_needed=needed), rationale.of_guardrail(asking[0])
    return step, ""
