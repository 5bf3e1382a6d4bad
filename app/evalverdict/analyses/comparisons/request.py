"""What a comparison takes."""

from typing import Any

from evalverdict.analyses.comparisons.rules import NO_LOGS, ComparisonRules
from evalverdict.contract.fields import Name
from evalverdict.contract.limits import Workload, combined
from evalverdict.contract.refusal import Refusal, pointer_to
from evalverdict.contract.requests import across_fields
from evalverdict.contract.scale import Scale
from evalverdict.contract.statistics import MEANS, OF_PREDICTIONS, OF_RANKINGS, WITH_LABELS
from evalverdict.contract.text import listing
from evalverdict.decision.criteria import GuardrailSpec
from evalverdict.designs.rules import check_columns, statistic_seconds
from evalverdict.designs.scores import Missing, Scores, as_system, count_tasks
from evalverdict.designs.traits import Trait
from evalverdict.methods.choice import check_options


class ComparisonRequest(ComparisonRules):
    """Two systems' scores."""

    baseline: Scores
    """The system to beat."""
    candidate: Scores
    """The changed system."""
    metric: Name = "score"
    """What to call the scores. If it names a column of both sides' `metrics`, that column is judged instead."""

    @classmethod
    def spelt_out(cls, data: dict[str, Any]) -> dict[str, Any]:
        return data | {side: as_system(data[side]) for side in ("baseline", "candidate") if side in data}

    @property
    def sides(self) -> dict[str, Scores]:
        return {"baseline": self.baseline, "candidate": self.candidate}

    @property
    def names(self) -> tuple[str | None, str | None]:
        return self.baseline.name, self.candidate.name

    @property
    def simulated(self) -> bool:
        return self.baseline.simulated or self.candidate.simulated

    def sides_with_column(self) -> list[str]:
        """The sides whose `metrics` have the column that `metric` names. The default names none."""
        return [
            name for name, side in self.sides.items() if self.metric != "score" and self.metric in (side.metrics or {})
        ]

    def takes_column(self, guardrail: GuardrailSpec) -> bool:
        """Whether a guardrail is of its column of `metrics`. One with labels may be of the systems' own answers."""
        if guardrail.statistic not in OF_RANKINGS:
            return guardrail.statistic not in OF_PREDICTIONS
        return (
            any(side.predictions or guardrail.name in (side.metrics or {}) for side in self.sides.values())
            or not self.reads_scores
        )

    @across_fields
    def _check_options(self) -> None:
        check_options(Trait.ITEMS, self)
        if self.paired_replicates and not self.paired:
            raise Refusal.at("/paired_replicates", "Needs `paired: true`; leave it out when the items differ")

    @property
    def reads_scores(self) -> bool:
        return not self.sides_with_column()

    @across_fields
    def _check_systems(self) -> None:
        self.check_systems({f"/{name}": side for name, side in self.sides.items()}, self.guardrails)
        if self.statistic in OF_PREDICTIONS and not self.reads_scores:
            raise Refusal.at(
                "/metric",
                f"Names a column of `metrics`, and `{self.statistic}` is of `predictions`; leave one of them out",
            )

    @across_fields
    def _check_columns(self) -> None:
        holding = self.sides_with_column()
        for name, side in reversed(self.sides.items()):
            columns = side.metrics or {}
            if holding and name not in holding:
                message = f"`metric` names this column, which only the {holding[0]} has; give it on both sides"
                raise Refusal.at(pointer_to(name, "metrics", self.metric), message)
            for index, guardrail in enumerate(self.guardrails):
                check_columns(guardrail, side, f"/{name}")
                if guardrail.statistic in WITH_LABELS and guardrail.scale is Scale.LOG:
                    raise Refusal.at(f"/guardrails/{index}/scale", NO_LOGS)
                if guardrail.statistic not in MEANS:
                    self.refuse_unused(["folds"], "means, and a guardrail has a `statistic`")
                if guardrail.name not in columns and self.takes_column(guardrail):
                    message = f"A guardrail needs this column; the {name} has {listing(columns) or 'no `metrics`'}"
                    raise Refusal.at(pointer_to(name, "metrics", guardrail.name), message)

    @across_fields
    def _check_labels(self) -> None:
        if any(side.human_scores is not None for side in self.sides.values()) and self.sides_with_column():
            message = "Names a column of `metrics`, and `human_scores` are labels for `scores`; leave one of them out"
            raise Refusal.at("/metric", message)

    def workload(self) -> Workload:
        advice = "use fewer `metrics`, guardrails or tasks, or a shorter `hypothesis_id`"
        sides = combined((self.baseline.workload(), self.candidate.workload()), advice)
        tests = 1 + len(self.guardrails) + len(self.baseline.metrics or ()) + 2 * (self.missing is Missing.DROP)
        bets = 0.003 + 3e-6 * sides.scores if self.wants_sequential else 0.0
        seconds = sides.seconds * (1 + 2 * (self.missing is Missing.DROP)) + tests * (0.002 + 1e-7 * sides.scores)
        tasks = count_tasks([self.baseline, self.candidate])
        seconds += sum(statistic_seconds(each, [self.baseline, self.candidate]) for each in (self, *self.guardrails))
        seconds *= 1 if self.baseline.human_scores is None else 2
        memory = self.echo_bytes() + tasks * (15_000 + self.echo_bytes() / (1 + len(self.guardrails)))
        return sides._replace(seconds=seconds + bets * (2 if tasks else 1) + 0.004 * tasks, memory=memory)
