"""The section of a report that draws both sides' curves."""

import numpy as np

from evalverdict.analyses.verdicts.curves import Curve
from evalverdict.analyses.verdicts.records import curves_of
from evalverdict.analyses.verdicts.runs import VerdictRequest
from evalverdict.contract.text import short
from evalverdict.reports.content.charts import Axis, Band, CurveChart
from evalverdict.reports.content.report import Section

_MOST_POINTS = 200


def curves_section(request: VerdictRequest) -> list[Section]:
    spec = request.metric_spec
    curves = {side: curves_of(side, runs, spec) for side, runs in request.judged_sides(spec).items()}
    if not (bands := [band for side, own in curves.items() if own and (band := _band(side, own, spec.window))]):
        return []
    text = f"Each line is a side's mean {short(spec.name)} by step. Its band spans that side's runs."
    text += f" The curves are smoothed over {spec.window:,} points." * (spec.window > 1)
    across, axis = (
        Axis(step for band in bands for step in band.steps),
        Axis(end for band in bands for end in (*band.low, *band.high)),
    )
    return [Section("Curves", chart=CurveChart(bands, across, axis, text))]


def _band(side: str, curves: list[Curve], window: int) -> Band | None:
    """Only the steps that all of the side's runs span are drawn, or the mean would jump where one of them ends."""
    smoothed = [curve.smoothed(window) for curve in curves]
    first, last = max(steps[0] for steps, _ in smoothed), min(steps[-1] for steps, _ in smoothed)
    if first >= last:
        return None
    spanned = np.unique(np.concatenate([steps for steps, _ in smoothed]).clip(first, last))
    at = spanned[np.linspace(0, len(spanned) - 1, min(len(spanned), _MOST_POINTS)).round().astype(np.intp)]
    values = np.array([np.interp(at, *each) for each in smoothed])
    return Band(side, *(each.tolist() for each in (at, values.mean(axis=0), values.min(axis=0), values.max(axis=0))))
