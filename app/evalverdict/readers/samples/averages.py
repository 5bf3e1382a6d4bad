"""Which average of its tasks a file's own figure is."""

from collections import Counter
from collections.abc import Mapping
from statistics import fmean
from typing import Any

import numpy as np

from evalverdict.analyses.intervals.mean import MeanRequest, mean_interval
from evalverdict.contract.requests import parse
from evalverdict.designs.scores import Average, Missing
from evalverdict.readers.options import ScoreFileOptions
from evalverdict.readers.samples.headlines import is_reproduced, own_figure, whole_headline
from evalverdict.readers.samples.part import Systems, all_parts


def default_average(
    systems: Systems, scores: Mapping[str, dict[str, Any]], options: ScoreFileOptions
) -> dict[str, Any]:
    """The options that reproduce the figure which covers all tasks. None are needed for the average over items."""
    if options.average or options.by_task:
        return {}
    if any(part.meaning.statistic for part in all_parts(systems)):
        return _of_statistics(systems, scores)
    fitting, sizes = {"items", "tasks", "sizes"}, {}
    for name, parts in systems.items():
        headline, own = whole_headline(parts), scores[name]
        if headline is None or "tasks" not in own or np.ma.count(own["scores"]) == 0:
            continue
        columns = {column: own.get(column) for column in ("scores", "items", "tasks", "weights")}
        mean = mean_interval(parse(MeanRequest, columns | {"missing": Missing.DROP}))
        means, sizes = [task.estimate for task in mean.tasks or ()], {t.name: t.n_items for t in mean.tasks or ()}
        # With weights, a group that counts its tasks by their items differs from one ratio over all of them.
        found = {"items": mean.estimate, "tasks": fmean(means), "sizes": fmean(means, list(sizes.values()))}
        fitting &= {kind for kind, figure in found.items() if is_reproduced(headline, parts[0], figure)}
    if not fitting or "items" in fitting:
        return {}
    return {"average": Average.TASKS, "task_weights": None if "tasks" in fitting else sizes}


def _of_statistics(systems: Systems, scores: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    """A tool works a statistic out for each task by itself, as the tasks' classes or languages differ."""
    name, parts = next(iter(systems.items()))
    if "tasks" not in scores[name] or len(parts) == 1:
        return {}
    sizes, by_size = Counter(scores[name]["tasks"]), False
    if (headline := whole_headline(parts)) and sizes.keys() == {task for part in parts for task in part.tasks}:
        figures = list(map(own_figure, parts))
        weighted = fmean(figures, [len(part.scores) for part in parts])
        by_size = not is_reproduced(headline, parts[0], fmean(figures)) and is_reproduced(headline, parts[0], weighted)
    return {"average": Average.TASKS, "task_weights": dict(sizes) if by_size else None}
