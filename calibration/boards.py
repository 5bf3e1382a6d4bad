"""Leaderboards: the winner's interval, and whether all rank ranges hold at once."""

import numpy as np

from calibration.figures import Figure, rate
from calibration.items import BANK
from calibration.study import Study, Trial, answer, grid, normal_interval, seeded
from evalverdict import Leaderboard, LeaderboardRequest, parse, rank_systems


def _board(rng: np.random.Generator, accuracies: np.ndarray, items: int) -> tuple[Leaderboard, np.ndarray]:
    right = BANK.answers(accuracies.tolist(), 1, items, rng)[0].astype(float)
    systems = [{"name": str(index), "scores": scores} for index, scores in enumerate(right)]
    return rank_systems(parse(LeaderboardRequest, {"systems": systems, "include_pairs": False})), right


def winner(rng, items, systems, accuracy, spread) -> Trial:
    accuracies = np.linspace(accuracy - spread, accuracy, systems)
    board, right = _board(rng, accuracies, items)
    top = int(board.winner.name)
    return answer(board, board.winner.estimate, board.winner.interval, normal_interval(right[top])), accuracies[top]


def rank_ranges(items: int, spread: float, share: float) -> list[Figure]:
    rng, accuracies = seeded("ranks", items, spread), np.linspace(0.8 - spread, 0.8, 10)
    held, in_order = [], []
    for _ in range(round(1000 * share)):
        rows = _board(rng, accuracies, items)[0].rows
        truths = accuracies[[int(row.name) for row in rows]]
        # Systems that truly tie could each have any of their places.
        best, worst = 1 + (truths > truths[:, None]).sum(axis=1), (truths >= truths[:, None]).sum(axis=1)
        held.append(all(row.rank_low <= b and w <= row.rank_high for row, b, w in zip(rows, best, worst, strict=True)))
        in_order.append(all(row.rank == place for row, place in zip(rows, best, strict=True)))
    where = f"10 systems over {100 * spread:g} points, {items:,} items"
    return [rate(f"{where}: every range holds", held, least=0.95), rate(f"{where}: every plain rank holds", in_order)]


STUDIES = [
    Study(
        name="Leaderboard: winner",
        textbook="Wald",
        settings=[
            *grid(items=(30, 300), systems=(3,), accuracy=(0.7, 0.97), spread=(0, 0.2)),
            *grid(items=(30, 300), systems=(20,), accuracy=(0.7,), spread=(0, 0.2)),
        ],
        ordinary=lambda at: at["items"] >= 100,
        why_wide="It must hold for whichever system wins, so one of its ends is corrected for their number.",
        draw=winner,
        trials=1000,
    )
]
