"""The OpenAPI document, held against the running server."""

import asyncio

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from verger.gateway.routes import ROUTES

# Sync settings could name a remote host, a stream never ends, and capture wants a model.
LEFT_OUT = {"updateVaultPost", "updateVaultPatch", "syncVault", "followEvents", "capture"}
# A generated client id could name a host to fetch from.
LEFT_OUT |= {"getConsentQuestion", "answerConsent"}
CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]


async def test_the_document_is_valid_and_holds_every_route(gateway):
    document = (await gateway.get("/api/openapi.json")).json
    schemathesis.openapi.from_dict(document).validate()
    operations = [each for path in document["paths"].values() for each in path.values()]
    assert len({operation["operationId"] for operation in operations}) == len(ROUTES)
    save = document["paths"]["/api/vaults/{vault}/note"]["put"]
    assert {parameter["name"]: parameter["in"] for parameter in save["parameters"]} == {
        "vault": "path",
        "path": "query",
        "If-Match": "header",
        "Idempotency-Key": "header",
    }
    assert save["requestBody"]["content"]["application/json"]["schema"]["required"] == ["content"]


async def test_generated_requests_meet_no_fault_and_replies_match_the_document(server, vault):
    known = {"vault": vault.id, "path": await vault.file("ada"), "file": await vault.propose("bo")}
    schema = schemathesis.openapi.from_dict((await server.get("/api/openapi.json")).json)
    for result in schema.get_all_operations():
        operation = result.ok()
        if operation.definition.raw["operationId"] not in LEFT_OUT:
            await asyncio.to_thread(fuzz, operation, server, known)


def fuzz(operation, server, known):
    cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

    @settings(max_examples=4, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(cases, st.booleans())
    def check(case, real):
        for part in (case.path_parameters, case.query, case.body):
            if isinstance(part, dict):
                part |= {
                    key: known[key] for key in known if key in part and (real or key == "vault")
                }
        if operation.path in ("/api/vaults", "/api/doctor"):
            confine(case.body, server.settings.vaults)
        headers = {"Authorization": f"Bearer {server.token}"}
        case.call_and_validate(server.url, headers=headers, checks=CHECKS)

    check()


def confine(body, folder):
    """Keep a generated folder name inside the test's own folder."""
    if isinstance(body, dict) and isinstance(body.get("path"), str):
        body["path"] = f"{folder}/{body['path'].replace('..', '_')}"
