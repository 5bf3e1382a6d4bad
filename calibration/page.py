"""docs/calibration.md. Every number on it comes from the run."""

import itertools
import math
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from calibration import hanna
from calibration.figures import Figure
from calibration.saved import load, path_of
from calibration.study import WIDEST, Cell, Rates, Study
from calibration.suite import SECTIONS, STUDIES

_INTRODUCTION = """# Calibration

How often each 95% interval holds the truth, and what the safety costs. `make calibrate` writes this page, in about
{minutes:.0f} minutes of processor time. It calls the functions that the routes call. The settings are in
`calibration/`, and each study's results in [a file of its own](calibration). To run only some, give their files' names:
`make calibrate STUDIES="an-expensive-loop seeds-welch"`.

A default is held to two bars.

- **It covers.** An exact method covers at least 95%, and has at most 5% false positives, in every setting. Any other
  covers at least 93%. A setting under the bar is a miss, whether or not the result warns. A null interval claims
  nothing, and counts as covering.
- **It is no wider than it must be.** On ordinary data it is at most 1.25 times the ideal width, or this page says why
  not. The ideal is a normal interval that knew the estimate's true SD.

The worst figures are those of these settings, and other data can do worse.

Plain 0/1 methods are enumerated; outcomes rarer than 1e-7 count as misses. The rest are seeded simulations of 1,000 to
4,000 trials a setting, with a standard error of 0.3 to 0.7 points, so the worst of many settings reads a little low.

## Coverage

Each cell is ours, then the textbook's in brackets. "Ordinary" data has 100 or more items, 50 or more equal clusters or
200 unequal ones, at up to 90% accuracy; 200 or more mild continuous scores; or 5 or more normal seeds. Unequal sizes
are lognormal: of 20 clusters, the largest is 50 times the smallest. Such a set of 50 clusters always warns. An ordinary
suite has 200 items in tasks of 5 or more, or 26 games; ordinary weights have a log SD of 0.5. An ordinary judge has
100 or more labels, and ordinary battles have 50 or more prompts.
"""
_COSTS = """
![Worst coverage at each size, for every method and its textbook counterpart](calibration.png)

## False positives, power and width

False positives are the worst over the settings with no true difference, and power is the mean over the others. A
textbook method that does not cover gets its extra power from its extra false positives. The first two widths are
medians over all settings, and the last is the worst on ordinary data.
"""
_WIDE = """
## Why some intervals are wider

These are over 1.25 times the ideal width on some ordinary data. A width of 1.5 is like needing 2.25 times the data.
"""
_MISSES = """
## Misses that no warning catches

In these misses, a wrong interval with no warning comes over 7% of the time. A few seeds from a long-tailed
distribution often look symmetric, so no warning can see the tail: use the log scale for positive metrics, or add seeds.
Wilson's coverage is a sawtooth that dips at a few sizes; `clopper_pearson` has no such dips. For a mean,
`/v1/intervals/mean` is safer than the bootstrap. A suite's mean can hang on one game with a long tail, and then
fails as a few skewed seeds do. Three example sets a side are too few if only one side is moved by them, and by much. A
simulated setting within half a point of the bar may be on either side of it.
"""
_SETS = """
## Example sets

These rows are comparisons on 200 0/1 items at 70%, with 10 points between the systems. A `set_sd` of 0.05 moves
accuracy by about 1 point from set to set, 0.3 by about 6, and 0.6 by about 11. First, each side has its own sets.
"""
_ONE_SIDE = """
Next, only the candidate's sets move it. The baseline has none, or with `baseline_sets` has some that do not move it.
The degrees of freedom are then too hopeful whenever a few sets agree by chance, so `few_replicates` asks for five.
"""
_CLUSTERS = """
## Clusters

A comparison of 0/1 scores on clusters adds [a term](methods.md#two-systems) to its variance, for the cluster unlike
the others that may not have been drawn. It is dear near 100%. These rows are clusters of 10 items each. At 70% the
systems are 10 points apart, and at 99% a third of a point.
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
_LEAST_POWER = {("sets", 3, 0.05): 0.8, ("clusters", 20, 0.7): 0.7}
_NOTES = {
    "Plans": "True power is enumerated for the exact McNemar test, the pooled z-test and Fisher's test, and is "
    "SciPy's noncentral t for the t-test. The plan for the z-test is its formula, which can fall just short.",
    hanna.TITLE: "These are real ratings of coherence, for 96 stories from each of 11 systems, by ChatGPT and by the "
    "crowd workers of HANNA (dig-team/hanna-benchmark-asg, MIT). Each trial hides all but a few of the people's "
    "ratings, and the truth is the mean of all 96. The rows of 96 keep those very stories, so they cover more than "
    "promised: an interval also allows for other stories. The rows of 1,000 draw them with replacement. Each system "
    "has 1,000 trials. To run this part, name the file: `make calibrate STUDIES=a-judge-on-hanna HANNA=ratings.csv`.",
    "Repeated looks": "There is no true difference, and the loop stops at its first `improved` or `regressed`. One "
    "side skewed makes the differences skewed, which the test for seeds assumes away.",
    "What loops cost": "A gain is in SDs of the paired differences. The loops that obey `next_step` are `sequential` "
    "with `max_n`, start at 5 seeds or 200 items, and meet gains of nothing, of over the threshold, and of twice that.",
    "Many hypotheses": "Ten seeds each, all against one shared baseline; a real gain is 1.5 SD. A false `regressed` "
    "counts as a false discovery too.",
    "An expensive loop": "Each figure is over 200 queues of 100 hypotheses. Half do nothing, 30% harm and 20% help, by "
    "an exponential amount with a mean of 3 SDs of one run. Runs are normal, and the threshold is 1 SD. The loop is "
    "unpaired and `sequential`, with `max_n` 10, `futility` 0.1 and the true `noise`, and adds one run at a time. An "
    "adopted candidate becomes the champion and keeps its runs; the champion's runs are counted too. The share kept is "
    "the last champion's true gain over the sum of all the true gains on offer. Wald's sequential test is the limit "
    "that no real loop can reach, as it pays nothing to learn the baseline or the noise.",
    "Changes to the loop": "The same queues, with one thing changed in each row.",
    "One change that does nothing": "In a queue the champion was picked partly for its luck, which makes it harder for "
    "a no-op to win. Here the same loop meets a baseline of 10 fresh runs. The last three rows break the test's "
    "assumptions, so it promises nothing for them.",
    "Where the loop loses": "The same queues, but the mean effect is 1 SD, and adopting a no-op costs nothing.",
    "Unequal groups": "False verdicts at one look, on normal runs with no true difference. The smaller group is the "
    "candidate, and is the noisier one where the row says so. `pooled` assumes equal noise, and is wrong to use there.",
    "A nightly dashboard": "One batch judges tonight's run of 40 independent, normal metrics against the last 28 "
    "nights, with `pooled` and a threshold of 0.",
}


def _table(header: str, rows: Iterable[Iterable[object]]) -> str:
    lines = [header.split(" | "), ["---"] * len(header.split(" | ")), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _both(cells: list[Cell], summary, field: str) -> str:
    ours, textbook = (summary([getattr(getattr(cell, side), field) for cell in cells]) for side in ("ours", "textbook"))
    return f"{ours:.1%} ({textbook:.1%})"


def _coverage(study: Study, cells: list[Cell]) -> Iterator[object]:
    misses = sum(not study.meets_bar(cell) for cell in cells)
    yield study.name
    yield from (_both(cells, summary, "coverage") for summary in (min, np.mean))
    yield f"**not met** in {misses:,} of {len(cells):,}" if misses else f"met in all {len(cells):,}"
    yield study.textbook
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
    yield f"{widest:.2f}: {'met' if widest <= WIDEST else '**not met**'}"


def _power(cell: Cell, axes: tuple[str, ...]) -> str:
    least = _LEAST_POWER.get((axes[0], *(cell.setting[axis] for axis in axes)))
    promise = f", {_promise(Figure('', cell.ours.excludes_zero, least=least, style='.0%'))}" if least else ""
    return _both([cell], min, "excludes_zero") + promise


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
    return _table(" | ".join([*axes, "coverage", "power", "width / ideal", "warns"]), rows)


def _coverage_table(cells: list[Cell], *axes: str, **only: object) -> str:
    rows = (
        (*(cell.setting[axis] for axis in axes), _both([cell], min, "coverage"), f"{cell.times_ideal:.2f}")
        for cell in cells
        if only.items() <= cell.setting.items()
    )
    return _table(" | ".join([*axes, "coverage", "width / ideal"]), rows)


def _where(cell: Cell) -> str:
    return ", ".join(f"{name} {value}" for name, value in cell.setting.items())


def _value(figure: Figure) -> str:
    return format(figure.value, figure.style) + (f" ± {figure.error:{figure.style}}" if figure.error else "")


def _promise(figure: Figure) -> str:
    bound, words = (figure.least, "at least") if figure.least > -math.inf else (figure.most, "at most")
    return f"{words} {bound:{figure.style}}: {'met' if figure.holds() else '**not met**'}" if bound < math.inf else ""


def _figures(figures: list[Figure]) -> str:
    if not figures[0].column:
        return _table("what | measured | promise", ((each.label, _value(each), _promise(each)) for each in figures))
    rows = (
        [label, *(_value(each) + (f" ({_promise(each)})" if _promise(each) else "") for each in row)]
        for label, row in itertools.groupby(figures, lambda figure: figure.label)
    )
    return _table(" | ".join(["what", *dict.fromkeys(figure.column for figure in figures)]), rows)


def page_text(folder: Path) -> str:
    """From the results that are saved in `folder`."""
    # One section needs a file of ratings, and has no results until that has been given.
    sections = [title for title in SECTIONS if title != hanna.TITLE or path_of(folder, title).exists()]
    saved = {title: load(folder, title) for title in (*STUDIES, *sections)}
    cells = {title: saved[title].rows for title in STUDIES}
    measured = [(STUDIES[name], each) for name, each in cells.items()]
    misses = [(study, cell) for study, each in measured for cell in each if not study.covers_or_warns(cell)]
    parts = [
        _INTRODUCTION.format(minutes=sum(each.seconds for each in saved.values()) / 60),
        _table(
            "method | worst | mean | the bar | textbook | worst, covered or warned | warns on ordinary data",
            (_coverage(*each) for each in measured),
        ),
        _COSTS,
        _table(
            "method | false positives | power | width / textbook's | width / ideal | the bar, on ordinary data",
            (_costs(*each) for each in measured),
        ),
        _WIDE,
        _table(
            "method | widest setting | why",
            (
                (study.name, _where(widest), study.why_wide or "**unexplained**")
                for study, each in measured
                if (widest := study.widest(each)).times_ideal > WIDEST
            ),
        ),
        _MISSES,
        _table(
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
    ]
    for title in sections:
        parts += [f"\n## {title}\n", *([f"{textwrap.fill(_NOTES[title], 120)}\n"] if title in _NOTES else [])]
        parts.append(_figures(saved[title].rows))
    return "\n".join(parts) + "\n"
