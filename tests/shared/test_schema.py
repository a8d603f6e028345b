import json

import pytest

from verger.shared.errors import VergerError
from verger.shared.schema import PRESETS, Schema, parse_schema, resolve_schema


@pytest.mark.parametrize("preset", PRESETS)
def test_a_written_schema_reads_back_the_same(preset):
    schema = resolve_schema(preset, "work")
    assert parse_schema(schema.to_json(), "other") == schema


def test_a_null_folder_is_written_and_unset_keys_are_not():
    types = json.loads(Schema("work").to_json())["types"]
    assert (types["glossary"], types["person"]) == ({"folder": None}, {"folder": "people"})


def test_types_replace_the_defaults_and_unknown_keys_pass():
    schema = resolve_schema({"types": {"note": {"folder": "./notes/", "icon": 1}}, "x": 1}, "work")
    assert {name: kind.folder for name, kind in schema.types.items()} == {"note": "notes"}
    assert schema.inbox_dir == "inbox"


@pytest.mark.parametrize(
    ("overrides", "named"),
    [
        ({"inboxDir": 3}, "inboxDir"),
        ({"inboxDir": "../out"}, "inboxDir"),
        ({"appendSection": "Log\n## Facts"}, "appendSection"),
        ({"agentForbidden": "daily"}, "agentForbidden"),
        ({"agentForbidden": ["../daily"]}, "agentForbidden"),
        ({"agent_forbidden": ["private"]}, "agentForbidden"),
        ({"types": {}}, "types"),
        ({"types": ["note"]}, "types"),
        ({"types": {"note": "notes"}}, "types.note"),
        ({"types": {"note": {"folder": ".git"}}}, "types.note.folder"),
        ({"types": {"note": {"folder": "inbox/notes"}}}, "types.note.folder"),
        ({"types": {"note": {"immutable": "yes"}}}, "types.note.immutable"),
        ("fancy", "standard, minimal, memo"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(overrides, named):
    with pytest.raises(VergerError, match=named) as caught:
        resolve_schema(overrides, "work")
    assert caught.value.status == 400


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_is_read_as_editors_save_it(encoding):
    data = '{\r\n\t"inboxDir": "boîte"\r\n}\r\n'.encode(encoding)
    assert parse_schema(data, "work").inbox_dir == "boîte"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{\n"name": "a",\n}', "line [23] column"),
        (b"", "line 1"),
        (b"[]", "object"),
        (b"[" * 100_000, "not valid JSON"),
        (b'{"name": "caf\xe9"}', "position 13"),
        (b'{"name": "\\ud800"}', "surrogate"),
        (b'{"agentForbidden": ["a"], "agentForbidden": []}', "twice"),
    ],
    ids=range(7),
)
def test_a_malformed_file_names_the_cause(data, cause):
    with pytest.raises(VergerError, match=cause):
        parse_schema(data, "work")


def test_stray_spaces_and_nulls_change_nothing():
    typed = {
        "name": None,
        "inboxDir": " inbox ",
        "requiredFrontmatter": ["type ", "updated", "source"],
    }
    assert resolve_schema(typed, "work") == Schema("work")
