"""What routes add to the spec that FastAPI generates, and how that spec is shaped for client generators."""

import json
from typing import Any

from evalverdict.api.replies import JSON, PROBLEM
from evalverdict.contract.refusal import KINDS, Problem

Schema = dict[str, Any]
FORM = "multipart/form-data"


def example(request: dict[str, Any], media_type: str = JSON) -> Schema:
    """A route's `openapi_extra`. The tests send it, so it must work."""
    return {"requestBody": {"content": {media_type: {"example": request}}}}


def problems(*statuses: int) -> dict[int | str, Schema]:
    """A route's `responses`. Given as a `model`, a problem would be listed under the route's own media type."""
    content = {PROBLEM: {"schema": {"$ref": f"#/components/schemas/{Problem.__name__}"}}}
    responses: dict[int | str, Schema] = {}
    for status in statuses:
        kinds = "; ".join(f"`{code}`: {title.lower()}" for code, (own, title) in KINDS.items() if own == status)
        responses[status] = {"description": f"{kinds}.", "content": content}
    if 503 in responses:
        responses[503]["headers"] = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}
    return responses


def as_form(schema: Schema) -> None:
    """A form has no null: a field is left out instead. Its files come first."""
    fields = schema["properties"]
    for field in fields.values():
        while "anyOf" in field:
            field |= field.pop("anyOf")[0]
        if field is not fields["files"]:
            # /docs would otherwise fill the field with a made-up value. An empty field is one that is not given.
            field["example"] = [] if field.get("type") == "array" else ""
    schema["properties"] = {"files": fields["files"], **fields}


def shaped(spec: Schema, *, keys: bool) -> Schema:
    """`keys` is whether this service asks for one, which gives its /docs page a place to enter it."""
    for schema in spec["components"]["schemas"].values():
        for field in schema.get("properties", {}).values():
            _tidy(field)
            _set_widths(field)
    if keys:
        spec["components"]["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
        spec["security"] = [{"bearer": []}]
    return spec


def _tidy(field: Schema) -> None:
    """Generators turn a field's title into a class name, and its default into a required field."""
    field.pop("title", None)
    default = field.pop("default", None)
    if default is not None and not isinstance(default, dict):
        field["description"] += f" Default: `{default if isinstance(default, str) else json.dumps(default)}`."
        field["x-default"] = default


def _set_widths(schema: Schema) -> None:
    """Without a format, generators take 32 bits, which hold neither a large `e_value` nor an id that is a timestamp."""
    options = schema.get("anyOf", [])
    if schema.get("type") == "number":
        schema["format"] = "double"
    for option in options:
        if option.get("type") == "integer" and {"type": "string"} in options:
            option["format"] = "int64"
    for inner in (*options, schema.get("items"), schema.get("additionalProperties")):
        if isinstance(inner, dict):
            _set_widths(inner)
