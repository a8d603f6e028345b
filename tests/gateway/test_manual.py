"""The manual, held against the route table and the messages."""

import re
from pathlib import Path
from typing import get_args

import msgspec

from verger.gateway.route import PUBLIC
from verger.gateway.routes import ROUTES, V
from verger.shared.errors import STATUS
from verger.shared.messages.events import AnyEvent, Event

DOCS = Path(__file__).parents[2] / "docs"


def rows(page):
    lines = (DOCS / page).read_text().splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line[:1] == "|"]


def fields(struct):
    return {field.encode_name for field in msgspec.structs.fields(struct)}


def test_every_route_is_documented_with_its_roles_and_fields():
    documented = {row[0].strip("`"): row for row in rows("api.md") if re.match("`[A-Z]+ ", row[0])}
    for route in ROUTES:
        path = re.sub(r":.*?}", "}", route.path)
        _, also, listed, _ = documented.pop(f"{route.method} {path.replace(V, 'V')}")
        roles = ["anyone"] if route.roles is PUBLIC else sorted(route.roles - {"owner"})
        assert also == ", ".join(roles), path
        if not route.own_body:
            given = fields(route.request) - {*re.findall(r"{(\w+)}", path), *route.headers}
            assert set(re.findall(r"`(\w+)\??`", listed)) == given, path
    assert not documented


def test_every_error_code_is_documented_with_its_status():
    documented = {row[1].strip("`"): int(row[0]) for row in rows("api.md") if row[0].isdigit()}
    assert documented == STATUS


def test_every_event_is_documented_with_its_fields():
    documented = {row[0].strip("`"): row[1] for row in rows("events.md")}
    for event in get_args(AnyEvent):
        listed = documented[event.__struct_config__.tag]
        assert set(re.findall(r"`(\w+)\??`", listed)) == fields(event) - fields(Event)
