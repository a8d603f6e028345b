"""Which notes count as hits, and what a reply shows of them."""

import os
from datetime import datetime

from tests.indexer.search.test_meaning import NOTES, until_embedded, with_model
from tests.support.client import write_files


async def test_a_question_about_a_stranger_finds_no_note_about_someone_else(tmp_path):
    files = NOTES | {"ana.md": "Ana is a freelance illustrator. She drew our logo and the icons."}
    async with with_model(tmp_path) as server:
        vault = await until_embedded(await server.create_vault("notes", files, git=False))
        assert (await vault.search("who can do graphic design for us?"))[0] == "ana.md"
        assert await vault.search("What is her job?") != []
        assert await vault.search("What is Caroline's job?") == []


async def test_by_words_alone_a_large_vault_gives_no_hits_for_a_stray_word(server):
    files = {f"{n}.md": "A good point, says Mira." if n < 20 else f"Day {n}." for n in range(1000)}
    vault = await server.create_vault("notes", files | {"z.md": "A zeppelin."}, git=False)
    assert await vault.search("what is the boiling point of tungsten?") == []
    assert await vault.search("where does Mira live?")
    assert await vault.search("who bought the zeppelin?") == ["z.md"]


async def test_a_long_note_with_both_keywords_far_apart_beats_short_ones_with_one(vault_of):
    middle = "The weather stayed fair all that day.\n\n" * 500
    files = {"a.md": "Anchor, anchor.", "b.md": "A winch.", "long.md": f"Anchor.\n\n{middle}Winch."}
    vault = await vault_of(files)
    assert (await vault.search("anchor winch"))[0] == "long.md"


async def test_recall_spends_nothing_on_tags_unless_they_are_asked_for(server):
    files = {"mira.md": "---\ntags: person\n---\n# Mira\n\nMira works at Brightwater."}
    vault = await server.create_vault("notes", files, git=False)

    async def texts(query):
        return [each["text"] for each in (await vault.get("/recall", q=query))["passages"]]

    assert await texts("where does Mira work?") == ["Mira works at Brightwater."]
    assert "tags: person" in await texts("which tags does Mira have?")


async def test_a_hit_without_a_date_or_for_changed_shows_when_its_file_changed(server, tmp_path):
    root = tmp_path / "dated"
    write_files(root, {"a.md": "A ferry.", "b.md": "---\nupdated: 2020-01-01\n---\nA ferry."})
    for name in ("a.md", "b.md"):
        os.utime(root / name, (datetime(2024, 5, 6, 12).astimezone().timestamp(),) * 2)
    vault = await server.create_vault("notes", path=str(root), git=False)

    async def dates(query):
        return {
            hit["path"]: hit["updated"] for hit in (await vault.get("/search", q=query))["hits"]
        }

    assert await dates("ferry") == {"a.md": "2024-05-06", "b.md": "2020-01-01"}
    assert await dates("changed:>=2024-01-01") == {"a.md": "2024-05-06", "b.md": "2024-05-06"}
    assert "b.md (2024-05-06)" in (await vault.tool("recall", query="changed:>=2024-01-01"))["text"]
