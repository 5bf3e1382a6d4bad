"""A result in a line or two, as Python prints it."""

from enum import Enum

from pydantic import BaseModel

from evalverdict.contract.text import number, short

_LONGEST, _MOST_LISTED = 200, 4


def brief(value: object) -> str:
    if isinstance(value, BaseModel):
        return _fields(value)
    if isinstance(value, float):
        return number(value, 4)
    if isinstance(value, str):
        return repr(short(value.value if isinstance(value, Enum) else value, 40))
    if isinstance(value, list) and len(value) <= _MOST_LISTED and all(isinstance(each, str | float) for each in value):
        return f"[{', '.join(map(brief, value))}]"
    return f"<{len(value):,} entries>" if hasattr(value, "__len__") else repr(value)


def _fields(record: BaseModel) -> str:
    """The warnings' codes are always shown, and the other fields while there is room."""
    fields = dict(record)
    codes = list(dict.fromkeys(warning.code for warning in fields.pop("warnings", ())))
    if summary := fields.get("summary"):
        shown = [f"verdict={brief(fields['verdict'])}"] if "verdict" in fields else []
        shown.append(f"summary={summary!r}")
    else:
        shown = []
        for name in sorted(fields, key=lambda name: name not in {"estimate", "difference", "interval", "p_value"}):
            if fields[name] is None:
                continue
            shown.append(f"{name}={brief(fields[name])}")
            if len(shown) > 1 and len(", ".join(shown)) > _LONGEST:
                shown[-1] = "..."
                break
    return f"{type(record).__name__}({', '.join(shown + [f'warnings={codes}'] * bool(codes))})"
