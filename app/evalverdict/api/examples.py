"""A working request for each operation, for the published schema."""

from typing import Any


def _runs(losses: list[float]) -> list[dict[str, Any]]:
    return [{"seed": seed, "metrics": {"val_loss": loss}} for seed, loss in enumerate(losses)]


def _right(pattern: str) -> list[int]:
    return list(map(int, pattern))


_VERDICT = {
    "hypothesis_id": "wider-mlp",
    "metric_spec": {"name": "val_loss", "direction": "lower_is_better"},
    "baseline": _runs([3.31, 3.28, 3.35, 3.30, 3.33]),
    "candidate": _runs([3.19, 3.18, 3.21, 3.20, 3.20]),
}
_OLD = {"name": "old prompt", "scores": _right("100101001001")}
_NEW = {"name": "new prompt", "scores": _right("111101111111")}
_REPEATS = {"scores": _right("110100111010"), "items": _right("111222333444")}

EXAMPLES: dict[str, dict[str, Any]] = {
    "judge_runs": _VERDICT,
    "judge_batch": {"hypotheses": [_VERDICT], "correction": "holm"},
    "compare_systems": {"baseline": _OLD, "candidate": _NEW},
    "rank_systems": {"systems": [_OLD, _NEW, {"name": "no prompt", "scores": _right("000100000001")}]},
    "compare_files": {"files": ["item,system,score\nq1,old,0\nq2,old,1\nq3,old,0\nq1,new,1\nq2,new,1\nq3,new,0\n"]},
    "judge_files": {
        "files": ["system,seed,loss\nold,1,3.3\nold,2,3.4\nold,3,3.3\nnew,1,3.1\nnew,2,3.25\nnew,3,3.12\n"],
        "direction": "lower_is_better",
        "baseline_name": "old",
    },
    "proportion_interval": {"successes": 43, "n": 50},
    "mean_interval": _REPEATS,
    "bootstrap_interval": {"scores": [0.8, 1.9, 1.1, 0.7, 4.2, 1.3, 0.9, 2.4], "statistic": "median"},
    "pass_at_k": _REPEATS | {"k": 2},
    "interval_batch": {"proportions": [{"successes": 43, "n": 50}], "means": [_REPEATS]},
    "mcnemar_test": {"counts": {"candidate_only": 25, "baseline_only": 11, "n": 400}},
    "two_proportions_test": {"baseline": {"successes": 140, "n": 200}, "candidate": {"successes": 162, "n": 200}},
    "means_test": {"baseline": [3.31, 3.28, 3.35, 3.3], "candidate": [3.19, 3.18, 3.21, 3.2]},
    "correct_p_values": {"p_values": [0.004, 0.03, 0.2]},
    "plan_precision": {"half_width": 0.03},
    "plan_paired": {"discordance": 0.2, "difference": 0.05},
    "plan_unpaired": {"baseline_rate": 0.7, "difference": 0.05},
    "plan_means": {"standard_deviation": 0.02, "difference": 0.03},
    "plan_budget": {"calls": 2000, "max_items": 500, "between_item_variance": 0.12, "within_item_variance": 0.08},
    "simulate_items": {"accuracies": [0.7, 0.75], "n_items": 20},
    "simulate_coverage": {"accuracy": 0.95, "n_items": 50},
    "simulate_power": {"baseline_accuracy": 0.7, "candidate_accuracy": 0.75, "n_items": 300},
    "simulate_selection": {"baseline_accuracy": 0.7, "accuracies": [0.7, 0.7, 0.7, 0.75], "n_items": 200},
}
