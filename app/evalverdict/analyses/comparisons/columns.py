"""Which of a request's columns is judged."""

import difflib
import re
from collections.abc import Iterable

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.text import folded, quoted

_UNIT = re.compile(r"_(m?s|sec(ond)?s?|usd|pct)$")


def check_not_misspelt(metric: str, columns: Iterable[str]) -> None:
    """Refuses a `metric` that nearly names a column, so that `scores` cannot pass for the column meant."""
    if (meant := next((column for column in columns if _alike(metric, column)), None)) is not None:
        message = f"No column is named {quoted(metric)}; set it to {quoted(meant)} to judge that column"
        raise Refusal.at("/metric", f"{message}, or give `scores` a name that is less like it").offering(
            "metric", [meant]
        )


def _alike(first: str, second: str) -> bool:
    """Numbers tell metrics apart, as in pass@1 and pass@10."""
    first, second = (re.sub(r"[\W_]", "", _UNIT.sub("", folded(name))) for name in (first, second))
    if re.findall(r"\d+", first) != re.findall(r"\d+", second) or abs(len(first) - len(second)) > 1:
        return False
    return first == second or (
        min(len(first), len(second)) > 4 and difflib.SequenceMatcher(None, first[:80], second[:80]).ratio() >= 0.85
    )
