import json
import re

import pytest
import schemathesis
from hypothesis import settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from evalverdict import Settings, create_app
from tests.helpers import ROOT

SPEC = create_app(Settings(api_keys=[])).openapi()


def test_the_committed_spec_is_current(client):
    assert json.loads((ROOT / "openapi/openapi.json").read_text()) == SPEC, "Run `make generate`."
    assert client.get("/openapi.json").json() == SPEC


def test_every_field_is_described():
    schemas = SPEC["components"]["schemas"]
    fields = {f"{name}.{key}": field for name in schemas for key, field in schemas[name].get("properties", {}).items()}
    assert [name for name, each in (schemas | fields).items() if not each.get("description")] == []


def test_every_number_is_a_double():
    def numbers(schema):
        inner = schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ()
        own = [schema] if isinstance(schema, dict) and schema.get("type") == "number" else []
        return own + [found for each in inner for found in numbers(each)]

    assert {schema.get("format") for schema in numbers(SPEC)} == {"double"}


@pytest.mark.parametrize("page", ["/docs", "/"])
def test_pages_load_everything_from_the_service(service, client, page):
    links = re.findall(r'(?:src|href)="(?!data:)([^"]+)"', client.get(page).text)
    assert len(links) >= 2
    for link in links:
        assert "//" not in link.removeprefix(service.url)
        assert client.get(link).status_code == 200


# A request that fits the schema may still be refused, as when two lists differ in length; so that is not checked.
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


@pytest.mark.slow
@schemathesis.openapi.from_dict(SPEC).parametrize()
@settings(max_examples=15)
def test_generated_requests_get_declared_answers(case, service):
    case.call_and_validate(base_url=service.url, checks=CHECKS, timeout=120)
