import weakref

import pytest

from tests.support.client import write_files
from tests.support.server import make_settings
from tests.support.waiting import eventually
from verger.indexer import updater
from verger.indexer.catalog.catalog import Catalog
from verger.indexer.search import full_text
from verger.indexer.service import serve
from verger.shared.access import Principal, Role
from verger.shared.bus import Bus
from verger.shared.bus.memory import MemoryTransport
from verger.shared.errors import VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.health import CheckIndexer
from verger.shared.messages.peer import AwaitIndexed, ReloadRegistry
from verger.shared.messages.reads import Search
from verger.shared.messages.vaults import ListVaults, ResolveVault
from verger.shared.registry import VERSION, Mount, Registry
from verger.shared.state_files import save_json


def refused(code, words):
    return pytest.raises(VergerError, match=words, check=lambda error: error.code == code)


class Alone(MemoryTransport):
    """The indexer with no other service, and a connection that a test can drop."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.settings, self.bus = folder, make_settings(folder), Bus(self)

    def on_reconnect(self, callback):
        self.reconnect = callback

    def register(self, id, folder, **redirects):
        mounts = {id: Mount("uid", id, str(self.folder / folder))} if id else {}
        save_json(self.settings.registry_file, Registry(VERSION, mounts, redirects))

    async def ask(self, request, **call):
        return await self.bus.ask(request, Call(**call))


@pytest.fixture
async def alone(tmp_path):
    files = {"vault.json": "{}", "pier.md": "# Jetty\n[[pier]]", "x.md": "[[Jetty]] [[pier]] [[y]]"}
    write_files(tmp_path / "one", files)
    alone = Alone(tmp_path)
    alone.register("notes", "one")
    async with serve(alone.settings, alone.bus):
        await alone.ask(AwaitIndexed("notes"))
        yield alone


async def test_after_a_reconnect_a_vault_is_unavailable_until_rescanned(alone):
    alone.reconnect()
    with refused("unavailable", "being indexed"):
        await alone.ask(Search("notes", "pier"))
    assert (await alone.ask(AwaitIndexed("notes"))).note_count == 2
    assert (await alone.ask(CheckIndexer())).missing == []


async def test_a_renamed_vault_is_followed_to_its_new_folder(alone):
    (alone.folder / "one").rename(alone.folder / "two")
    alone.register("renamed", "two", notes="renamed")
    assert (await alone.ask(AwaitIndexed("renamed"))).redirects == ["notes"]
    assert (await alone.ask(ResolveVault("notes"))).id == "renamed"
    assert (await alone.ask(Search("notes", "pier"))).hits[0].path == "pier.md"


async def test_an_unmounted_vault_leaves_no_cache(alone):
    caches = alone.settings.state("indexer") / "vaults"
    assert list(caches.iterdir())
    alone.register(None, None)
    await alone.ask(ReloadRegistry())
    assert await alone.ask(ListVaults()) == []
    await eventually(lambda: not list(caches.iterdir()))


@pytest.fixture
def catalogs(monkeypatch):
    """Those that are still in memory."""
    alive = weakref.WeakSet()

    def make(rules):
        alive.add(catalog := Catalog(rules))
        return catalog

    monkeypatch.setattr(updater, "Catalog", make)
    monkeypatch.setattr(full_text, "_REST_SECONDS", 0)
    monkeypatch.setattr(full_text, "_COMMIT_SECONDS", 0)
    return alive


async def test_a_vault_that_is_renamed_or_unmounted_frees_its_index(catalogs, alone):
    def filled():
        return sum(bool(catalog.notes) for catalog in catalogs)

    for old, new in (("one", "two"), ("two", "three")):
        (alone.folder / old).rename(alone.folder / new)
        alone.register(new, new)
        await alone.ask(AwaitIndexed(new))
        await eventually(lambda: filled() == 1)
    alone.register(None, None)
    await alone.ask(ReloadRegistry())
    await eventually(lambda: filled() == 0)


async def test_a_damaged_registry_unmounts_nothing(alone):
    alone.settings.registry_file.write_text("{")
    with refused("unavailable", "damaged"):
        await alone.ask(ReloadRegistry())
    assert (await alone.ask(Search("notes", "pier"))).hits
    assert "damaged" in (await alone.ask(CheckIndexer())).missing[0]


async def test_a_token_reaches_only_its_own_vault(alone):
    outsider = Principal("r1", "ann", Role.READER, vaults=("other",))
    assert await alone.ask(ListVaults(), principal=outsider) == []
    with refused("forbidden", "another vault"):
        await alone.ask(Search("notes", "pier"), principal=outsider)
