"""docs/calibration.md: the few results that a reader decides by. Every number on it comes from the run."""

from collections.abc import Iterator
from pathlib import Path

from calibration import races, series
from calibration.figures import Figure
from calibration.markup import promise, section, table
from calibration.saved import at_hand, load
from calibration.study import Cell, Study
from calibration.suite import STUDIES

_INTRODUCTION = """# Calibration

We try each method on made-up data whose truth is known, and count how often it is right. This page has the results
that you are likely to decide by. [The full tables](calibration-tables.md) have the rest, and say how all were measured.
`make calibrate` writes both pages. A figure after ± is a simulation's standard error.
"""
SUMMARY_SECTIONS = {
    "An expensive loop": "This is [a queue](queues.md), beside other ways to judge the same hypotheses. Each figure is "
    "over 200 queues of 100 hypotheses. Half of them do nothing (no-ops), 30% harm and 20% help. The sizes of their "
    "effects are exponential, with a mean of 3 standard deviations (SDs) of one run. Runs are normal. Every run "
    "counts, the champion's too. The share kept is the last champion's true gain, divided by the sum of all the true "
    "gains on offer.\n\n"
    "A queue begins with an empty log, and has every option at its default. On one machine it goes through "
    "`run_queue`. On four it goes through `advance_queue`, and runs take from 0.5 to 1.5 times the usual time.\n\n"
    "The other tests have a threshold of 1 SD. [The loop on `/v1/verdicts`](loops.md#one-hypothesis-at-a-time) has "
    "`max_n` 10 and `futility` 0.1. No real loop can match Wald's sequential test, which is told the baseline and the "
    "noise for free.",
    "Where the loop loses": "These are the same queues, but the mean effect is only 1 SD. If adopting a no-op costs "
    "you nothing, two seeds do better here.\n\n"
    "No rule for giving up can close that gap, since a queue that never gives up still falls short. Two rows give up "
    "by the true distribution of the effects, which is the most that a log could teach. For the runs that they spend, "
    "they keep little more than a plain `futility` does, so queues do not learn that distribution.",
    "Obeying the advice": "A program starts with 3 seeds of a change that does nothing, and obeys `next_step`. "
    "It reads no warnings. Runs are normal and differ by 5%, and every other option is at its default. Without `max_n` "
    "it gets one t-test, whose level is 5%.",
    "Repeated looks": "Here there is no true difference. We ask again after each new seed or batch of items, and stop "
    'at the first `improved` or `regressed`. "One side skewed" makes the differences skewed, and the test for seeds '
    "assumes that they are not.",
    races.REAL: "This is [a race](races.md) beside four published methods, each with 5% or 10% of a table's scores. A "
    "figure is the mean *regret* of 2,000 races: how many points the pick's mean over all items is under the best "
    "system's. The sum must be no more than that of successive rejects, and at most half of UCB-E's.\n\n"
    "SWE-bench Verified has 134 agents on 500 items (dariakryvosheieva/agent-psychometrics, MIT). MBPP+ has 59 models "
    "on 378 items, and CRUXEval 37 on 800 (crux-eval/eval-arena, MIT). Our method was designed with these in view. "
    "[Simulated tables](calibration-tables.md#the-best-of-many) show where it gains less.",
    races.VERDICTS: "Here 200 candidates race a baseline on 500 items, for 10% of the scores. None is truly better. "
    "Each row is over 2,000 races. Skewed scores are exponential. The interval is for the winner's true difference. "
    "The test may spend all of the 2.5%, so chance alone can put a row an error or two above it.",
    series.BESIDE_RIVALS: "Each figure is over 4,000 [series](series.md) of 100 points, and all three tools get the "
    "same ones. A false alarm is any change in a steady series. A step is in normal noise, and counts as found if a "
    "change is within five points of it. AR(1) 0.5 means that neighbouring nights have a correlation of 0.5, and t(3) "
    "is noise with heavy tails.\n\n"
    "Every option of ours is at its default, and so is Apache Otava 0.8.0's. ruptures 1.1.10 runs `KernelCPD` with a "
    "linear kernel, on the series divided by its SD, with a penalty of 3 ln n.",
    series.REAL: "These are the first 1,500 points of 12 series of round-trip times from RIPE Atlas, with 50 changes "
    "that the authors of WenqinSHAO/rtt (MIT) labelled. Each series is a request of its own, with the settings above. "
    "Our method was designed with these series in view, so expect a lower F1 on others. Pieces of 375 points are too "
    "short for it to tell small steps from wander. To run this part, name the file: "
    "`make calibrate STUDIES=changes-in-real-series LABELLED=latency.csv`.",
    series.NIGHTLY: "One series is posted again each night, from its first. Each figure is over 1,000 histories. A "
    "false alarm counts even if it is gone the next night. The bad nights include the first.",
}
_COVERAGE = """
## How often an interval holds the truth

A 95% interval should hold the truth 95 times in 100. The share of times that it really does is its *coverage*. The
table gives each method's worst coverage over all the settings that we tried, beside that of the textbook method. The
settings include very small and very skewed data sets, but your data can still do worse.

An exact method must cover at least 95%, with at most 5% false positives. Any other must cover at least 93%. A setting
below that is a miss, even if the result carries a warning.
"""
_ADVICE = """
![Worst coverage at each size, for every method and its textbook counterpart](calibration.png)

## What to do about the misses

Most misses come with [a warning](warnings.md). [These do not](calibration-tables.md#misses-that-no-warning-catches):

- **A few seeds of a metric with a long tail.** They often look symmetric, so no warning can see the tail. Use the log
  scale for positive metrics, or add seeds. A suite's mean fails in the same way when one game has a long tail.
- **Wilson's interval at a few small sizes.** Its coverage dips there. `clopper_pearson` has no such dips.
- **Three example sets a side**, when they move one side much and the other not at all. Use five.

Safety has a price too. [Some intervals are wider](calibration-tables.md#why-some-intervals-are-wider) than the ideal,
above all with three seeds, with systems that seldom disagree, and with few labels for a very good judge.
"""


def _worst_coverage(study: Study, cells: list[Cell]) -> Iterator[str]:
    misses = sum(not study.meets_bar(cell) for cell in cells)
    yield study.name
    worst = min(cell.ours.coverage for cell in cells)
    yield f"{worst:.1%}" + (f" ({promise(Figure('', worst, least=study.least, style='.0%'))})" if study.least else "")
    yield f"**{misses:,}** of {len(cells):,}" if misses else f"none of {len(cells):,}"
    yield f"{min(cell.textbook.coverage for cell in cells):.1%} ({study.textbook})"


def page_text(folder: Path) -> str:
    """From the results that are saved in `folder`."""
    parts = [
        _INTRODUCTION.rstrip(),
        *(
            section(title, SUMMARY_SECTIONS[title], load(folder, title).rows)
            for title in at_hand(folder, SUMMARY_SECTIONS)
        ),
        _COVERAGE,
        table(
            "method | our worst coverage | settings that miss | the textbook's worst coverage",
            (_worst_coverage(study, load(folder, name).rows) for name, study in STUDIES.items()),
        ),
        _ADVICE,
    ]
    return "\n".join(parts)
