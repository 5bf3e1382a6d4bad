"""A metric's noise from run to run."""

from evalverdict.analyses import noise
from evalverdict.api.openapi import example
from evalverdict.api.route import work_router

router = work_router("noise")


@router.post(
    "",
    summary="Measure a metric's noise from earlier runs",
    openapi_extra=example({"groups": [[3.2806, 3.2771, 3.2789], [3.2752, 3.2768]]}),
)
def estimate_noise(request: noise.NoiseRequest) -> noise.NoiseResult:
    return noise.estimate_noise(request)
