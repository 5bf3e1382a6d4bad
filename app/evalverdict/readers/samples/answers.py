"""Predictions and their labels in a file, and the statistic that is worked out from them."""

from typing import Any

import polars as pl

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.statistics import OF_TEXTS, ItemStatistic
from evalverdict.contract.text import listing, quoted
from evalverdict.readers.options import ScoreFileOptions
from evalverdict.readers.samples.part import LABELS, PREDICTIONS, Part
from evalverdict.readers.tables import roles
from evalverdict.readers.tables.cells import mostly_numbers, tidy
from evalverdict.readers.tables.meaning import Meaning


def as_answers(cells: pl.Series, options: ScoreFileOptions, meaning: Meaning) -> pl.Series:
    """Texts as they are, and classes in one spelling: 1.0 is 1, and so is TRUE unless `positive_label` is a word."""
    if options.statistic in OF_TEXTS or meaning.statistic in OF_TEXTS:
        return cells
    numbers = cells.cast(pl.Float64, strict=False)
    # NumPy saves the class 1 as 1.000000000000000000e+00.
    is_whole = (cells.str.contains(r"(?i)\.\d+e") & (numbers == numbers.round()) & (numbers.abs() < 1e15)).fill_null(
        False
    )
    classes = numbers.cast(pl.Int64, strict=False).cast(pl.String).zip_with(is_whole, roles.seeds(cells))
    # Among numbers NA is a gap, and among words it may be a class.
    if 2 * numbers.is_finite().sum() > cells.count():
        classes = classes.set(tidy(cells).is_null(), None)
    if str(options.positive_label or 0).isalpha():
        return classes
    return classes.str.replace("(?i)^true$", "1").str.replace("(?i)^false$", "0")


def could_predict(cells: pl.Series, labels: pl.Series, options: ScoreFileOptions) -> bool:
    """Whether a table's column holds texts, or mostly the labels' classes."""
    if options.statistic in OF_TEXTS:
        return cells.count() > 0 and not mostly_numbers(cells)
    given, true = (as_answers(each.drop_nulls(), options, Meaning()) for each in (cells, labels))
    return 2 * given.is_in(true.unique().implode()).sum() > len(given)


def with_answers(fields: dict[str, Any], parts: list[Part]) -> dict[str, Any]:
    """The fields of a system's Scores, where predictions take the place of scores."""
    answers = {
        name: pl.concat(part.ids[name] for part in parts).to_list()
        for name in (LABELS, PREDICTIONS)
        if name in parts[0].ids
    }
    return {name: each for name, each in fields.items() if name != "scores" or PREDICTIONS not in answers} | answers


def statistic_of(parts: list[Part], metric: str, options: ScoreFileOptions) -> ItemStatistic:
    """The one that is asked for, or else the files' own."""
    stated = {part.meaning.statistic or ItemStatistic.MEAN for part in parts}
    if len(stated) > 1:
        message = f"The files work out {quoted(metric)} in different ways ({listing(sorted(stated))})"
        raise Refusal.at("/metric", f"{message}, which have no average; judge them apart")
    return stated.pop() if options.statistic is ItemStatistic.MEAN else options.statistic
