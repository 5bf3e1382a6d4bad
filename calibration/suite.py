"""Everything that is measured."""

from collections.abc import Callable
from functools import partial

from calibration import (
    battles,
    boards,
    bootstraps,
    classifiers,
    continuous,
    counts,
    folds,
    games,
    hanna,
    histories,
    items,
    judges,
    looks,
    loops,
    obeyed_queues,
    promises,
    queues,
    races,
    relative,
    rivals,
    series,
    suites,
    tails,
    texts,
)
from calibration.figures import Figure
from evalverdict.stats.mcnemar import ExactMcNemar, ScoreMcNemar
from evalverdict.stats.two_proportions import FisherExact, PooledZ

STUDIES = {
    study.name: study
    for module in (
        counts,
        items,
        continuous,
        relative,
        bootstraps,
        boards,
        suites,
        games,
        judges,
        battles,
        classifiers,
        tails,
        texts,
    )
    for study in module.STUDIES
}
# Each takes the share of the full number of trials to run.
SECTIONS: dict[str, list[Callable[[float], list[Figure]]]] = {
    "Intervals against p-values": [
        *(partial(promises.paired_agreement, method) for method in (ExactMcNemar, ScoreMcNemar)),
        *(partial(promises.group_agreement, method) for method in (PooledZ, FisherExact)),
    ],
    "Plans": [partial(promises.plan_power, kind) for kind in ("paired", "unpaired", "unpaired exact", "means")],
    "Rank ranges": [partial(boards.rank_ranges, *setting) for setting in ((100, 0), (1000, 0), (1000, 0.1))],
    hanna.TITLE: hanna.TASKS,
    "Ranks and biases in battles": battles.PROMISES,
    "False positives of BLEU": texts.TASKS,
    folds.TITLE: folds.TASKS,
    "Repeated looks": [
        partial(loops.looks_at_seeds, "normal", False),
        *(partial(loops.looks_at_seeds, metric, True) for metric in ("normal", "skewed", "coarse", "one side skewed")),
        *(partial(loops.looks_at_items, scores) for scores in ("0/1", "skewed", "5 samples an item")),
    ],
    looks.TITLE: looks.TASKS,
    "Obeying the advice": [
        partial(loops.obeying_default_advice, max_n, paired) for paired in (True, False) for max_n in (None, 30)
    ],
    "Giving up on items": [partial(loops.giving_up_on_items, gain) for gain in (0.1, 0.0)],
    "Noise that is out of date": [partial(loops.stale_noise, times, gain) for times in (1, 4) for gain in (0, 2)],
    "What loops cost": [
        *(partial(loops.seeds_to_find, gain) for gain in (2, 1)),
        loops.fixed_size_power,
        *(partial(loops.obeying_next_step, unit) for unit in ("seeds", "items")),
    ],
    "Many hypotheses": [
        *(partial(loops.many_hypotheses, mode, 0) for mode in ("stream", "benjamini_hochberg", "holm")),
        *(partial(loops.many_hypotheses, mode, 20) for mode in ("none", "stream", "benjamini_hochberg", "holm")),
    ],
    "An expensive loop": [*obeyed_queues.HEADLINE, *queues.WAYS_TO_JUDGE],
    "Other queues": obeyed_queues.OTHER_TERMS,
    "False verdicts in a queue": obeyed_queues.NO_CHANGE,
    "Noise that changes": obeyed_queues.CHANGING_NOISE,
    "The total of a queue": obeyed_queues.TOTALS,
    "Changes to the loop": queues.VARIATIONS,
    "One change that does nothing": queues.NO_OPS,
    "Where the loop loses": [*obeyed_queues.SMALL_GAINS, *queues.SMALL_GAINS],
    "Unequal groups": [
        *(partial(histories.unequal_groups, *sizes, 1) for sizes in ((2, 5), (2, 30), (3, 30), (4, 30), (5, 30))),
        *(partial(histories.unequal_groups, few, 30, 3) for few in (1, 2, 3, 5)),
    ],
    **races.SECTIONS,
    **series.SECTIONS,
}


def lacking() -> dict[str, str]:
    """The sections that cannot run here, each with what it needs. They keep their saved results."""
    tools = None if rivals.PYTHON.exists() else "run `make calibrate`, which installs the other tools"
    needs = {
        hanna.TITLE: None if hanna.given() else "set HANNA to the file of ratings: see calibration/hanna.py",
        series.BESIDE_RIVALS: tools,
        series.REAL: tools
        if series.labelled_file()
        else "set LABELLED to the file of series: see calibration/series.py",
    }
    if not races.tables_folder():
        needs |= dict.fromkeys(races.NEED_TABLES, "set TABLES to the folder of real tables: see calibration/races.py")
    return {title: need for title, need in needs.items() if need}
