"""docs/calibration-tables.md: every result that the short page leaves out."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from calibration import hanna, races, series
from calibration.figures import Figure
from calibration.markup import promise, section, table
from calibration.page import SUMMARY_SECTIONS
from calibration.saved import at_hand, load
from calibration.study import Cell, Rates, Study
from calibration.suite import SECTIONS, STUDIES

_INTRODUCTION = """# Calibration: the full tables

Read [Calibration](calibration.md) first. `make calibrate` writes this page, in about {minutes:.0f} minutes of processor
time. It calls the same functions as the routes do. The settings are in `calibration/`, and each study's results are in
[a file of its own](calibration). To run only some studies, give their files' names:
`make calibrate STUDIES="an-expensive-loop seeds-welch"`.

For plain 0/1 methods we go through every possible outcome, and count those rarer than 1e-7 as misses. The other
figures come from seeded simulations, most with 1,000 to 10,000 trials a setting. Their standard error is then 0.2 to
0.7 points, so the worst of many settings reads a little low. A null interval claims nothing, and counts as covering.

Where a cell has two figures, ours comes first and the textbook's is in brackets.

## Ordinary data

On ordinary data, warnings should be rare, and an interval should be at most 1.25 times the ideal width. For comparisons
of classifiers, quantiles and texts the limit is 1.15. The ideal is a normal interval that knows the estimate's true SD.

| kind of data | what counts as ordinary |
| --- | --- |
| 0/1 scores | 100 or more items, at up to 90% accuracy |
| clusters | 50 or more equal ones, or 200 unequal ones |
| continuous scores | 200 or more, without a long tail |
| seeds | 5 or more, with normal noise |
| suites | 200 items in tasks of 5 or more, or 26 games |
| weights | a log SD of 0.5 |
| judges | 100 or more labels |
| battles | 50 or more prompts |
| classifiers and texts | 300 items, without rare classes or near-perfect systems |
| quantiles | 300 lognormal scores, up to p95 |

Unequal clusters have lognormal sizes: of 20, the largest is 50 times the smallest. A set of 50 such clusters always
gets a warning.

## Coverage and warnings

"Covered or warned" is the share of trials in which the interval held the truth or the result carried a warning.
"""
_COSTS = """
## False positives, power and width

False positives are the worst over the settings with no true difference, and power is the mean over the others. A
textbook method that does not cover gets its extra power from its extra false positives. The first two widths are
medians over all settings. The last column has the worst width on ordinary data, against its limit.
"""
_WIDE = """
## Why some intervals are wider

These are wider than their limit on some ordinary data. A width of 1.5 is like needing 2.25 times the data.
"""
_MISSES = """
## Misses that no warning catches

In these settings, over 7% of the trials give a wrong interval and no warning. A simulated setting within half a point
of 93% may truly be on either side of it.
"""
_SETS = """
## Example sets

These rows are comparisons on 200 0/1 items at 70%, with 10 points between the systems. A `set_sd` of 0.05 moves
accuracy by about 1 point from set to set, 0.3 by about 6, and 0.6 by about 11. First, each side has its own sets.
"""
_ONE_SIDE = """
Next, only the candidate's sets move it. The baseline has none, or with `baseline_sets` has some that do not move it.
Three sets can agree by chance, which makes the degrees of freedom too hopeful. So `few_replicates` asks for five.
"""
_CLUSTERS = """
## Clusters

A comparison of 0/1 scores on clusters adds [a term](methods.md#two-systems) to its variance, for the cluster unlike
the others that may not have been drawn. Near 100% it costs much power. These rows are clusters of 10 items each.
At 70% the systems are 10 points apart, and at 99% a third of a point.
"""
_SUITES = """
## Suites

The textbook here is the stratified percentile bootstrap, with 1,000 resamples. First come macro averages of 0/1 scores
at 70%, with 10 points between the systems. "3 beside 500" is a task of 3 items and a task of 500.
"""
_RATIOS = """
Next are word error rates of 18% and 15%, on utterances whose lengths have a log SD of `weight_sd`.
"""
_GAMES = """
Last are the interquartile means of unpaired runs. Each `suite` is one draw of games with very different levels and
lognormal runs; in suites 4 and 5 the runs differ little. The candidate scores so many `times` the baseline. The truth
is the mean of what is left after the same cuts, which take a whole number of runs.
"""
_JUDGES = """
## Judges

The textbook here is ppi-python 0.2.3's `ppi_mean_ci`, with its defaults. It has no clusters, and its NaN for a judge
that never varies counts as a miss. A useless, fair, good or nearly perfect judge gives the people's own score 0, 60, 90
or 98% of the time, and otherwise guesses leniently. These rows have 2,000 items, of which 95% pass.
"""
_BATTLES = """
## Battles

The textbook here is our own interval without `clusters`. Each system's strength moves from prompt to prompt, with an SD
of `prompt_sd`, and the best is `spread` ahead of the worst. Both are in log odds, of which 1 is 174 rating points.
`ties` is their share between equal systems. Each row is the interval of one system's rating.
"""
_STATISTICS = """
## Statistics

A comparison of classifiers or texts adds [a term](methods.md#statistics-of-items) to its variance, for the mistakes
that were not drawn. The textbook is the jackknife without it, which for AUC is DeLong's method. The term costs most
where a class is rare or the systems seldom differ. These rows have 300 items, and calibration/classifiers.py defines
each `kind`. A rare class has 3 to 6% of the items.
"""
_QUANTILES = """
Next are quantiles of lognormal latencies, whose logs have a correlation of 0.7 when paired. In the "slow tail", 8% of
the candidate's are five times as slow.
"""
_LEAST_POWER = {("sets", 3, 0.05): 0.8, ("clusters", 20, 0.7): 0.7}
_NOTES = {
    "Plans": "True power is enumerated for the exact McNemar test, the pooled z-test and Fisher's test, and is "
    "SciPy's noncentral t for the t-test. The plan for the z-test is its formula, which can fall just short.",
    hanna.TITLE: "These are real ratings of coherence, for 96 stories from each of 11 systems, by ChatGPT and by the "
    "crowd workers of HANNA (dig-team/hanna-benchmark-asg, MIT). Each trial hides all but a few of the people's "
    "ratings, and the truth is the mean of all 96. The rows of 96 keep those very stories, so they cover more than "
    "promised: an interval also allows for other stories. The rows of 1,000 draw them with replacement. Each system "
    "has 1,000 trials. To run this part, name the file: `make calibrate STUDIES=a-judge-on-hanna HANNA=ratings.csv`.",
    races.SIMULATED: "Each figure is the mean regret, in points, of 1,000 [races](races.md), each on a new table. "
    "Rejects, halving and even spending give all systems the same items. The first two spend what a short table leaves "
    "over, and UCB-E has a = 1. With rare successes, the systems differ most on items that hardly any of them solves. "
    "To run [the real tables](calibration.md#races-on-real-tables) too, set `TABLES` to their folder.",
    races.TOP_THREE: "With `keep: 3`, this is how many of the true best three are among the winners, over 400 races.",
    "Looks at any design": "These designs have only an approximate sequential test. Each loop looks 15 times, and "
    "stops at the first `improved` or `regressed`. A look adds 10 items, 10 clusters, 40 judged items with 10 labels, "
    "or one seed on every task. There are 1,000 loops without a true difference, and 200 with a gain.\n\n"
    "The baseline is steady, and only the candidate has a long tail, which is the hardest case. Skewed scores are "
    "lognormal, and their logs have a standard deviation of 1. Rare ones are perfect one time in 20, and else 0. "
    "The gain is one standard deviation of the candidate, or 10 points on 0/1 scores that start at 90%. A look at "
    "a classifier or a quantile adds 30 items, drawn as in [the studies of statistics](#statistics).\n\n"
    "No test can allow for an outcome that it has not seen and whose size has no bound. So where scores can be "
    "anything and a rare one decides the mean, first look when you have seen several such.",
    "False positives of BLEU": "Two made-up systems translate 300 lines, and a coin decides which of each line's two "
    "translations goes to which.",
    "Cross-validation": "False verdicts on 1,000 data sets of 200 rows and two classes. Both sides use the same "
    "scikit-learn classifier, each on its own five features. All features are alike, so the sides are equally good.",
    "Giving up on items": "A loop adds 10 right-or-wrong items at a time, with `max_n` 400 and `futility` 0.1. The "
    "baseline scores 64%. The loop gives up only after a quarter of `max_n`.",
    "Noise that is out of date": "One look at 6 unpaired, normal runs a side.",
    "What loops cost": "A gain is in SDs of the paired differences. The loops that obey `next_step` are `sequential` "
    "with `max_n`, start at 5 seeds or 200 items, and meet gains of nothing, of over the threshold, and of twice that.",
    "Many hypotheses": "Ten seeds each, all against one shared baseline; a real gain is 1.5 SD. A false `regressed` "
    "counts as a false discovery too.",
    "Other queues": "These are the queues of [the expensive loop](calibration.md#an-expensive-loop) on one machine, "
    "with one thing changed in each row. Each row has 20,000 hypotheses.",
    "False verdicts in a queue": "With `futility` off, this is the share of the no-ops that end as `improved` or "
    "`regressed`. Each row has 8,000 hypotheses. The last two rows break the test's assumptions, so it promises "
    "nothing for them.",
    "Noise that changes": "In each of 500 queues of 40, the 21st hypothesis is a large gain that changes the noise. "
    "The later effects average 3 of the new SDs. The gain and the no-ops are those after it.",
    "The total of a queue": "How often the interval of `total` holds the last champion's true gain, in queues of 20 "
    "that adopted something. A row has 1,000 queues, or 6,000 if there are no true changes.",
    "Changes to the loop": "This is [the loop on `/v1/verdicts`](calibration.md#an-expensive-loop), with one thing "
    "changed in each row.",
    "One change that does nothing": "A champion was picked partly for its luck, which makes it harder for "
    "a no-op to win. Here that loop meets a baseline of 10 fresh runs. The last three rows break the test's "
    "assumptions, so it promises nothing for them.",
    "Unequal groups": "False verdicts at one look, on normal runs with no true difference. The smaller group is the "
    "candidate, and is the noisier one where the row says so. `pooled` assumes equal noise, and is wrong to use there.",
    series.PLACES: "Each row has 4,000 series of 100 points with one step. The last three columns count only those in "
    "which a change was reported, so they include the luck that got it reported. With t(3), a step is in units of the "
    "noise's scale, which is 0.58 of its SD.",
    series.HARD: "No series here has a change of level. Each row has 2,000 requests of one series, and 500 of 40.",
    series.STATUS: "Each figure is over 2,000 series. The noise is normal unless the row says otherwise.",
}


def _both(cells: list[Cell], summary, field: str) -> str:
    ours, textbook = (summary([getattr(getattr(cell, side), field) for cell in cells]) for side in ("ours", "textbook"))
    return f"{ours:.1%} ({textbook:.1%})"


def _coverage(study: Study, cells: list[Cell]) -> Iterator[object]:
    yield study.name
    yield _both(cells, np.mean, "coverage")
    yield f"{min(cell.covered_or_warned for cell in cells):.1%}"
    yield f"{np.mean([cell.warned for cell in cells if study.ordinary(cell.setting)]):.1%}"


def _width(ours: Rates, other: float) -> float:
    return ours.width / other if other > 0 else math.nan


def _costs(study: Study, cells: list[Cell]) -> Iterator[object]:
    yield study.name
    for null, summary in ((True, max), (False, np.mean)):
        chosen = [cell for cell in cells if cell.null == null]
        yield _both(chosen, summary, "excludes_zero") if study.tests and chosen else ""
    yield f"{np.nanmedian([_width(cell.ours, cell.textbook.width) for cell in cells]):.2f}"
    yield f"{np.nanmedian([cell.times_ideal for cell in cells]):.2f}"
    widest = study.widest(cells).times_ideal
    yield f"{widest:.2f}: {'met' if widest <= study.most_width else '**not met**'}"


def _power(cell: Cell, axes: tuple[str, ...]) -> str:
    least = _LEAST_POWER.get((axes[0], *(cell.setting[axis] for axis in axes)))
    target = f", {promise(Figure('', cell.ours.excludes_zero, least=least, style='.0%'))}" if least else ""
    return _both([cell], min, "excludes_zero") + target


def _settings_table(cells: list[Cell], *axes: str, **only: object) -> str:
    """The settings that have a true difference, and these values."""
    rows = (
        (
            *(cell.setting[axis] for axis in axes),
            _both([cell], min, "coverage"),
            _power(cell, axes),
            f"{cell.times_ideal:.2f}",
            f"{cell.warned:.0%}",
        )
        for cell in cells
        if not cell.null and only.items() <= cell.setting.items()
    )
    return table(" | ".join([*axes, "coverage", "power", "width / ideal", "warns"]), rows)


def _coverage_table(cells: list[Cell], *axes: str, **only: object) -> str:
    rows = (
        (*(cell.setting[axis] for axis in axes), _both([cell], min, "coverage"), f"{cell.times_ideal:.2f}")
        for cell in cells
        if only.items() <= cell.setting.items()
    )
    return table(" | ".join([*axes, "coverage", "width / ideal"]), rows)


def _where(cell: Cell) -> str:
    return ", ".join(f"{name} {value}" for name, value in cell.setting.items())


def tables_text(folder: Path) -> str:
    """From the results that are saved in `folder`."""
    # Some sections need real files, and have no results until those have been given.
    sections = at_hand(folder, SECTIONS)
    saved = {title: load(folder, title) for title in (*STUDIES, *sections)}
    cells = {title: saved[title].rows for title in STUDIES}
    measured = [(STUDIES[name], each) for name, each in cells.items()]
    misses = [(study, cell) for study, each in measured for cell in each if not study.covers_or_warns(cell)]
    parts = [
        _INTRODUCTION.format(minutes=sum(each.seconds for each in saved.values()) / 60),
        table(
            "method | mean coverage | covered or warned, at worst | warns on ordinary data",
            (_coverage(*each) for each in measured),
        ),
        _COSTS,
        table(
            "method | false positives | power | width / textbook's | width / ideal | width on ordinary data",
            (_costs(*each) for each in measured),
        ),
        _WIDE,
        table(
            "method | widest setting | why",
            (
                (study.name, _where(widest), study.why_wide or "**unexplained**")
                for study, each in measured
                if (widest := study.widest(each)).times_ideal > study.most_width
            ),
        ),
        _MISSES,
        table(
            "method | setting | covered | covered or warned",
            (
                (study.name, _where(cell), f"{cell.ours.coverage:.1%}", f"{cell.covered_or_warned:.1%}")
                for study, cell in misses
            ),
        ),
        _SETS,
        _settings_table(cells["Example sets: comparison"], "sets", "set_sd"),
        _ONE_SIDE,
        _settings_table(cells["Example sets: one side"], "sets", "set_sd", "baseline_sets"),
        _CLUSTERS,
        _settings_table(cells["Clusters: comparison"], "clusters", "accuracy", equal=True),
        _SUITES,
        _settings_table(cells["Macro average: comparison"], "tasks", accuracy=0.7),
        _RATIOS,
        _settings_table(cells["Weights: comparison"], "items", "weight_sd"),
        _GAMES,
        _settings_table(cells["Suite of runs: interquartile mean"], "games", "suite", "seeds", "times", paired=False),
        _JUDGES,
        _coverage_table(cells["Judge: pass rate"], "labels", "judge", rate=0.95),
        _BATTLES,
        _coverage_table(cells["Battles: rating"], "battles", "systems", "prompts", "prompt_sd", "ties", "spread"),
        _STATISTICS,
        _coverage_table(
            [
                cell
                for cell in cells["Classifiers: comparison"] + cells["Texts: comparison"]
                if cell.setting["kind"] in {"ordinary", "rare classes", "near-perfect"}
            ],
            "statistic",
            "kind",
            items=300,
        ),
        _QUANTILES,
        _coverage_table(
            [
                cell
                for cell in cells["Quantiles: comparison"]
                if cell.setting["design"] in {"unpaired", "paired", "slow tail"}
            ],
            "items",
            "quantile",
            "design",
        ),
    ]
    parts += [
        section(title, _NOTES.get(title, ""), saved[title].rows) for title in sections if title not in SUMMARY_SECTIONS
    ]
    return "\n".join(parts) + "\n"
