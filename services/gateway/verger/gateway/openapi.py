"""The OpenAPI document, generated from the route table."""

import inspect
import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import msgspec

from verger.gateway.access.checks import COOKIE
from verger.gateway.route import JSON, Route
from verger.shared.access import roles_with
from verger.shared.errors import Code
from verger.shared.messages.base import Message

_Json = dict[str, Any]

_PLACEHOLDER = re.compile(r"{(\w+)[^}]*}")
_TEXT = {"type": "string"}


class Error(Message):
    """A refusal or a fault. Some have further fields, such as the other note's `path`."""

    error: str
    code: Code


def describe(routes: Sequence[Route]) -> _Json:
    types = [Error, *(type for route in routes for type in (route.request, route.reply))]
    (error, *schemas), components = msgspec.json.schema_components(
        [Any if type is bytes else type for type in types],
        ref_template="#/components/schemas/{name}",
    )
    names = [request["$ref"].rpartition("/")[2] for request in schemas[::2]]
    paths: dict[str, _Json] = {}
    for route, name, reply in zip(routes, names, schemas[1::2], strict=True):
        operation = _operation(route, components[name]) | _responses(route, reply, error)
        if sum(other.request is route.request for other in routes) > 1:
            operation["operationId"] += route.method.title()
        paths.setdefault(_PLACEHOLDER.sub(r"{\1}", route.path), {})[route.method.lower()] = (
            operation
        )
    return {
        "openapi": "3.1.0",
        "info": {"title": "Verger", "version": version("verger")},
        "paths": paths,
        "security": [{"token": []}, {"session": []}],
        "components": {
            "schemas": {name: schema for name, schema in components.items() if name not in names},
            "securitySchemes": {
                "token": {"type": "http", "scheme": "bearer"},
                "session": {
                    "type": "apiKey",
                    "in": "cookie",
                    "name": COOKIE,
                    "description": f"At an address with a port, it is named `{COOKIE}_PORT`.",
                },
            },
        },
    }


def _operation(route: Route, request: _Json) -> _Json:
    parameters, body = [], {}
    for field, schema in request["properties"].items():
        required = field in request["required"]
        if field in route.headers:
            parameters.append(_parameter(route.headers[field], "header", _TEXT))
        elif field in _PLACEHOLDER.findall(route.path):
            parameters.append(_parameter(field, "path", schema, required=True))
        elif route.method == "GET" or field in route.query:
            parameters.append(_parameter(field, "query", _not_null(schema), required=required))
        else:
            body[field] = schema
    if route.request.writes or route.own_body:
        parameters.append(_parameter("Idempotency-Key", "header", _TEXT))
    name = route.request.__name__
    operation = {
        "operationId": name[0].lower() + name[1:],
        "description": inspect.getdoc(route.request),
        "parameters": parameters,
    }
    roles = sorted(roles_with(route.request.permission))
    access: _Json = {"security": []} if route.public else {"x-roles": roles}
    return operation | access | _body(route, body, request["required"])


def _body(route: Route, fields: _Json, required: list[str]) -> _Json:
    if not fields and not route.own_body:
        return {}
    schema = route.own_body or {
        "type": "object",
        "properties": fields,
        "required": [field for field in required if field in fields],
        "additionalProperties": False,
    }
    content = {schema.get("contentMediaType", JSON): {"schema": schema}}
    return {"requestBody": {"required": bool(schema.get("required")), "content": content}}


def _responses(route: Route, reply: _Json, error: _Json) -> _Json:
    content = {route.media: {"schema": reply} if route.media == JSON else {}}
    responses: _Json = {
        str(route.status): {"description": "Done.", "content": content},
        "default": {"description": "Refused or failed.", "content": {JSON: {"schema": error}}},
    }
    if route.tagged:
        responses["200"]["headers"] = {"ETag": {"schema": _TEXT}}
        responses["304"] = {"description": "The copy that If-None-Match names is current."}
    return {"responses": responses | (route.responses or {})}


def _parameter(name: str, place: str, schema: _Json, *, required: bool = False) -> _Json:
    return {"name": name, "in": place, "required": required, "schema": schema}


def _not_null(schema: _Json) -> _Json:
    """Drop null from a schema. A query cannot spell it, and leaves the parameter out instead."""
    options: list[_Json] = schema.get("anyOf", [schema])
    return next(option for option in options if option != {"type": "null"})
