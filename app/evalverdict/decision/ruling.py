"""From a measured hypothesis to its Verdict."""

from typing import Any, TypeVar

from evalverdict.contract.results import caveat, interval_of
from evalverdict.contract.text import counted
from evalverdict.decision import next_step
from evalverdict.decision.advice import advice_on
from evalverdict.decision.criteria import Goal
from evalverdict.decision.evidence import Case, Failure, Measurement
from evalverdict.decision.table import Ruling
from evalverdict.decision.verdict import GuardrailStatus, GuardrailVerdict, Judgement, NextStep, Verdict
from evalverdict.decision.wording import in_words

AnyJudgement = TypeVar("AnyJudgement", bound=Judgement)


def rule_on(case: Case, adjusted_p_value: float | None = None, family_size: int = 1) -> Verdict:
    """The verdict on a case. In a family of that many hypotheses, it is decided on the adjusted p-value."""
    rules, measured, main = case.rules, case.evidence, Ruling.of(case, adjusted_p_value, family_size)
    guardrails = [_on_guardrail(case, Ruling(spec, own, spec.significance_threshold)) for spec, own in case.guardrails]
    step, asking = next_step.guarded(main, rules, guardrails)
    advice = advice_on(step, rules.goal, asking, could_be_sequential=case.could_be_sequential)
    detectable = None if isinstance(measured, Failure) else measured.test.detectable_difference(main.alpha)
    further = {
        "guardrails": guardrails,
        "detectable_difference": detectable,
        "baseline_name": case.names[0] if case.spec.target is None else None,
        "candidate_name": case.names[1],
        "goal": rules.goal,
        "max_n": rules.max_n,
        "advice": advice,
    }
    return _written(Verdict, further, case, main, rules.goal, step, advice)


def _on_guardrail(case: Case, ruling: Ruling) -> GuardrailVerdict:
    step = next_step.of_guardrail(ruling, case.rules.max_n)
    advice = advice_on(step, Goal.NO_WORSE, None, could_be_sequential=case.could_be_sequential)
    return _written(GuardrailVerdict, {"status": ruling.guardrail_status}, case, ruling, Goal.NO_WORSE, step, advice)


def _written(
    kind: type[AnyJudgement],
    fields: dict[str, Any],
    case: Case,
    ruling: Ruling,
    goal: Goal,
    step: NextStep,
    advice: str,
) -> AnyJudgement:
    """A verdict of this kind, from its own `fields` and those that all kinds share."""
    spec, measured = ruling.spec, ruling.evidence
    fields |= {
        "hypothesis_id": case.rules.hypothesis_id,
        "metric": spec.name,
        "direction": spec.direction,
        "scale": spec.scale,
        "target": spec.target,
        "verdict": ruling.outcome,
        "reason": ruling.reason,
        "finding": str(ruling.finding),
        "rationale": "",
        "next_step": step,
        "improvement_threshold": ruling.threshold,
        "significance_threshold": spec.significance_threshold,
        "applied_alpha": ruling.alpha,
    }
    if isinstance(measured, Failure):
        fields |= {"method": "none", "warnings": list(measured.warnings), "improvement_mode": spec.mode}
        fields["sequential"] = case.rules.wants_sequential
    else:
        fields |= _figures(case, ruling, measured)
    found = kind.model_validate(fields)
    harmless = goal is Goal.NO_WORSE and ruling.guardrail_status is GuardrailStatus.HELD
    found.summary, line = in_words(found, case, measured, harmless=harmless)
    found.rationale = f"{line} {advice}"
    return found


def _figures(case: Case, ruling: Ruling, measured: Measurement) -> dict[str, Any]:
    improvement, test, confidence = ruling.improvement, measured.test, 1 - ruling.alpha
    baseline, candidate = measured.baseline.own, measured.candidate.own
    warnings = measured.warnings + improvement.warnings + next_step.max_n_caveats(measured, ruling.alpha, case.rules)
    if improvement.difference_bounds is None and test.p_value is not None:
        fewest = counted(test.size_to_bound(measured.n, ruling.alpha) or measured.fewest, measured.noun)
        warnings.append(caveat("too_few", f"The sequential interval is unbounded under {fewest}. Add more."))
    return {
        "method": measured.method,
        "warnings": warnings,
        "baseline_mean": baseline.mean,
        "candidate_mean": candidate.mean,
        "baseline_sd": baseline.sd if baseline.n > 1 else None,
        "candidate_sd": candidate.sd if candidate.n > 1 else None,
        "difference": test.difference,
        "interval": interval_of(improvement.difference_bounds, confidence),
        "improvement": improvement.value,
        "improvement_interval": interval_of(ruling.bounds, confidence),
        "improvement_mode": improvement.mode,
        "p_value": test.p_value,
        "adjusted_p_value": None if test.p_value is None else ruling.adjusted,
        "e_value": test.e_value,
        "significant": test.significant(ruling.alpha),
        "equivalent": ruling.equivalent,
        "n": measured.n,
        "average": measured.average,
        "pass_mark": measured.pass_mark,
        "sequential": measured.sequential,
    }
