from verger.indexer.search.meaning.texts import texts_to_embed
from verger.indexer.search.parts import Part


def embedded(text):
    return list(texts_to_embed(Part(text), lambda line_hash: False).values())


def test_a_log_line_is_embedded_without_its_date_and_author():
    text = "## Log\n\n- 2026-02-01 — Agreed 950 a day (net). (claude)\n- [ ] 2026-03-01 Call back"
    assert embedded(text) == ["Agreed 950 a day (net).", "Call back"]


def test_a_heading_is_read_with_the_first_passage_below_it():
    text = "# Jonas\n\nA cook.\n\n## Allergies\n\n- peanuts\n- shellfish"
    assert embedded(text) == ["Jonas", "A cook.", "Allergies: peanuts", "shellfish"]


def test_a_bare_link_is_embedded_only_if_its_note_has_nothing_else():
    assert embedded("A list.\n\n- [[Kestrel]]\n- [[a|Voss]], [[Orrin]]") == ["A list."]
    assert embedded("- [[Kestrel]]") == ["Kestrel"]


def test_words_after_many_brackets_are_embedded():
    for brackets in ("[[[1, 2]], [[3, 4]]], ", "[[[1]]], ", "[[🙂]] "):
        (text,) = embedded(f"- [[Kestrel]]\n\n{brackets * 80}end")
        assert text.endswith("end")
