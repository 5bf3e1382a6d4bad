"""The report of a verdict on items."""

from evalverdict.analyses.comparisons.comparison import Comparison
from evalverdict.contract.text import confidence_label, counted, digits_to_tell_apart
from evalverdict.decision.criteria import Direction
from evalverdict.reports.content.judges import judge_section
from evalverdict.reports.content.report import Grid, Report, Section, ends, figure, gap_format, score_format, title_of
from evalverdict.reports.content.tasks import average_in_words, task_differences
from evalverdict.reports.content.verdicts import side_names, verdict_report


def comparison_report(result: Comparison) -> Report:
    names, sides, mark = side_names(result), (result.baseline, result.candidate), result.pass_mark
    estimates = [side.estimate for side in sides]
    written = score_format(estimates, mark, digits_to_tell_apart(*estimates))
    rows = [
        [name, written(side.estimate), ends(side.interval, written), f"{side.n_items:,}", f"{side.n_scores:,}"]
        for name, side in zip(names, sides, strict=True)
    ]
    level = confidence_label(1 - result.significance_threshold)
    evidence = [
        Section("Systems", grid=Grid(["System", title_of(result.average), f"{level} CI", "Items", "Scores"], rows)),
        *judge_section(sides, names, mark),
        *task_differences(result, average_in_words(result.baseline)),
        *_item_by_item(result),
        *_example_sets(result),
        *_other_columns(result),
    ]
    return verdict_report(result, evidence)


def _item_by_item(result: Comparison) -> list[Section]:
    if (table := result.counts) is None:
        return []
    text = f"Only the {counted(table.baseline_only + table.candidate_only, 'item')} on which they differ are evidence."
    counts = [table.both, table.baseline_only, table.candidate_only, table.neither]
    if result.direction is Direction.LOWER_IS_BETTER:
        text += " Lower is better here, so a score of 0 counts as right."
        counts.reverse()
    cells = [f"{count:,}" for count in counts]
    rows = [["Baseline right", *cells[:2]], ["Baseline wrong", *cells[2:]]]
    return [Section("Item by item", text, Grid(["Items", "Candidate right", "Candidate wrong"], rows))]


def _example_sets(result: Comparison) -> list[Section]:
    if (own := result.item_only_interval) is None:
        return []
    written, unit = gap_format([own.low, own.high], result.pass_mark)
    text = f"On these example sets, the candidate minus the baseline is {ends(own, written)}{unit}."
    return [Section("Example sets", f"{text} On others like them, it is {ends(result.interval, written)}{unit}.")]


def _other_columns(result: Comparison) -> list[Section]:
    rows = [
        [name, figure(each.baseline_mean), figure(each.candidate_mean), figure(each.difference, 3), ends(each.interval)]
        for name, each in result.metrics.items()
    ]
    header = ["Column", "Baseline", "Candidate", "Difference", f"{confidence_label(1 - result.applied_alpha)} CI"]
    text = "Each difference is the candidate minus the baseline. The verdict is not about these."
    return [Section("Other columns", text, Grid(header, rows))] if rows else []
