"""Corrections for many tests."""

from evalverdict.analyses.corrections import CorrectionsRequest, CorrectionsResult, correct
from evalverdict.api.openapi import example
from evalverdict.api.route import work_router

router = work_router("corrections")


@router.post("", summary="Adjust a family of p-values", openapi_extra=example({"p_values": [0.004, 0.03, 0.2]}))
def correct_p_values(request: CorrectionsRequest) -> CorrectionsResult:
    return correct(request)
