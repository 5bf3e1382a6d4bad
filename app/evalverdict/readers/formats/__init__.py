"""One file a format, and the one list of them. The list loads no reader, and so no Polars."""

from typing import NamedTuple


class Format(NamedTuple):
    module: str
    """A module in this folder, with the functions that `reading.Reader` describes."""
    suffixes: tuple[str, ...]
    """Those that are taken from a folder. What a file holds is told by its content, since names are often wrong."""
    not_results: tuple[str, ...] = ()
    """Names of files that its tool writes beside the results."""


# The first that recognises a file reads it.
FORMATS = (
    Format("parquet", (".parquet",)),
    Format("inspect_archive", (".eval",)),
    Format("inspect_log", (".json",), not_results=("logs.json", "eval-set.json", "listing.json")),
    Format("promptfoo", (".json", ".jsonl")),
    Format("lm_eval", (".json", ".jsonl")),
    Format("json_records", (".json", ".jsonl", ".ndjson")),
    Format("delimited", (".csv", ".tsv")),
)
SUFFIXES = sorted({suffix for each in FORMATS for suffix in each.suffixes})
NOT_RESULTS = sorted({name for each in FORMATS for name in each.not_results})
