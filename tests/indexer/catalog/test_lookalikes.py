import pytest
from hypothesis import given
from hypothesis import strategies as st

from verger.indexer.catalog.lookalikes import LookAlikes
from verger.shared.notes.parse import parse_note

NOTES = {
    "people/jane-smith.md": ["jane-smith", "JS"],
    "people/jose-nunez.md": ["José Núñez"],
    "people/ivan-petrov.md": ["иван-петров"],
    "orgs/tidal-works.md": ["tidal-works"],
    "orgs/rook.md": ["Rook, Finch and Co"],
    "orgs/authority.md": ["northern-harbour-authority"],
    "orgs/kelp.md": ["Kelp AG"],
    "people/anna-claes.md": ["Anna Claes"],
    "people/sergey-orlov.md": ["Sergey Viktorovich Orlov"],
    "projects/phase-1.md": ["ferry-phase-1"],
}


def build(notes):
    index = LookAlikes()
    for path, names in notes.items():
        index.add(path, names)
    return index


def anyone(path):
    return True


@pytest.mark.parametrize(
    ("name", "path", "reason"),
    [
        ("jane-smtih", "people/jane-smith.md", "typo"),
        ("smith-jane", "people/jane-smith.md", "another order"),
        ("smyth-jane", "people/jane-smith.md", "typo"),
        ("j-smith", "people/jane-smith.md", "initials"),
        ("Smith, J.", "people/jane-smith.md", "initials"),
        ("jane-s", "people/jane-smith.md", "initials"),
        ("jane-q-smith", "people/jane-smith.md", "middle"),
        ("dr-jane-smith", "people/jane-smith.md", "title"),
        ("jane", "people/jane-smith.md", "part of"),
        ("js", "people/jane-smith.md", "shared name or alias"),
        ("jose-nunez", "people/jose-nunez.md", "accents"),
        ("петров-иван", "people/ivan-petrov.md", "another order"),
        ("tidalworks", "orgs/tidal-works.md", "spacing"),
        ("Tidal Works, Inc.", "orgs/tidal-works.md", "suffix"),
        ("Rook & Finch Ltd", "orgs/rook.md", "suffix"),
        ("anna-claes-kestrel", "people/anna-claes.md", "part of"),
        ("Kelp Aktiengesellschaft", "orgs/kelp.md", "suffix"),
        ("Joint Stock Company Kelp", "orgs/kelp.md", "suffix"),
        ("tidal-works-s-p-a", "orgs/tidal-works.md", "suffix"),
        ("ivan-petrov", "people/ivan-petrov.md", "another script"),
        ("Анна Клас", "people/anna-claes.md", "spelling"),
        ("Sergej Orlow", "people/sergey-orlov.md", "middle"),
        ("ferry-phase-one", "projects/phase-1.md", "the same"),
        ("nha", "orgs/authority.md", "acronym"),
        ("harbour-authority-northern", "orgs/authority.md", "another order"),
    ],
)
def test_a_variant_finds_its_note_and_says_why(name, path, reason):
    [found] = build(NOTES).find([name], anyone)
    assert found.path == path
    assert reason in found.reason


@pytest.mark.parametrize(
    "name",
    [
        "john-smith",
        "jane-jones",
        "ferry-phase-2",
        "ferry-phase-ii",
        "tidal-power",
        "jt",
        "sergey-ivanovich-orlov",
    ],
)
def test_another_thing_finds_nothing(name):
    assert build(NOTES).find([name], anyone) == []


@pytest.mark.parametrize("name", ["jane-smtih", "j-smith", "jane"])
def test_a_note_that_is_not_allowed_is_never_offered(name):
    assert build(NOTES).find([name], lambda path: "jane" not in path) == []


def test_the_closest_comes_first():
    index = build({"a.md": ["j-smith"], "b.md": ["jane-smyth"], "c.md": ["dr-jane-smith"]})
    assert [found.path for found in index.find(["jane-smith"], anyone)] == ["c.md", "b.md", "a.md"]


words = st.sampled_from(["jane", "j", "smith", "smyth", "dr", "ltd", "é", "港", "1", "🧭", "-"])
names = st.lists(st.lists(words, min_size=1, max_size=4).map(" ".join), max_size=3)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.none() | names)), names)
def test_changes_leave_what_a_fresh_index_would_hold(changes, query):
    index, notes = LookAlikes(), {}
    for path, given_names in changes:
        if given_names is None:
            index.remove(path)
            notes.pop(path, None)
        else:
            index.add(path, given_names)
            notes[path] = given_names

    def scores(index):
        return [(found.path, found.score) for found in index.find(query, anyone)]

    assert scores(index) == scores(build(notes))


def test_the_same_text_under_a_new_name_is_found_unless_many_notes_share_it():
    def fingerprint(text):
        return parse_note("a.md", text).fingerprint

    text = "Runs the night ferry between Leith and the islands."
    index = LookAlikes()
    index.add("a.md", ["a"], fingerprint(f"---\ntype: org\n---\n# A\n\n{text}\n\n## Log\n- met\n"))
    again = fingerprint(f"# Quite other\n{text.replace(' and ', '  and ')}")
    [found] = index.find(["quite-other"], anyone, fingerprint=again)
    assert (found.path, found.reason) == ("a.md", "the same text")
    assert index.find(["quite-other"], anyone, fingerprint=fingerprint(f"{text} More.")) == []
    assert index.find(["quite-other"], anyone, fingerprint=again + 2**32) == []
    for path in "bcd":
        index.add(path, [path], again)
    assert index.find(["quite-other"], anyone, fingerprint=again) == []
