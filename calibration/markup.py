"""The Markdown that both calibration pages are made of."""

import itertools
import math
import textwrap
from collections.abc import Iterable

from calibration.figures import Figure


def table(header: str, rows: Iterable[Iterable[object]]) -> str:
    lines = [header.split(" | "), ["---"] * len(header.split(" | ")), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def promise(figure: Figure) -> str:
    bound, words = (figure.least, "at least") if figure.least > -math.inf else (figure.most, "at most")
    return f"{words} {bound:{figure.style}}: {'met' if figure.holds() else '**not met**'}" if bound < math.inf else ""


def section(title: str, note: str, figures: list[Figure]) -> str:
    paragraphs = (textwrap.fill(each, 120, break_on_hyphens=False) for each in note.split("\n\n") if each)
    return "\n\n".join([f"\n## {title}", *paragraphs, _figures(figures)])


def _value(figure: Figure) -> str:
    return format(figure.value, figure.style) + (f" ± {figure.error:{figure.style}}" if figure.error else "")


def _figures(figures: list[Figure]) -> str:
    if not figures[0].column:
        return table("what | measured | promise", ((each.label, _value(each), promise(each)) for each in figures))
    rows = (
        [label, *(_value(each) + (f" ({promise(each)})" if promise(each) else "") for each in row)]
        for label, row in itertools.groupby(figures, lambda figure: figure.label)
    )
    return table(" | ".join(["what", *dict.fromkeys(figure.column for figure in figures)]), rows)
