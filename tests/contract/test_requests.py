"""A request that exists is valid, and `parse` says why one cannot exist."""

import pytest
from pydantic import ValidationError

import evalverdict as ev
from benchmarks.routes import EXAMPLES, ROUTES, signature
from tests.helpers import refusal

PAIRING, INVALID = "pairing_error", "invalid_request"
UNEVEN = {"name": "a", "scores": [1, 0], "items": [1]}
GUARD = {"name": "cost", "direction": "lower_is_better", "improvement_threshold": 0.1}


@pytest.mark.parametrize(
    ("route", "change", "code", "pointer"),
    [
        ("judge_runs", {"pooled": True}, INVALID, "/pooled"),
        ("judge_runs", {"futility": 0.1, "sequential": True}, INVALID, "/futility"),
        ("judge_runs", {"futility": 0.1, "max_n": 10, "sequential": False}, INVALID, "/futility"),
        ("judge_runs", {"baseline": []}, INVALID, "/baseline"),
        ("compare_systems", {"goal": "no_worse"}, INVALID, "/improvement_threshold"),
        ("compare_systems", {"guardrails": [GUARD | {"target": 1}]}, INVALID, "/guardrails/0/target"),
        (
            "compare_systems",
            {"guardrails": [GUARD | {"noise": {"standard_deviation": 0}}]},
            INVALID,
            "/guardrails/0/noise",
        ),
        ("estimate_noise", {"groups": [[1], [2]]}, INVALID, "/groups"),
        ("judge_runs", {"stream": {"position": 2, "discoveries": 2}}, INVALID, "/stream/discoveries"),
        ("compare_systems", {"candidate": UNEVEN}, PAIRING, "/candidate/items"),
        (
            "compare_systems",
            {"baseline": {"scores": [1], "metrics": {"a/b": [1, 2]}}},
            PAIRING,
            "/baseline/metrics/a~1b",
        ),
        ("compare_systems", {"missing": "zero", "scale": "log"}, INVALID, "/missing"),
        ("compare_systems", {"missing": "zero", "direction": "lower_is_better"}, INVALID, "/missing"),
        ("compare_systems", {"paired_replicates": True, "paired": False}, INVALID, "/paired_replicates"),
        ("compare_systems", {"guardrails": [GUARD]}, INVALID, "/candidate/metrics/cost"),
        ("rank_systems", {"systems": [{"name": "b", "scores": [1]}, UNEVEN]}, PAIRING, "/systems/1/items"),
        ("rank_systems", {"systems": [{"scores": [1]}] * 2}, INVALID, "/systems/0/name"),
        ("rank_systems", {"baseline_name": "absent"}, INVALID, "/baseline_name"),
        ("proportion_interval", {"n": 1}, INVALID, "/successes"),
        ("mean_interval", {"clusters": [1]}, PAIRING, "/clusters"),
        ("bootstrap_interval", {"baseline": [1]}, INVALID, "/scores"),
        ("bootstrap_interval", {"statistic": "ratio"}, INVALID, "/denominators"),
        ("bootstrap_interval", {"statistic": "ratio", "denominators": [1]}, PAIRING, "/denominators"),
        ("bootstrap_interval", {"statistic": "f1", "labels": [1] * 8}, INVALID, "/labels"),
        ("pass_at_k", {"scores": [0.5] * 12}, INVALID, "/scores/0"),
        ("mcnemar_test", {"counts": None, "baseline": [1], "candidate": [1, 0]}, PAIRING, "/candidate"),
        ("mcnemar_test", {"baseline": [1]}, INVALID, "/counts"),
        ("mcnemar_test", {"counts": {"candidate_only": 2, "baseline_only": 2, "n": 3}}, INVALID, "/counts/n"),
        ("two_proportions_test", {"candidate": {"successes": 2, "n": 1}}, INVALID, "/candidate/successes"),
        ("two_proportions_test", {"baseline": {"successes": 0, "n": 0}}, INVALID, "/baseline/n"),
        ("means_test", {"candidate": [1]}, PAIRING, "/candidate"),
        ("plan_paired", {"difference": 0.3}, INVALID, "/difference"),
        ("plan_paired", {"discordance": None}, INVALID, "/discordance"),
        ("plan_paired", {"discordance": None, "pilot": {"baseline": [1], "candidate": [1]}}, INVALID, "/pilot"),
        ("plan_unpaired", {"difference": 0.4}, INVALID, "/difference"),
        ("plan_means", {"n": 1}, INVALID, "/n"),
        ("plan_means", {"power": 0.01}, INVALID, "/power"),
        ("plan_means", {"difference": None}, INVALID, "/difference"),
        ("plan_budget", {"within_item_variance": None}, INVALID, "/pilot"),
        ("simulate_items", {"world": {"difficulty_sd": 0, "interaction_sd": 0}}, INVALID, "/world"),
        ("simulate_coverage", {"n_items": 1, "samples_per_item": 2}, INVALID, "/n_items"),
        ("simulate_selection", {"n_items": 1}, INVALID, "/n_items"),
    ],
)
def test_fields_that_conflict_make_no_request(route, change, code, pointer):
    model, fields = signature(ROUTES[route]).model, EXAMPLES[route] | change
    with pytest.raises(ValidationError):
        model(**fields)
    problem = refusal(ev.parse, model, fields)
    assert (problem.code, [error.pointer for error in problem.errors]) == (code, [pointer])


def test_a_wrong_field_is_reported_before_a_conflict():
    problem = refusal(ev.parse, ev.ComparisonRequest, {"baseline": UNEVEN, "candidate": UNEVEN, "alpha": 5})
    assert (problem.code, [error.pointer for error in problem.errors]) == (INVALID, ["/alpha"])


def test_a_conflict_in_a_batch_stays_in_its_slot():
    batch = ev.interval_batch(ev.parse(ev.IntervalBatchRequest, {"means": [{"scores": [1]}, UNEVEN]}))
    assert batch.means[0].result.estimate == 1
    assert (batch.means[1].problem.code, batch.means[1].problem.errors[0].pointer) == (PAIRING, "/means/1/items")
