"""Verdicts, leaderboards and changes from result files. Only a worker that is given files loads Polars."""

from typing import Annotated

from fastapi import Form
from pydantic import ConfigDict, InstanceOf, WithJsonSchema

from evalverdict.analyses.battles.ranking import BattleRanking
from evalverdict.analyses.files import ScoreFileResult
from evalverdict.analyses.series.result import SeriesResult
from evalverdict.api.openapi import FORM, as_form, example
from evalverdict.api.route import work_router
from evalverdict.api.work.signatures import Reports, ServiceLimits
from evalverdict.contract.requests import Request
from evalverdict.decision.verdict import Verdict
from evalverdict.readers import options
from evalverdict.readers.battles import options as battle_options
from evalverdict.readers.series import options as series_options
from evalverdict.readers.source import Source
from evalverdict.reports.content.results import report_of

router = work_router("files")

# With `minItems`, OpenAPI Generator's Go client does not compile.
_UPLOADS = {"type": "array", "items": {"type": "string", "format": "binary"}}
_SCORES = "item,system,score\nq1,old,0\nq2,old,1\nq3,old,0\nq1,new,1\nq2,new,1\nq3,new,0\n"
_RUNS = "system,seed,loss\nold,1,3.3\nold,2,3.4\nold,3,3.3\nnew,1,3.1\nnew,2,3.25\nnew,3,3.12\n"
_BATTLES = "model_a,model_b,winner\nold,new,model_b\nnew,old,model_a\nold,new,tie\nnew,old,model_b\n"
_NIGHTS = "date,accuracy\n" + "".join(f"2026-03-{10 + day},{71 - day // 7 * 3}.{day % 3}\n" for day in range(11))


class _Files(Request):
    model_config = ConfigDict(json_schema_extra=as_form)

    files: Annotated[list[InstanceOf[Source]], WithJsonSchema(_UPLOADS)]
    """Result files. A name may include its folder, which names an lm-evaluation-harness system."""


# Generated clients know the forms by these names.
class ScoreFileOptions(options.ScoreFileOptions, _Files):
    __doc__ = options.ScoreFileOptions.__doc__


class RunFileOptions(options.RunFileOptions, _Files):
    __doc__ = options.RunFileOptions.__doc__


class BattleFileOptions(battle_options.BattleFileOptions, _Files):
    __doc__ = battle_options.BattleFileOptions.__doc__


class SeriesFileOptions(series_options.SeriesFileOptions, _Files):
    __doc__ = series_options.SeriesFileOptions.__doc__


@router.post(
    "/scores", summary="Compare the systems in result files", openapi_extra=example({"files": [_SCORES]}, FORM)
)
def compare_files(
    form: Annotated[ScoreFileOptions, Form(media_type=FORM)], limits: ServiceLimits, reports: Reports
) -> ScoreFileResult:
    from evalverdict.readers.score_files import read_and_compare

    result, read = read_and_compare(form.files, form, limits)
    reports.offer(report_of, result, read=read)
    return result


@router.post(
    "/runs",
    summary="Judge a change from a table of runs",
    description="Tables with one run a row. Fill in `baseline_name` and `direction` too, as few tables say either.",
    openapi_extra=example({"files": [_RUNS], "direction": "lower_is_better", "baseline_name": "old"}, FORM),
)
def judge_files(
    form: Annotated[RunFileOptions, Form(media_type=FORM)], limits: ServiceLimits, reports: Reports
) -> Verdict:
    from evalverdict.readers.run_files import read_and_judge

    judged, read = read_and_judge(form.files, form, limits)
    reports.offer(report_of, judged.verdict, judged.request, read)
    return judged.verdict


@router.post(
    "/battles",
    summary="Rate the systems in a table of battles",
    openapi_extra=example({"files": [_BATTLES], "baseline_name": "old"}, FORM),
)
def rank_battle_files(
    form: Annotated[BattleFileOptions, Form(media_type=FORM)], limits: ServiceLimits, reports: Reports
) -> BattleRanking:
    from evalverdict.readers.battle_files import read_and_rank

    ranking, read = read_and_rank(form.files, form, limits)
    reports.offer(report_of, ranking, read=read)
    return ranking


@router.post(
    "/series",
    summary="Find where the metrics of a nightly table changed",
    openapi_extra=example({"files": [_NIGHTS]}, FORM),
)
def find_changes_in_files(
    form: Annotated[SeriesFileOptions, Form(media_type=FORM)], limits: ServiceLimits, reports: Reports
) -> SeriesResult:
    from evalverdict.readers.series_files import read_and_find

    result, read = read_and_find(form.files, form, limits)
    reports.offer(report_of, result, read=read)
    return result
