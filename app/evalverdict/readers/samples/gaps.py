"""Cells that look like scores and are none: a -1 for "no score", a cached cost, an invalidated sample."""

import numpy as np

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.results import caveat
from evalverdict.contract.text import listing, quoted
from evalverdict.readers.reading import Reading
from evalverdict.readers.samples.headlines import has_headline, reproduces_headline
from evalverdict.readers.samples.part import Systems, all_parts
from evalverdict.scores.scores import Missing


def without_placeholders(systems: Systems, metric: str, reading: Reading) -> Systems:
    """Rows go only where the file shows that its own tool left them out."""
    kept, doubtful = {}, dict[str, None]()
    for part in all_parts(systems):
        if part.labels is not None and set(part.labels[part.labels < 0]) == {-1} and (part.labels > 0).any():
            doubtful[part.table.file] = None
        marked = part.scores == -1
        if not marked.any() or marked.all():
            continue
        rest = part.keeping(~marked)
        if part.meaning.has_placeholders or (reproduces_headline(rest) and not reproduces_headline(part)):
            kept[part] = rest
        elif not has_headline(part) and not (rest.scores < 0).any() and (rest.scores != 1).any():
            doubtful[part.table.file] = None
    if kept:
        files = listing(dict.fromkeys(part.table.file for part in kept))
        message = f"Left out the rows of {files} that have -1 under {quoted(metric)}, as their own tool does."
        reading.warnings.append(
            caveat("skipped_rows", f"{message} They are scored under another metric, or not at all.")
        )
    if doubtful:
        message = f"In {listing(doubtful)}, -1 is the only negative score, and it was counted."
        fix = "If it stands for no score, set `score_values` to -1= and choose `missing`."
        reading.warnings.append(caveat("placeholder_score", f"{message} {fix}"))
    return {name: [kept.get(part, part) for part in parts] for name, parts in systems.items()}


def check_known(systems: Systems, metric: str, missing: Missing) -> None:
    """A score that we take as missing, though the file has one, is refused with the reason."""
    for name, parts in systems.items():
        cause = next(
            (part.meaning.unknown for part in parts if part.meaning.unknown and np.isnan(part.scores).any()), None
        )
        nothing_known = all(np.isnan(part.scores).all() for part in parts)
        if cause and nothing_known:
            raise Refusal(
                "pairing_error", f"{quoted(name)} has no known {quoted(metric)}. {cause}.", [("/files", cause)]
            )
        if cause and missing is Missing.ERROR:
            count = sum(int(np.isnan(part.scores).sum()) for part in parts)
            detail = f"{quoted(name)} is missing {count:,} of its scores. {cause}, or set `missing` to `drop`."
            raise Refusal("pairing_error", detail, [("/missing", detail)], "missing", [Missing.DROP.value])
