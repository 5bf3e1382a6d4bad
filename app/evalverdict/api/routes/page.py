"""The page for people."""

import json
from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from evalverdict.readers.formats import NOT_RESULTS, SUFFIXES

FOLDER = Path(__file__).parent.with_name("page")
_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; base-uri 'none'"

router = APIRouter(include_in_schema=False)


@router.api_route("/", methods=["GET", "HEAD"])
async def page() -> Response:
    return FileResponse(FOLDER / "index.html", headers={"Content-Security-Policy": _POLICY})


@router.get("/page/formats.js")
async def formats() -> Response:
    script = f"export const SUFFIXES = {json.dumps(SUFFIXES)};\nexport const NOT_RESULTS = {json.dumps(NOT_RESULTS)};\n"
    return Response(script, media_type="text/javascript")
