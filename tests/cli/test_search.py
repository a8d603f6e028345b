"""Search and recall from the command line."""


def test_a_word_with_a_minus_excludes_and_recall_prints_the_passage(bound):
    bound.ok("note create tern -t project -", input="The ferry carries archive boxes.\n")
    bound.ok("note create skua -t project -", input="The ferry sails at nine.\n")
    for query in ("ferry -archive", "ferry -type:org -boxes"):
        assert [hit["name"] for hit in bound.json(f"search {query}")["hits"]] == ["skua"]
    text = bound.ok("recall when does the ferry sail --tokens 20")
    assert text.startswith("# projects/skua.md")
    assert text.endswith("\nThe ferry sails at nine.\n")
