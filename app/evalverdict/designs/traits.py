"""The facts about a design that decide which method suits it."""

from enum import StrEnum


class Trait(StrEnum):
    """One such fact, whose value is its name in the manual."""

    RUNS = "runs"
    SUITE = "a suite's unpaired runs"
    ITEMS = "items"
    QUEUE = "a queue's runs"
    PAIRED = "paired"
    UNPAIRED = "unpaired"
    ZERO_ONE = "0/1 scores"
    BOUNDED = "other scores from 0 to 1"
    GROUPED = "repeats or clusters"
    REPLICATES = "replicates"
    WEIGHTS = "weights"
    STRATA = "the average over tasks"
    LABELS = "a judge with labels"
    STATISTIC = "a `statistic` with labels"
    QUANTILE = "a median or a quantile"
    FOLDS = "`folds`"
    SEQUENTIAL = "`sequential`"
    POOLED = "`pooled`"
    NOISE = "`noise`"
    TARGET = "`target`"


Traits = frozenset[Trait]
