"""The items that a file leaves unsaid, when it lists only its successes or only its failures."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import polars as pl

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.text import quoted
from evalverdict.readers.options import ScoreFileOptions
from evalverdict.readers.reading import Reading
from evalverdict.readers.samples.part import LABELS, SLICE, Part, Systems, all_parts
from evalverdict.readers.source import unreadable
from evalverdict.readers.tables.meaning import Unlisted


def with_unlisted(systems: Systems, options: ScoreFileOptions, reading: Reading) -> Systems:
    """Items that no file names score alike for every system, so it does not matter which of them is which."""
    unlisted = {part: each for part in all_parts(systems) if (each := _unlisted(part, options))}
    if not unlisted:
        options.refuse_unused(["n_items"], "files that list only successes, and these hold other scores too")
        return systems
    rivals = defaultdict(list)
    for part in all_parts(systems):
        rivals[frozenset(part.tasks) if options.paired else part].append(part)
    filled: dict[Part, Part] = {}
    for parts in rivals.values():
        if own := [part for part in parts if part in unlisted]:
            total = _total(own, [unlisted[part].total for part in own], options)
            items = _all_items(parts, total, options)
            reading.limits.hold("max_scores", total, "scores for one system")
            reading.spend_cells(total * sum(2 + len(part.metrics) for part in own))
            filled |= {part: _filled(part, _padded(items, total), unlisted[part].score) for part in own}
    return {name: [filled.get(part, part) for part in parts] for name, parts in systems.items()}


def _unlisted(part: Part, options: ScoreFileOptions) -> Unlisted | None:
    only_successes = options.n_items and not part.table.log and (part.scores == 1).all()
    return part.table.unlisted or (Unlisted(options.n_items or 0, 0) if only_successes else None)


def _total(parts: list[Part], totals: list[int], options: ScoreFileOptions) -> int:
    of_items = (role in part.ids for part in parts for role in ("cluster", "replicate", SLICE, LABELS))
    beside = (column is not None for part in parts for column in (part.weights, part.human_scores))
    if any(of_items) or any(beside) or any(len(part.tasks) > 1 for part in parts):
        cause = "The items that it does not list have no cluster, replicate, task, weight or label"
        raise unreadable(parts[0].table.file, f"{cause}. Send a score for every item")
    for part, total in zip(parts, totals, strict=True):
        if total != totals[0]:
            counts = f"{quoted(parts[0].table.file)} ran {totals[0]:,} items and {quoted(part.table.file)} {total:,}"
            detail = f"{counts}. Run both on the same items, or set `paired` to false."
            raise Refusal("pairing_error", detail, [("/paired", detail)], "paired", ["false"])
    return totals[0]


def _all_items(parts: list[Part], total: int, options: ScoreFileOptions) -> pl.Series:
    items = pl.concat(part.ids["item"] for part in parts).drop_nulls().unique(maintain_order=True)
    if len(items) > total:
        fix = "Check `n_items`" if options.n_items else "Run every system on the same items"
        raise unreadable(parts[0].table.file, f"The files name {len(items):,} items of {total:,}. {fix}", "n_items")
    return items


def _padded(items: pl.Series, total: int) -> pl.Series:
    return pl.concat([items, "unlisted item " + pl.int_range(total - len(items), eager=True).cast(pl.String)])


def _filled(part: Part, items: pl.Series, score: float) -> Part:
    task, listed = part.ids["task"][0], part.keeping(part.ids["item"].is_not_null().to_numpy())
    absent = items.filter(~items.is_in(listed.ids["item"].implode()))
    added = absent.to_frame("item").with_columns(task=pl.lit(task, pl.String))
    return replace(
        listed,
        ids=pl.concat([listed.ids, added], how="diagonal"),
        scores=np.append(listed.scores, np.full(len(absent), score)),
        metrics={name: np.append(values, np.full(len(absent), np.nan)) for name, values in listed.metrics.items()},
    )
