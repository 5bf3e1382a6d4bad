"""Small data for the routes' examples."""

from typing import Any


def _runs(losses: list[float]) -> list[dict[str, Any]]:
    return [{"seed": seed, "metrics": {"val_loss": loss}} for seed, loss in enumerate(losses)]


def _games(**scores: list[float]) -> list[dict[str, Any]]:
    return [
        {"task": game, "seed": seed, "metrics": {"score": score}}
        for game, own in scores.items()
        for seed, score in enumerate(own)
    ]


def digits(pattern: str) -> list[int]:
    return list(map(int, pattern))


HYPOTHESIS = {
    "hypothesis_id": "wider-mlp",
    "metric_spec": {"name": "val_loss", "direction": "lower_is_better"},
    "baseline": _runs([3.31, 3.28, 3.35, 3.30, 3.33]),
    "candidate": _runs([3.19, 3.18, 3.21, 3.20, 3.20]),
}
QUEUE = {
    "metric": "val_loss",
    "direction": "lower_is_better",
    "hypotheses": ["wider-mlp", "no-warmup"],
    "runs": [
        *_runs([3.31, 3.28, 3.35, 3.30]),
        {"hypothesis_id": "wider-mlp", "seed": 4, "metrics": {"val_loss": 3.19}},
    ],
}
RACE = {
    "systems": ["plain", "step by step", "expert", "terse"],
    "items": list(range(40)),
    "budget": 80,
    "baseline_name": "plain",
    "results": {"systems": ["plain", "expert"], "items": [7, 7], "scores": [0, 1]},
}
SUITE = {
    "metric_spec": {"name": "score", "direction": "higher_is_better", "improvement_mode": "absolute"},
    "baseline": _games(maze=[410, 380, 450], pinball=[5200, 6100, 5600]),
    "candidate": _games(maze=[590, 540, 640], pinball=[6900, 7400, 6600]),
    "references": {"maze": {"low": 0, "high": 1000}, "pinball": {"low": 200, "high": 10000}},
}
OLD = {"name": "old prompt", "scores": digits("100101001001")}
NEW = {"name": "new prompt", "scores": digits("111101111111")}
REPEATS: dict[str, Any] = {"scores": digits("110100111010"), "items": digits("111222333444")}
_ACCURACIES = [71.2, 70.8, 71.1, None, 71.4, 70.9, 71.0, 71.3, 68.1, 67.8, 68.3, 68.0]
NIGHTS = {
    "series": [{"name": "accuracy", "direction": "higher_is_better", "values": _ACCURACIES}],
    "labels": [f"2026-03-{day:02}" for day in range(1, len(_ACCURACIES) + 1)],
}
