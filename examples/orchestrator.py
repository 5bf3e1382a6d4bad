"""Works through a queue of hypotheses, running seeds for as long as the service asks: orchestrator.py [URL]"""

import functools
import sys

import httpx
import numpy as np

QUEUE = [
    {"id": "train-longer", "settings": {"steps": 400}},
    {"id": "barely-train", "settings": {"steps": 2}},
    {"id": "more-data", "settings": {"rows": 260}},
    {"id": "tiny-weight-decay", "settings": {"decay": 1e-5}},
    {"id": "huge-learning-rate", "settings": {"rate": 50.0}},
    {"id": "wider-and-longer", "settings": {"width": 48, "steps": 400}},
]
RULES = {
    "metric_spec": {"name": "val_loss", "direction": "lower_is_better", "improvement_threshold": 0.05},
    "guardrails": [{"name": "parameters", "direction": "lower_is_better", "improvement_threshold": 0.5}],
    "sequential": True,
    "max_n": 30,
}
FIRST_SEEDS, MOST_RERUNS = 3, 1


@functools.cache
def train(seed, width=8, steps=100, rate=0.1, decay=0.0, rows=256):
    """Fits a one-layer network to a noisy curve, by gradient descent."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-2, 2, (1000, 2))
    y = np.sin(2 * x[:, 0]) + 0.5 * x[:, 1] + rng.normal(0, 0.1, 1000)
    inner, outer = rng.normal(0, 0.5, (2, width)), np.zeros(width)
    try:
        with np.errstate(over="raise", invalid="raise"):
            for _ in range(steps):
                hidden = np.tanh(x[:rows] @ inner)
                error = (hidden @ outer - y[:rows]) / rows
                inner -= rate * (x[:rows].T @ (np.outer(error, outer) * (1 - hidden**2)) + decay * inner)
                outer -= rate * (hidden.T @ error + decay * outer)
            loss = np.mean((np.tanh(x[500:] @ inner) @ outer - y[500:]) ** 2)
    except FloatingPointError:
        return {"seed": seed, "terminal": "diverged"}
    return {"seed": seed, "metrics": {"val_loss": float(loss), "parameters": inner.size + outer.size}}


def settle(client, hypothesis):
    seeds, reruns = FIRST_SEEDS, 0
    while True:
        runs = {
            "baseline": [train(seed) for seed in range(seeds)],
            "candidate": [train(seed, **hypothesis["settings"]) for seed in range(seeds)],
        }
        reply = client.post("/v1/verdicts", json={"hypothesis_id": hypothesis["id"], **RULES, **runs})
        verdict = reply.raise_for_status().json()
        step = verdict["next_step"]
        if step["action"] == "run_more":
            seeds = step["n_needed"]
        # The service keeps no state, so only its client can know that a crash has come back.
        elif step["action"] == "rerun" and reruns < MOST_RERUNS:
            reruns += 1
            train.cache_clear()
        else:
            return verdict


def work_through(url):
    with httpx.Client(base_url=url) as client:
        return [hypothesis | {"verdict": settle(client, hypothesis)} for hypothesis in QUEUE]


if __name__ == "__main__":
    for done in work_through(sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8000"):
        print(f"{done['id']}: {done['verdict']['rationale']}")
