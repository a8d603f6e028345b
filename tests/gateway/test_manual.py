"""The manual and the web app, held against the error codes and the events."""

import re
from pathlib import Path
from typing import get_args

import msgspec

from verger.gateway.handlers.web_files import load_web_files
from verger.shared.errors import STATUS
from verger.shared.messages.events import AnyEvent, Event

DOCS = Path(__file__).parents[2] / "docs"


def rows(page):
    lines = (DOCS / page).read_text().splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line[:1] == "|"]


def fields(struct):
    return {field.encode_name for field in msgspec.structs.fields(struct)}


def test_every_error_code_is_documented_with_its_status():
    documented = {row[1].strip("`"): int(row[0]) for row in rows("api.md") if row[0].isdigit()}
    assert documented == STATUS


def test_every_event_is_documented_with_its_fields():
    documented = {row[0].strip("`"): row[1] for row in rows("events.md")}
    for event in get_args(AnyEvent):
        listed = documented[event.__struct_config__.tag]
        assert set(re.findall(r"`(\w+)\??`", listed)) == fields(event) - fields(Event)


def test_the_web_app_listens_for_every_event():
    listed = load_web_files()["api/events.js"].decode().partition("];")[0]
    tags = {event.__struct_config__.tag for event in get_args(AnyEvent)}
    assert set(re.findall(r'"([\w.]+)"', listed)) == tags
