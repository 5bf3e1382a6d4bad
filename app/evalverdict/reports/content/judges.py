"""The section of a report that sets a model judge's own figure beside the corrected one."""

from collections.abc import Sequence

from evalverdict.analyses.judge_summary import JudgeSummary
from evalverdict.analyses.mean import MeanResult
from evalverdict.contract.text import counted
from evalverdict.reports.content.report import Grid, Section, column_format, score_format


def judge_section(means: Sequence[MeanResult], names: Sequence[str], pass_mark: float | None) -> list[Section]:
    judged = [(name, mean.estimate, mean.judge) for name, mean in zip(names, means, strict=True) if mean.judge]
    if not judged:
        return []
    own = column_format([judge.estimate for _, _, judge in judged], 4)
    corrected = score_format([estimate for _, estimate, _ in judged], pass_mark)
    rows = [
        [
            name,
            own(judge.estimate),
            corrected(estimate),
            "n/a" if judge.correlation is None else f"{judge.correlation:z.2f}",
            f"{judge.n_labelled:,}",
            "n/a" if judge.effective_labels is None else f"{judge.effective_labels:,.0f}",
        ]
        for name, estimate, judge in judged
    ]
    text = (
        "Every other figure here is the mean that the people would have given, if the labelled items are a random "
        f"sample. {_savings([judge for _, _, judge in judged])}"
    )
    header = ["System", "Judge alone", "Corrected", "Correlation", "Labels", "Worth in labels"]
    return [Section("The judge", text.strip(), Grid(header, rows))]


def _savings(judges: list[JudgeSummary]) -> str:
    known = [(judge.n_labelled, judge.effective_labels) for judge in judges if judge.effective_labels is not None]
    if not known:
        return ""
    used, worth = sum(labels for labels, _ in known), round(sum(worth for _, worth in known))
    saved = f"saved about {counted(worth - used, 'label')}" if worth > used else "saved no labels"
    return f"The judge {saved}: with it, {counted(used, 'label')} are as precise as {worth:,} without it."
