"""Small data for the routes' examples."""

from typing import Any


def _runs(losses: list[float]) -> list[dict[str, Any]]:
    return [{"seed": seed, "metrics": {"val_loss": loss}} for seed, loss in enumerate(losses)]


def digits(pattern: str) -> list[int]:
    return list(map(int, pattern))


HYPOTHESIS = {
    "hypothesis_id": "wider-mlp",
    "metric_spec": {"name": "val_loss", "direction": "lower_is_better"},
    "baseline": _runs([3.31, 3.28, 3.35, 3.30, 3.33]),
    "candidate": _runs([3.19, 3.18, 3.21, 3.20, 3.20]),
}
OLD = {"name": "old prompt", "scores": digits("100101001001")}
NEW = {"name": "new prompt", "scores": digits("111101111111")}
REPEATS: dict[str, Any] = {"scores": digits("110100111010"), "items": digits("111222333444")}
