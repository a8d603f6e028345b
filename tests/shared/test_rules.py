import pytest

from verger.shared.errors import Code, VergerError
from verger.shared.rules import Guard, load_rules
from verger.shared.schema import Schema, resolve_schema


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
