from hypothesis import given
from hypothesis import strategies as st

from verger.indexer.search.words import PREPARED, STEMMED, for_index, query_words, stems

texts = st.text("aB1. -_\n\0éØßİ—’½ＡйЁέλالدकिताबதமிழ்เรือ่海辺がｶ한국。٣", max_size=30)


@given(texts)
def test_a_text_is_indexed_under_the_terms_that_ranking_finds_in_it(text):
    assert PREPARED.analyze(for_index(text)) == STEMMED.analyze(for_index(text))


@given(texts)
def test_a_text_is_indexed_under_every_word_that_it_has_as_a_query(text):
    assert set(stems(query_words(text))) <= set(PREPARED.analyze(for_index(text)))


def test_other_encodings_of_a_letter_give_the_same_words():
    assert query_words("новыи\u0306 ｶﾞｽ Cafe\u0301") == query_words("новый ガス café")
