"""The published schema, shaped for client generators."""

import json
from typing import Any

from pydantic.json_schema import models_json_schema

from evalverdict import __version__
from evalverdict.api.examples import EXAMPLES
from evalverdict.api.operations import OPERATIONS, Operation
from evalverdict.api.replies import HTML, JSON, MARKDOWN, PROBLEM
from evalverdict.contract.refusal import KINDS, Problem

Schema = dict[str, Any]
_DESCRIPTION = (
    "Tells whether a change to a model, a prompt or a training run is real. The service stores nothing, and the same "
    "request gives the same bytes. A difference is candidate minus baseline, and tests are two-sided. Weak evidence "
    "is a 200 with `warnings`; unusable input is a 4xx with a problem body."
)
_FILES = {
    "type": "array",
    "minItems": 1,
    "items": {"type": "string", "format": "binary"},
    "description": "Result files. A name may include its folder, which names an lm-evaluation-harness system.",
}


def _reference(model: type) -> Schema:
    return {"$ref": f"#/components/schemas/{model.__name__}"}


def _tidy(field: Schema) -> None:
    """Generators turn a field's title into a class name, and its default into a required field."""
    field.pop("title", None)
    default = field.pop("default", None)
    if default is not None and not isinstance(default, dict):
        field["description"] += f" Default: `{default if isinstance(default, str) else json.dumps(default)}`."
        field["x-default"] = default


def _as_form(schema: Schema) -> None:
    """A form has no null: a field is left out instead."""
    for field in schema["properties"].values():
        if "anyOf" in field:
            field |= field.pop("anyOf")[0]
            if "anyOf" in field:
                field |= field.pop("anyOf")[0]
    schema["properties"] = {"files": _FILES, **schema["properties"]}
    schema["required"] = ["files", *schema.get("required", [])]


def _components() -> dict[str, Schema]:
    models = dict.fromkeys([Problem, *(model for each in OPERATIONS.values() for model in (each.request, each.result))])
    _, top = models_json_schema(
        [(model, "validation") for model in models], ref_template="#/components/schemas/{model}"
    )
    schemas: dict[str, Schema] = top["$defs"]
    for schema in schemas.values():
        for field in schema.get("properties", {}).values():
            _tidy(field)
    for operation in OPERATIONS.values():
        if operation.takes_files:
            _as_form(schemas[operation.request.__name__])
    return schemas


def _problems(*statuses: int) -> dict[str, Schema]:
    responses = {}
    for status in statuses:
        kinds = "; ".join(f"`{code}`: {title.lower()}" for code, (own, title) in KINDS.items() if own == status)
        responses[str(status)] = {"description": f"{kinds}.", "content": {PROBLEM: {"schema": _reference(Problem)}}}
    return responses


def _operation(operation: Operation) -> Schema:
    content: Schema = {JSON: {"schema": _reference(operation.result)}}
    description = operation.request.__doc__ or ""
    if operation.has_report:
        # Declared as content too, these would turn every generated result type into "the result or a string".
        description += f" With `Accept: {MARKDOWN}` or `Accept: {HTML}` the answer is a report for people."
    responses = {"200": {"description": operation.result.__doc__, "content": content}}
    problems = _problems(400, 401, 408, 413, 422, 503)
    problems["503"]["headers"] = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}
    body = {"schema": _reference(operation.request), "example": EXAMPLES[operation.id]}
    return {
        "operationId": operation.id,
        "tags": [operation.path.split("/")[2]],
        "summary": operation.summary,
        "description": description,
        "requestBody": {"required": True, "content": {"multipart/form-data" if operation.takes_files else JSON: body}},
        "responses": responses | problems,
    }


def _probe(name: str, summary: str, content: Schema, *problems: int) -> Schema:
    responses = {"200": {"description": f"{summary}.", "content": content}} | _problems(*problems)
    return {"get": {"operationId": name, "tags": ["service"], "summary": summary, "responses": responses}}


def build_openapi(*, keys: bool = False) -> Schema:
    """`keys` is whether this service asks for one, which gives its /docs page a place to enter it."""
    status = {
        "type": "object",
        "required": ["status"],
        "properties": {"status": {"type": "string", "description": "`ok`."}},
    }
    healthy = {JSON: {"schema": {"$ref": "#/components/schemas/Health"}, "example": {"status": "ok"}}}
    paths = {operation.path: {"post": _operation(operation)} for operation in OPERATIONS.values()} | {
        "/healthz": _probe("health", "The service is alive", healthy),
        "/readyz": _probe("readiness", "The service takes requests, and is not shutting down", healthy, 503),
        "/metrics": _probe("metrics", "Counters for Prometheus", {"text/plain": {"schema": {"type": "string"}}}, 401),
    }
    spec: Schema = {
        "openapi": "3.1.0",
        "info": {"title": "evalverdict", "version": __version__, "description": _DESCRIPTION},
        "paths": paths,
        "components": {"schemas": _components() | {"Health": status | {"description": "A probe's answer."}}},
    }
    if keys:
        spec["components"]["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
        spec["security"] = [{"bearer": []}]
    return spec


if __name__ == "__main__":
    print(json.dumps(build_openapi(), indent=1))
