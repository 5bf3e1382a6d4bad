"""What one would write without evalverdict, as a FastAPI app to measure against."""

from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel
from scipy import stats

app = FastAPI()


class Run(BaseModel):
    seed: int
    metrics: dict[str, float]


class Runs(BaseModel):
    metric_spec: dict[str, Any]
    baseline: list[Run]
    candidate: list[Run]


class Scores(BaseModel):
    scores: list[float]


class Sides(BaseModel):
    baseline: Scores
    candidate: Scores


@app.get("/healthz")
@app.post("/empty")
async def empty() -> dict[str, str]:
    return {}


# On the event loop, which is the faster place for so small a job.
@app.post("/ttest")
async def ttest(runs: Runs) -> dict[str, float]:
    name = runs.metric_spec["name"]
    result = stats.ttest_rel(*([run.metrics[name] for run in side] for side in (runs.candidate, runs.baseline)))
    return {"p_value": float(result.pvalue)}


@app.post("/parse")
async def parse(sides: Sides) -> dict[str, int]:
    return {"n": len(sides.baseline.scores)}
