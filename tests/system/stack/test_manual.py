"""docs/operating.md names all that an operator can set or watch."""

import re

from msgspec.structs import fields

from tests.support.stack import CHECKOUT
from verger.shared.settings import Settings

MANUAL = (CHECKOUT / "docs/operating.md").read_text()


def test_the_settings_tables_match_the_server_and_the_compose_file():
    settings = {field.encode_name for field in fields(Settings)}
    settings |= set(re.findall(r"\$\{(\w+)", (CHECKOUT / "docker-compose.yml").read_text()))
    assert set(re.findall(r"^\| `([A-Z_]+)` \|", MANUAL, re.MULTILINE)) == settings


async def test_every_metric_is_documented(server, vault):
    text = (await server.get("/metrics")).body.decode()
    names = set(re.findall(r"^# TYPE (verger_\w+)(?<!_created) ", text, re.MULTILINE))
    assert "verger_queue_depth" in names
    assert {name for name in names if f"`{name}`" not in MANUAL} == set()
