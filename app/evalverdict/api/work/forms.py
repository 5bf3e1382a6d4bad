"""A multipart body as files on disk and fields."""

import io
import shutil
from pathlib import Path

from python_multipart import FormParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, parse_options_header

from evalverdict.contract.limits import MIB
from evalverdict.contract.refusal import Refusal, pointer_to
from evalverdict.contract.text import short
from evalverdict.readers.source import Source

MOST_PARTS = 10_000
_HOW = "Send multipart/form-data, as curl does with -F files=@results.csv"


def read_form(body: bytes | Path, content_type: str, folder: Path) -> tuple[list[Source], dict[str, list[str]]]:
    kind, parameters = parse_options_header(content_type)
    if kind.lower() != b"multipart/form-data" or b"boundary" not in parameters:
        raise Refusal.at("/files", _HOW)
    sources: list[Source] = []
    fields: dict[str, list[str]] = {}
    ended: list[bool] = []

    def keep(name: bytes | None, content: bytes | File) -> None:
        if len(sources) >= MOST_PARTS:
            raise Refusal("too_large", f"There are more than {MOST_PARTS:,} files. Send fewer.")
        path = folder / str(len(sources))
        if isinstance(content, bytes):
            path.write_bytes(content)
        else:
            content.file_object.seek(0)
            with path.open("wb") as copy:
                shutil.copyfileobj(content.file_object, copy)
            content.close()
        sources.append(Source(_text(name) or f"file {len(sources) + 1}", path))

    def on_field(field: Field) -> None:
        if field.field_name == b"files":
            keep(None, field.value or b"")
        else:
            fields.setdefault(_text(field.field_name), []).append(_text(field.value))

    def on_file(file: File) -> None:
        if file.field_name != b"files":
            raise Refusal.at(pointer_to(_text(file.field_name)), "Only the field `files` takes a file; send it there")
        keep(file.file_name, file)

    config = {"UPLOAD_DIR": str(folder), "MAX_FIELDS": MOST_PARTS, "MAX_FIELD_SIZE": MIB}
    try:
        parser = FormParser(
            "multipart/form-data", on_field, on_file, lambda: ended.append(True), parameters[b"boundary"], config=config
        )
        with io.BytesIO(body) if isinstance(body, bytes) else body.open("rb") as stream:
            while chunk := stream.read(MIB):
                parser.write(chunk)
    except (FormParserError, ValueError) as error:
        raise Refusal.at("", f"The form cannot be read ({short(error)}). {_HOW}") from None
    if not ended:
        raise Refusal.at("", f"The form is cut off before its last boundary. {_HOW}")
    return sources, fields


def _text(value: bytes | None) -> str:
    return (value or b"").decode(errors="replace")
