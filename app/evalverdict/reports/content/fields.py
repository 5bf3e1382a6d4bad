"""The report of a result that has none of its own, such as a plan or an interval: its fields."""

import re

from pydantic import BaseModel

from evalverdict.contract.brief import brief
from evalverdict.contract.results import Interval, Result
from evalverdict.contract.text import counted
from evalverdict.reports.content.methods import in_words
from evalverdict.reports.content.report import Report, Section, ends, level_of

_MOST_ENTRIES = 20


def fields_report(result: Result) -> Report:
    fields = {name: value for name, value in result if value is not None and name not in {"method", "warnings"}}
    lists = {name: value for name, value in fields.items() if isinstance(value, list)}
    facts = {_title(name): _in_words(value) for name, value in fields.items() if name not in lists}
    sections = [Section("Figures", facts=facts)] * bool(facts)
    for name, entries in lists.items():
        text = f"The first {_MOST_ENTRIES} of {len(entries):,}." if len(entries) > _MOST_ENTRIES else ""
        shown = {str(place): _in_words(entry) for place, entry in enumerate(entries[:_MOST_ENTRIES])}
        sections += [Section(_title(name), text, facts=shown)] * bool(entries)
    title = _title(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(result).__name__))
    lead = (
        getattr(result, "summary", "") or f"{in_words(result.method)}, with {counted(len(result.warnings), 'warning')}."
    )
    return Report(title, "result", lead, result.warnings, sections)


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _in_words(value: object) -> str:
    if isinstance(value, Interval):
        return f"{ends(value)} ({level_of(value)})"
    if isinstance(value, BaseModel) and (entry := getattr(value, "result", None)):
        return getattr(entry, "summary", "") or brief(entry)
    return value if isinstance(value, str) else brief(value)
