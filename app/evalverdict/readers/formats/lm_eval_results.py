"""lm-evaluation-harness's results files. They hold only totals, but name the model of the samples beside them."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath

from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.text import listing
from evalverdict.readers.formats.glance import Glance
from evalverdict.readers.formats.json_stream import JsonStream
from evalverdict.readers.formats.records import as_text, mapping
from evalverdict.readers.source import Source, unreadable

_STAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d[-:]\d\d[-:]\d\d(\.\d+)?")
_TELLING = {("configs",), ("versions",), ("model_name",), ("n-shot",)}
_ADVICE = "only totals. Run lm_eval with --log_samples, and add the samples files"


@dataclass(frozen=True, eq=False)
class ResultsFile:
    source: Source
    model_name: str | None
    filters: dict[str, list[str]]
    """Each task's, in the order that they ran."""


def is_results(glance: Glance) -> bool:
    return glance.one_document and ("results",) in glance.keys and not _TELLING.isdisjoint(glance.keys)


def stamp_of(label: PurePosixPath) -> str:
    found = _STAMP.search(label.name)
    return found.group() if found else ""


def _read(glance: Glance) -> ResultsFile:
    with glance.source.text() as text:
        document = JsonStream(glance.source.name, text, glance.limits).value()
    filters = {
        task: list(dict.fromkeys(key.partition(",")[2] for key in mapping(scores) if "," in key))
        for task, scores in mapping(document.get("results")).items()
    }
    return ResultsFile(glance.source, as_text(document.get("model_name")), filters)


class Results:
    """A request's results files, indexed by timestamp and folder."""

    def __init__(self, glances: list[Glance]) -> None:
        self._files = list(map(_read, glances))
        self._beside: dict[tuple[str, PurePosixPath], list[ResultsFile]] = defaultdict(list)
        self._of_run: dict[str, list[ResultsFile]] = defaultdict(list)
        self._loose: dict[str, list[ResultsFile]] = defaultdict(list)
        for each in self._files:
            label = each.source.label
            stamp = stamp_of(label)
            self._beside[stamp, label.parent].append(each)
            self._of_run[stamp].append(each)
            if not label.parent.name:
                self._loose[stamp].append(each)

    def of(self, samples: PurePosixPath) -> ResultsFile | None:
        stamp = stamp_of(samples)
        # An upload may have lost its folder; a file in another folder belongs to another model.
        elsewhere = self._loose if samples.parent.name else self._of_run
        found = self._beside[stamp, samples.parent] or (elsewhere[stamp] if stamp else [])
        return found[0] if len(found) == 1 else None

    def account_for(self, others: list[Source]) -> list[Caveat]:
        """Says which of these describe none of the other files."""
        if not others:
            raise unreadable(self._files[0].source.name, f"It holds {_ADVICE}")
        used = {self.of(source.label) for source in others}
        unused = [each.source.label for each in self._files if each not in used]
        return [caveat("skipped_file", f"Left out {listing(unused)}, with {_ADVICE}.")] if unused else []
