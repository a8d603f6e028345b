import unicodedata
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verger.shared.notes.names import is_kebab, kebab, key, split_date


@pytest.mark.parametrize("name", ["Jane Smith", "jane-smith.md", "Jane_Smith", " JANE  smith.MD "])
def test_spellings_of_one_name_share_a_key(name):
    assert key(name) == "jane-smith"


def test_names_in_any_script_stay_distinct():
    names = ["🧭", "🪁", "港口", "price_list", "ข้าว", "ขาว", "दिन", "दान", "عَلم", "علم", "+", "="]
    assert len({key(name) for name in names}) == len(names)


def test_an_emoji_is_one_name_with_or_without_its_variation_selector():
    assert key("☀\ufe0f") == key("☀")


@pytest.mark.parametrize(
    ("name", "slug"),
    [("Café Noir", "café-noir"), ("Порт Юг", "порт-юг"), ("हिन्दी नोट", "हिन्दी-नोट"), ("🧭", "")],
)
def test_kebab_keeps_letters_and_their_marks(name, slug):
    assert kebab(name) == slug


@pytest.mark.parametrize("name", ["", "Jane", "a--b", "-a", "a_b", "a b", "a/b", "a.md", "a\n"])
def test_what_is_not_kebab_case(name):
    assert not is_kebab(name)


@given(st.text())
def test_a_key_is_never_empty_and_ignores_normalisation(name):
    assert key(name)
    assert key(unicodedata.normalize("NFD", name)) == key(unicodedata.normalize("NFC", name))


@given(st.text())
def test_a_kebab_name_claims_what_the_original_did(name):
    if slug := kebab(name):
        assert is_kebab(slug)
        assert key(slug) == key(name)


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("2031-02-03-sync", (date(2031, 2, 3), "sync")),
        ("2031-02-03 Weekly sync", (date(2031, 2, 3), "Weekly sync")),
        ("2031-02-03", (None, "2031-02-03")),
        ("2031-13-03-sync", (None, "2031-13-03-sync")),
    ],
)
def test_only_a_real_day_before_a_name_is_a_prefix(name, parts):
    assert split_date(name) == parts


def test_a_turkish_capital_lowers_to_a_plain_i():
    assert kebab("İpek İZMİR") == key("I\u0307pek izmir") == "ipek-izmir"
