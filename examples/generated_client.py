"""A verdict, a comparison and a typed error, through a generated client (see docs/clients.md)."""

import sys

from evalverdict_client import Client
from evalverdict_client.api.comparisons import compare_systems
from evalverdict_client.api.verdicts import judge_runs
from evalverdict_client.models import (
    Comparison,
    ComparisonRequest,
    Direction,
    MetricSpec,
    Problem,
    Run,
    Scores,
    Verdict,
    VerdictRequest,
)


def runs(losses: list[float]) -> list[Run]:
    return [Run.from_dict({"seed": seed, "metrics": {"val_loss": loss}}) for seed, loss in enumerate(losses)]


with Client(base_url=sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8000") as client:
    spec = MetricSpec(name="val_loss", direction=Direction.LOWER_IS_BETTER)
    hypothesis = VerdictRequest(metric_spec=spec, baseline=runs([3.31, 3.28, 3.35]), candidate=runs([3.19, 3.18, 3.21]))
    verdict = judge_runs.sync(client=client, body=hypothesis)
    assert isinstance(verdict, Verdict)
    print(verdict.verdict, verdict.next_step.action)

    old, new = Scores(scores=[1, 0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 1]), Scores(scores=[1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1])
    comparison = compare_systems.sync(client=client, body=ComparisonRequest(baseline=old, candidate=new))
    assert isinstance(comparison, Comparison)
    print(comparison.method, f"{comparison.p_value:.5f}")

    problem = compare_systems.sync(client=client, body=ComparisonRequest(baseline=old, candidate=Scores(scores=[1, 0])))
    assert isinstance(problem, Problem)
    print(problem.status, problem.code)
