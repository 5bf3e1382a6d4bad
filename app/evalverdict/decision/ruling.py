"""From a measured hypothesis to its Verdict."""

from typing import Any, NamedTuple, Self, TypeVar

from evalverdict.contract.results import caveat, interval_of
from evalverdict.contract.text import counted
from evalverdict.decision import next_step
from evalverdict.decision.advice import advice_on
from evalverdict.decision.criteria import Goal
from evalverdict.decision.evidence import Case, Failure, Measurement
from evalverdict.decision.next_step import Step
from evalverdict.decision.overruling import heed_doubts
from evalverdict.decision.table import Ruling
from evalverdict.decision.verdict import Action, GuardrailStatus, GuardrailVerdict, Judgement, NextStep, Verdict
from evalverdict.decision.wording import in_words, is_a_mean

AnyJudgement = TypeVar("AnyJudgement", bound=Judgement)


class Decided(NamedTuple):
    """A case whose action is known. That costs far less than its Verdict, with its sizes and its words."""

    case: Case
    ruling: Ruling
    step: Step
    """What the metric alone asks for."""
    guardrails: list[tuple[Ruling, Step]]

    @classmethod
    def of(cls, case: Case, adjusted_p_value: float | None = None, family_size: int = 1) -> Self:
        main = Ruling.of(case, adjusted_p_value, family_size)
        others = [Ruling(spec, own, spec.significance_threshold) for spec, own in case.guardrails]
        guardrails = [(each, next_step.of_guardrail(each, case.rules.max_n)) for each in others]
        return cls(case, main, next_step.of_metric(main, case.rules), guardrails)

    @property
    def action(self) -> Action:
        own = self.step.action
        return next_step.allowed(own, [step.action for _, step in self.guardrails]) if self.guardrails else own


def rule_on(case: Case, adjusted_p_value: float | None = None, family_size: int = 1) -> Verdict:
    """The verdict on a case. In a family of that many hypotheses, it is decided on the adjusted p-value."""
    verdict = verdict_from(Decided.of(case, adjusted_p_value, family_size))
    heed_doubts(verdict)
    return verdict


def verdict_from(decided: Decided) -> Verdict:
    """A decision, written out."""
    case, main = decided.case, decided.ruling
    rules, measured = case.rules, case.evidence
    guardrails = [_on_guardrail(case, *each) for each in decided.guardrails]
    step, asking = next_step.guarded(decided.step, main, rules, guardrails)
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


def _on_guardrail(case: Case, ruling: Ruling, own: Step) -> GuardrailVerdict:
    step = next_step.sized(own, ruling, Goal.NO_WORSE, case.rules.max_n)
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
    of_means = is_a_mean(measured.average)
    warnings = measured.warnings + improvement.warnings + next_step.max_n_caveats(measured, ruling.alpha, case.rules)
    if improvement.difference_bounds is None and test.p_value is not None:
        fewest = counted(test.size_to_bound(measured.n, ruling.alpha) or measured.fewest, measured.noun)
        warnings.append(
            caveat(
                "too_few", f"The {'sequential ' * measured.sequential}interval is unbounded under {fewest}. Add more."
            )
        )
    return {
        "method": measured.method,
        "warnings": warnings,
        "baseline_mean": baseline.mean,
        "candidate_mean": candidate.mean,
        "baseline_sd": baseline.sd if baseline.n > 1 and of_means else None,
        "candidate_sd": candidate.sd if candidate.n > 1 and of_means else None,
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
