"""Numbers and users' own words, as they appear in messages."""

import functools
import itertools
import math
import re
import unicodedata
from collections.abc import Iterable

_DIRECTION_OVERRIDES = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def printable(text: str) -> str:
    """One line, with control characters spelt out so that they cannot act on a terminal or a log."""
    if text.isprintable():
        return text
    return "".join(ascii(char)[1:-1] if _acts(char) else char for char in text)


def _acts(char: str) -> bool:
    return unicodedata.category(char) in {"Cc", "Cs", "Zl", "Zp"} or char in _DIRECTION_OVERRIDES


def short(value: object, length: int = 80) -> str:
    text = str(value)
    return printable(text if len(text) <= length else text[: length - 3] + "...")


def quoted(value: object) -> str:
    return f"'{short(value)}'"


def listing(values: Iterable[object], total: int | None = None, most: int = 5) -> str:
    """The first few values. `total` saves counting them."""
    rest = iter(values)
    first = [quoted(value) for value in itertools.islice(rest, most)]
    more = sum(1 for _ in rest) if total is None else total - len(first)
    return ", ".join(first) + (f" and {more:,} more" if more > 0 else "")


@functools.lru_cache(4096)
def folded(name: str) -> str:
    """One spelling for names that differ only in case or in what parts their words."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float, digits: int = 3) -> str:
    return f"{value:.0f}" if 10**digits <= abs(value) + 0.5 < 1e12 else f"{value + 0.0:.{digits}g}"


def percent(value: float, digits: int = 3) -> str:
    return number(100 * value, digits) + "%"


def digits_to_tell_apart(first: float, second: float) -> int:
    """Enough significant digits to show two digits of the gap between the two."""
    gap = abs(first - second)
    return min(12, max(4, 2 + math.ceil(math.log10(max(abs(first), abs(second)) / gap)))) if gap else 4


def confidence_label(confidence: float) -> str:
    return percent(confidence, digits_to_tell_apart(confidence, 1.0))


def p_label(p_value: float) -> str:
    return "p < 1e-300" if p_value <= 1e-300 else f"p = {p_value:.3g}"
