import os
import shutil
import threading

import pytest

from tests.support.client import Vault
from tests.support.server import in_process, make_settings
from tests.support.waiting import eventually


@pytest.fixture
def settings(tmp_path):
    """With no timed rescan to cover for the watcher."""
    return make_settings(tmp_path, rescan_seconds=3600)


def changes(server):
    events = (event for event in server.events if event.type == "fs.changed")
    return [(change.path, change.change) for event in events for change in event.changes]


async def until_status(vault, status):
    async def has_it():
        return (await vault.get("/index")).status == status

    await eventually(has_it)


async def test_a_save_by_rename_is_one_modification(server):
    vault = await server.create_vault("notes", {"pier.md": "gulls"}, git=False)
    vault.write("pier.md.tmp", "terns")
    (vault.root / "pier.md.tmp").rename(vault.root / "pier.md")
    await eventually(lambda: changes(server))
    assert await vault.search("terns") == ["pier.md"]
    vault.write(".obsidian/a.md", "")
    vault.write("last.md", "")
    await eventually(lambda: ("last.md", "added") in changes(server))
    assert changes(server) == [("pier.md", "modified"), ("last.md", "added")]


async def test_folders_are_followed_when_made_moved_and_replaced(server):
    vault = await server.create_vault("notes", {"x.md": "[[pier]]"}, git=False)
    vault.write("a/b/pier.md", "")
    await eventually(lambda: ("a/b/pier.md", "added") in changes(server))
    (vault.root / "a").rename(vault.root / "c")
    await eventually(lambda: ("c/b/pier.md", "added") in changes(server))
    assert (await vault.get("/note", path="x.md"))["note"]["links"] == ["c/b/pier.md"]
    shutil.rmtree(vault.root / "c/b")
    (vault.root / "c/b").mkdir()
    await eventually(lambda: ("c/b/pier.md", "deleted") in changes(server))
    vault.write("c/b/dock.md", "")
    await eventually(lambda: ("c/b/dock.md", "added") in changes(server))
    assert (await vault.get("/note", path="x.md"))["note"]["unresolved"] == ["pier"]


async def test_a_name_that_is_not_utf8_is_listed_and_stops_nothing(server):
    vault = await server.create_vault("notes", {}, git=False)
    vault.write(os.fsdecode(b"caf\xe9.md"), "")

    async def skipped():
        return (await vault.get("/index"))["skipped"]

    assert [each["path"] for each in await eventually(skipped)] == ["caf\\xe9.md"]
    vault.write("pier.md", "")
    await eventually(lambda: ("pier.md", "added") in changes(server))


@pytest.mark.parametrize("what", ["vault.json", ""])
async def test_a_vanished_vault_is_an_outage_that_heals(server, tmp_path, what):
    vault = await server.create_vault("notes", {"pier.md": "gulls"}, git=False)
    (vault.root / what).rename(tmp_path / "away")
    await until_status(vault, 503)
    assert "notes" in (await server.get("/readyz")).body.decode()
    (tmp_path / "away").rename(vault.root / what)
    await until_status(vault, 200)
    assert await vault.search("gulls") == ["pier.md"]
    vault.write("dock.md", "")
    assert await eventually(lambda: changes(server)) == [("dock.md", "added")]


async def test_a_changed_vault_json_applies_and_is_announced(server):
    vault = await server.create_vault("notes", {"new/pier.md": ""}, git=False)
    vault.write("vault.json", '{"inboxDir": "new"}')

    async def has_applied():
        return (await server.get("/api/vaults")).json[0]["inboxCount"] == 1

    await eventually(has_applied)
    await eventually(lambda: ("vault.json", "modified") in changes(server))


async def test_a_checkout_of_many_files_is_taken_in(server):
    vault = await server.create_vault("notes", {}, git=False)
    for number in range(600):
        vault.write(f"{number % 7}/{number}.md", f"word{number} [[{number + 1}]]")
    await eventually(lambda: len({path for path, _ in changes(server)}) == 600)
    await eventually(lambda: vault.search("word599"))
    assert (await vault.get("/note", path="0/7.md"))["note"]["backlinks"] == ["6/6.md"]


@pytest.mark.parametrize("is_cache_usable", [True, False])
async def test_a_restart_finds_what_changed_meanwhile(tmp_path, is_cache_usable):
    settings = make_settings(tmp_path)
    async with in_process(settings) as server:
        vault = await server.create_vault("notes", {"a.md": "gulls", "b.md": "gulls"}, git=False)
    (vault.root / "a.md").rename(vault.root / "c.md")
    if not is_cache_usable:
        shutil.rmtree(settings.state("indexer"))
        settings.state("indexer").write_text("a file where the folder should be")
    async with in_process(settings) as server:
        assert set(await Vault(server, "notes", vault.root).search("gulls")) == {"b.md", "c.md"}


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data.replace(b"gulls", b"gills"), lambda data: data[::-1]],
    ids=["emptied", "altered", "unreadable"],
)
async def test_snippets_are_right_after_their_cache_was_damaged(tmp_path, damage):
    settings = make_settings(tmp_path)
    async with in_process(settings) as server:
        vault = await server.create_vault("notes", {"a.md": "Birds.\n\nSome gulls."}, git=False)
    (bodies,) = settings.state("indexer").rglob("parts.sqlite")
    bodies.write_bytes(damage(bodies.read_bytes()))
    async with in_process(settings) as server:
        hits = (await Vault(server, "notes", vault.root).get("/search", q="gulls"))["hits"]
    assert [hit["snippet"] for hit in hits] == ["Some gulls."]


async def test_many_vaults_are_watched_by_a_few_threads(server):
    vaults = [await server.create_vault(f"v{number}", {}, git=False) for number in range(12)]
    for vault in vaults:
        vault.write(f"new/{vault.id}.md", "")
    await eventually(lambda: len(changes(server)) == 12)
    for vault in vaults:
        vault.write(f"new/{vault.id}.png", "")
    await eventually(lambda: len(changes(server)) == 24)
    assert sum(thread.name == "watcher" for thread in threading.enumerate()) <= 8
