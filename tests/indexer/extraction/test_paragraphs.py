import pytest

from verger.indexer.extraction.paragraphs import paragraphs

WIDE = "港の使用料は毎月一日に支払うものとし遅れた場合は係留"


@pytest.mark.parametrize(
    "page",
    [
        "",
        "rope\nchain\nanchor",
        "Berth 1 Ada Marsh 412 crowns\nBerth 2 Otto Lind 380 crowns",
        "A sentence that fills the line.\nAnother one follows right on.",
    ],
)
def test_lists_rows_and_full_sentences_keep_their_lines(page):
    assert paragraphs(page) == page


def test_a_path_that_was_wrapped_stays_one_word():
    assert (
        paragraphs("The keys are all in harbour/\noffice.") == "The keys are all in harbour/office."
    )


def test_a_script_without_spaces_is_joined_without_one():
    assert paragraphs(f"{WIDE}\n料が増える。\n次の条") == f"{WIDE}料が増える。\n\n次の条"
