"""Which notes count as hits, and what a reply shows of them."""

import os
from datetime import datetime
from itertools import product

from tests.indexer.search.test_meaning import NOTES, until_embedded, with_model
from tests.support.client import write_files


async def test_a_question_about_a_stranger_finds_no_note_about_someone_else(tmp_path):
    files = NOTES | {"ana.md": "Ana is a freelance illustrator. She drew our logo and the icons."}
    async with with_model(tmp_path) as server:
        vault = await until_embedded(await server.create_vault("notes", files, git=False))
        assert (await vault.search("who can do graphic design for us?"))[0] == "ana.md"
        assert await vault.search("What is her job?") != []
        assert await vault.search("What is Caroline's job?") == []
        assert await vault.search("What did I do yesterday?") == []
        assert (await vault.search("Does Ana still draw, even on a Tuesday?"))[0] == "ana.md"
        for command in ("search", "recall"):
            reply = await vault.tool(command, query="What is Caroline's job?")
            assert "No note mentions “Caroline”." in reply["text"]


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


async def test_a_note_that_the_best_one_names_in_a_list_is_found_with_it(tmp_path):
    files = {
        "tom.md": "Tom is a consultant whose clients include Eva Holm and Ada Lind. He sails.",
        "ada-lind.md": "She was elected in Bergen.",
        "eva-holm.md": "She was elected in Oslo.",
    }
    async with with_model(tmp_path) as server:
        vault = await until_embedded(await server.create_vault("notes", NOTES | files, git=False))
        found = await vault.search("which clients does the consultant Tom have?")
    assert set(found) >= files.keys()


async def test_notes_that_were_just_hidden_sway_nothing_that_an_agent_gets(tmp_path):
    secrets = {f"s{n}.md": f"Zanzibar fee {n}, for the car and the dog. [[pay]]" for n in range(20)}
    queries = ("fee car", "dog brakes flour", "Zanzibr", "what is the fee for the car?")
    async with with_model(tmp_path) as server:
        plain = await until_embedded(await server.create_vault("plain", NOTES, git=False))
        other = await until_embedded(await server.create_vault("other", NOTES | secrets, git=False))
        for path, text in secrets.items():
            assert (await other.save(path, f"---\nprivate: true\n---\n{text}")).status == 200
        for command, query in product(("search", "recall"), queries):
            replies = [(await each.tool(command, query=query))["text"] for each in (plain, other)]
            assert replies[0] == replies[1]


async def test_recall_gives_a_named_note_first_with_the_fields_that_many_notes_share(server):
    files = {f"tools/{n}.md": f"# Tool {n}\n\nPhones: supported\n\nSize {n}." for n in range(12)}
    files["news.md"] = "We tried Tidewatch today."
    files["tools/tw.md"] = "# Tidewatch\n\nPhones: supported\n\nIt draws charts of the sea level."
    vault = await server.create_vault("notes", files, git=False)
    for query in ("does Tidewatch work on mobile?", "does tidewtach work on mobile?"):
        found = [(p["path"], p["text"]) for p in (await vault.get("/recall", q=query))["passages"]]
        assert [path for path, text in found if text == "Phones: supported"] == ["tools/tw.md"]
        assert ("news.md", files["news.md"]) in found


async def test_a_title_is_named_without_its_brackets(tmp_path):
    files = NOTES | {"band.md": "# Queen\n\nFreddie Mercury sang heavy rock. Mercury was loud."}
    files["element.md"] = "# Mercury (element)\n\nA metal that is liquid, and denser than lead."
    async with with_model(tmp_path) as server:
        vault = await until_embedded(await server.create_vault("notes", files, git=False))
        assert (await vault.search("how heavy is Mercury?"))[0] == "element.md"


async def test_recall_of_an_alias_starts_with_its_note(server):
    files = {
        "brightwater.md": "---\naliases: [BW]\n---\nA ferry line.",
        "hosts.md": "BW: the shop runs on bw.example, and BW mail on mail.bw.example.",
    }
    vault = await server.create_vault("notes", NOTES | files, git=False)
    passages = (await vault.get("/recall", q="BW"))["passages"]
    assert [each["path"] for each in passages] == ["brightwater.md", "hosts.md"]


async def test_one_word_finds_its_synonym_but_not_what_is_merely_nearest(tmp_path):
    people = ("Ana Ruiz", "Mira Okafor", "Sam Ito", "Li Wen", "Tom Achebe", "Tamar", "Lumen")
    files = NOTES | {
        f"{name}.md": f"# {name}\n\nWe met at a conference in Oslo, and spoke of a contract."
        for name in people
    }
    async with with_model(tmp_path) as server:
        vault = await until_embedded(await server.create_vault("notes", files, git=False))
        assert (await vault.search("puppy"))[0] == "vet.md"
        for word in ("zanzibar", "quokka", "timbuktu", "kumquat"):
            assert await vault.search(word) == [], word
