"""Warnings that more than one analysis gives."""

from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.text import listing
from evalverdict.stats.difference import DifferenceTest
from evalverdict.stats.ttest import lopsided

SKEWED = caveat(
    "skewed",
    "The values are skewed, and there are too few of them for the t distribution to absorb that: the interval may be "
    "too narrow on the side of the long tail. Add more, or use logs for a positive metric.",
)
CONSTANT = caveat(
    "zero_variance",
    "The differences do not vary, so the noise of rounding to the metric's smallest step stands in for their spread. "
    "Check that the seeds or items really differ, or report the metric more finely.",
)

# Wilson's interval covers as little as 84% when about one failure is expected (Brown, Cai and DasGupta 2001).
FEWEST_OUTCOMES = 5
FEW_OUTCOMES = caveat(
    "near_boundary",
    f"Under {FEWEST_OUTCOMES} items' worth of successes or failures were seen, where Wilson's interval can be too "
    "narrow. Add items; for a plain count, `clopper_pearson` is never too narrow.",
)


def too_few(needed: str) -> Caveat:
    return caveat("too_few", f"There is too little data to measure the noise. Give at least {needed}.")


def few_runs(sizes: tuple[int, int], advice: str) -> list[Caveat]:
    """The warning for Welch's test on lopsided groups of these sizes."""
    if not lopsided(*sizes):
        return []
    cause = f"One side has only {min(sizes)} against {max(sizes):,}, which is too few to show its own noise."
    return [caveat("few_runs", f"{cause} {advice}")]


def small_tasks(names: list[str], unit: str) -> list[Caveat]:
    """The warning for tasks whose whole weight lies on one item, cluster or run."""
    message = (
        f"One {unit} is all that {listing(names)} has, which cannot show its noise. "
        f"It was taken to be at least as noisy as the other tasks. Add {unit}s there."
    )
    return [caveat("small_task", message)] if names else []


def of_test(test: DifferenceTest, needed: str, constant: Caveat = CONSTANT) -> list[Caveat]:
    if test.p_value is None:
        return [too_few(needed)]
    if test.constant or test.skewed:
        return [constant if test.constant else SKEWED]
    return []
