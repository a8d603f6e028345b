import json

import pytest

from verger.shared.errors import Code, VergerError
from verger.shared.schema import PRESETS, Guard, Schema, load_rules, parse_schema, resolve_schema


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


def guard(*entries):
    return Guard.of(resolve_schema({"agentForbidden": list(entries)}, "work"))


@pytest.mark.parametrize("entry", ["café", "café/", "./café", "/Café", "cafe\u0301", "café/**"])
def test_a_forbidden_folder_is_hidden_however_it_is_spelled(entry):
    assert guard(entry).hides("CAFÉ/deep/a.md")
    assert guard(entry).hides("cafe\u0301/a.md")
    assert not guard(entry).hides("café-menu/a.md")


def test_a_bare_name_covers_its_note_and_a_pattern_its_matches():
    assert guard("daily").hides("daily.md")
    assert guard("**/private").hides("private/a.md")
    assert guard("**/private").hides("people/private/a.md")
    assert not guard("daily").hides("people/daily.md")


@pytest.mark.parametrize("path", ["glossary.md", "vault-conventions.md"])
def test_the_two_guides_are_readable_but_not_writable(path):
    standard = Guard.of(Schema("work"))
    assert standard.forbids(path)
    assert not standard.hides(path)


def test_a_type_is_immutable_in_any_case():
    assert Guard.of(Schema("work")).is_immutable("Decision")
    assert not Guard.of(Schema("work")).is_immutable("person")


@pytest.mark.parametrize("last_good", [None, Guard(("private",))])
def test_a_malformed_file_keeps_the_last_good_guard(tmp_path, last_good):
    (tmp_path / "vault.json").write_text("{")
    rules = load_rules(tmp_path, "work", last_good)
    assert (rules.schema, rules.guard) == (Schema("work"), last_good)
    assert "line 1" in rules.warning


def test_a_missing_file_is_an_outage(tmp_path):
    with pytest.raises(VergerError) as caught:
        load_rules(tmp_path, "work", None)
    assert caught.value.code == Code.UNAVAILABLE
