import asyncio
import os
import shutil
import signal
import tempfile
import time
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.client import write_files
from tests.support.waiting import eventually
from verger.indexer.disk.walk import UNSURE, current_stamps
from verger.indexer.search.question import Question
from verger.indexer.search.replies.hits import find_hits
from verger.indexer.updater import IndexUpdater
from verger.shared import limits
from verger.shared.errors import VergerError
from verger.shared.notes.name_index import anything
from verger.shared.notes.parse import parse_note
from verger.shared.registry import Mount


class Folder:
    """An updater with no watcher, so that a test decides what it hears."""

    def __init__(self, root, cache=None):
        self.root, self.cache, self.changes = root, cache, []

    async def __aenter__(self):
        write_files(self.root, {"vault.json": "{}"})
        self.updater = IndexUpdater(Mount("uid", "notes", str(self.root)), self.changes.extend)
        self.catalog = self.updater.catalog
        await self.updater.load(self.cache)
        await self.updater.rescan()
        return self

    async def __aexit__(self, *_):
        await self.updater.close()

    def search(self, query):
        hits = find_hits(Question(self.catalog, self.updater.text, query, anything), 200).hits
        return {hit.path: hit.match for hit in hits}

    def everything(self):
        catalog = self.catalog
        queries = [*NAMES, "gull", "type:org", "tag:sea gull", "folder:a", "aliases:pier"]
        return (
            {path: catalog.describe(path) for path in catalog.notes},
            catalog.skipped(),
            (catalog.note_count, catalog.inbox),
            {path: catalog.hidden_files.sees(path) for path in catalog.entries},
            dict(catalog.hidden_files.hidden()),
            [self.search(query) for query in queries],
        )


NAMES = ["pier", "Pier", "old-pier", "Old Pier", "dock", "a/dock", "../pier", "map.stl"]
names = st.sampled_from(NAMES)
folders = st.sampled_from(["a", "a/b", "inbox", "daily"])
paths = st.builds(
    "{}{}".format,
    st.sampled_from(["", "a/", "a/b/", "inbox/", "daily/"]),
    st.sampled_from(["pier.md", "old-pier.md", "Old Pier.md", "dock.md", "map.stl"]),
)
contents = st.just(b"\xff") | st.builds(
    "---\ntype: {}\n{}\naliases: [{}]\n---\n# {}\n[[{}]] [[{}]] {}".format,
    st.sampled_from(["org", "person"]),
    st.sampled_from(["", "private: true", "supersedes: dock", "pinned: true"]),
    *[names] * 4,
    st.sampled_from(["", "gulls", "#sea gull"]),
)
edits = st.one_of(
    st.tuples(st.just("write"), paths, contents),
    st.tuples(st.just("write"), paths, contents),
    st.tuples(st.sampled_from(["move", "link", "delete"]), st.integers(0, 9), paths),
    st.tuples(st.just("move folder"), folders, folders),
)


def perform(root, verb, first, second):
    """Returns the paths that a watcher would name, or None if it would ask for a rescan."""
    if verb == "write":
        (root / first).unlink(missing_ok=True)
        write_files(root, {first: second})
        return [first]
    if verb == "move folder":
        if (root / first).exists() and not (root / second).exists() and first not in second:
            os.renames(root / first, root / second)
        return None
    files = sorted(file for file in root.rglob("*.*") if file.name != "vault.json")
    if not files:
        return []
    old, new = files[first % len(files)], root / second
    new.parent.mkdir(parents=True, exist_ok=True)
    if verb == "delete":
        old.unlink()
    elif verb == "move":
        old.rename(new)
    elif not os.path.lexists(new):
        new.symlink_to(old)
    return [old.relative_to(root).as_posix(), second]


@settings(max_examples=25)
@given(st.lists(st.tuples(edits, st.booleans()), min_size=4, max_size=20))
def test_the_incremental_index_equals_a_fresh_one_and_a_restarted_one(monkeypatch, steps):
    monkeypatch.setattr("verger.indexer.catalog.entry_table._UNPACKED", 3)

    async def check(root, cache):
        async with Folder(root, cache) as folder:
            folder.everything()
            for edit, is_heard in steps:
                hints = perform(root, *edit)
                await (
                    folder.updater.reindex(hints) if is_heard and hints else folder.updater.rescan()
                )
            incremental = folder.everything()
        async with Folder(root) as fresh, Folder(root, cache) as restarted:
            assert incremental == fresh.everything() == restarted.everything()

    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(check(Path(scratch, "vault"), Path(scratch, "cache")))


async def test_a_rescan_finds_a_change_that_keeps_size_and_mtime(tmp_path):
    write_files(tmp_path, {"pier.md": "gulls"})
    before = (tmp_path / "pier.md").stat()
    await asyncio.sleep(0.05)
    async with Folder(tmp_path) as folder:
        write_files(tmp_path, {"pier.md": "terns"})
        os.utime(tmp_path / "pier.md", ns=(before.st_atime_ns, before.st_mtime_ns))
        await folder.updater.rescan()
        assert (folder.search("terns"), folder.search("gulls")) == ({"pier.md": "body"}, {})


async def test_a_vanished_folder_deletes_nothing(tmp_path):
    write_files(tmp_path / "vault", {"pier.md": ""})
    async with Folder(tmp_path / "vault") as folder:
        folder.changes.clear()
        shutil.rmtree(folder.root)
        for attempt in (folder.updater.reindex(["pier.md"]), folder.updater.rescan()):
            with pytest.raises(VergerError, match="unavailable") as caught:
                await attempt
            assert caught.value.code == "unavailable"
        assert (folder.changes, list(folder.catalog.notes)) == ([], ["pier.md"])


async def test_nothing_is_read_through_a_symlink_that_leads_out(tmp_path):
    write_files(tmp_path, {"outside/far.md": "gulls", "vault/.hidden/near.md": "gulls"})
    root = tmp_path / "vault"
    (root / "far.md").symlink_to(tmp_path / "outside/far.md")
    (root / "near.md").symlink_to(".hidden/near.md")
    (root / "out").symlink_to(tmp_path / "outside")
    (root / "loop.md").symlink_to("loop.md")
    os.mkfifo(root / "pipe.md")
    async with Folder(root) as folder:
        await folder.updater.reindex(["out/far.md"])
        assert folder.catalog.notes == {}
        skipped = [each.path for each in folder.catalog.skipped()]
        assert skipped == ["far.md", "loop.md", "near.md", "out", "pipe.md"]


async def test_notes_past_the_limit_are_skipped_until_there_is_room(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "NOTES_PER_VAULT", 2)
    write_files(tmp_path, {"a.md": "", "b.md": "", "c.md": ""})
    async with Folder(tmp_path) as folder:
        assert (len(folder.catalog.notes), len(folder.catalog.skipped())) == (2, 1)
        gone = next(iter(folder.catalog.notes))
        (tmp_path / gone).unlink()
        await folder.updater.reindex([gone])
        await folder.updater.rescan()
        assert (len(folder.catalog.notes), folder.catalog.skipped()) == (2, [])


def flip_a_byte(file):
    data = file.read_bytes()
    file.write_bytes(data[:-99] + bytes([data[-99] ^ 255]) + data[-98:])


@pytest.mark.parametrize(
    ("damage", "reported"),
    [
        (lambda cache: None, 1),
        (shutil.rmtree, 40),
        (lambda cache: flip_a_byte(cache / "catalog"), 40),
        (lambda cache: (cache / "catalog").write_bytes(b""), 40),
        (lambda cache: shutil.rmtree(cache / "search"), 1),
        (lambda cache: flip_a_byte(next(cache.rglob("*.idx"))), 1),
        (lambda cache: next(cache.rglob("*.store")).write_bytes(b""), 1),
        (lambda cache: next(cache.rglob("*.pos")).unlink(), 1),
        (lambda cache: next(cache.rglob("meta.json")).write_text("{"), 1),
        (lambda cache: next(cache.rglob("format")).write_text("999"), 1),
    ],
)
async def test_a_restart_uses_the_cache_only_if_it_is_sound(tmp_path, damage, reported):
    root, cache = tmp_path / "vault", tmp_path / "cache"
    write_files(root, {f"n{number}.md": "gulls" for number in range(40)})
    async with Folder(root, cache):
        pass
    damage(cache)
    write_files(root, {"n0.md": "terns"})
    async with Folder(root, cache) as folder:
        assert len(folder.changes) == reported
        assert (len(folder.search("gulls")), folder.search("terns")) == (39, {"n0.md": "body"})
    async with Folder(root, cache) as folder:
        assert folder.changes == []


@pytest.fixture
def many_notes(tmp_path, monkeypatch):
    """Enough notes for worker processes, old enough for their stamps to be trusted."""
    monkeypatch.setattr("verger.indexer.updater._BATCH", 5)
    monkeypatch.setattr("verger.indexer.updater._FOR_WORKERS", 20)
    monkeypatch.setattr("verger.indexer.disk.workers._cores", lambda: 2)
    files = {f"a/n{n}.md": f"# Чайка {n}\ngull [[n{n + 1}]] [[pier]]" for n in range(60)}
    write_files(tmp_path, files | {"daily/pier.md": "gull", "bad.md": b"\xff", "map.stl": ""})
    while UNSURE in current_stamps([str(tmp_path / "map.stl")]):
        time.sleep(0.01)
    return list(files)


@pytest.fixture
def parsed_here(monkeypatch):
    """The paths that this process has parsed."""
    paths = []

    def parse(path, text):
        paths.append(path)
        return parse_note(path, text)

    monkeypatch.setattr("verger.indexer.disk.entries.parse_note", parse)
    return paths


@pytest.fixture
def workers(monkeypatch):
    """The worker processes that have been started."""
    started, start = [], asyncio.create_subprocess_exec

    async def record(*arguments, **options):
        started.append(await start(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(asyncio, "create_subprocess_exec", record)
    return started


def have_ended(processes):
    return [each.returncode is not None for each in processes]


def before_each_batch(monkeypatch, action):
    index = IndexUpdater._index

    async def act_first(self, paths, *rest):
        await asyncio.to_thread(action, paths)
        await index(self, paths, *rest)

    monkeypatch.setattr(IndexUpdater, "_index", act_first)


async def test_workers_build_the_same_index_and_then_end(
    tmp_path, monkeypatch, many_notes, parsed_here, workers
):
    async with Folder(tmp_path) as folder:
        assert parsed_here == ["bad.md"]
        assert have_ended(workers) == [True, True]
        monkeypatch.setattr("verger.indexer.disk.workers._cores", lambda: 1)
        async with Folder(tmp_path) as alone:
            assert set(many_notes) < set(parsed_here)
            assert folder.everything() == alone.everything()


@pytest.mark.parametrize("batches_before", [0, 3])
async def test_indexing_goes_on_when_a_worker_dies(
    tmp_path, monkeypatch, many_notes, parsed_here, workers, batches_before
):
    index, batches = IndexUpdater._index, count()

    async def kill_then_index(self, paths, prepared, *rest):
        if prepared and next(batches) == batches_before:
            os.kill(workers[0].pid, signal.SIGKILL)
            await eventually(lambda: workers[0].returncode)
        await index(self, paths, prepared, *rest)

    monkeypatch.setattr(IndexUpdater, "_index", kill_then_index)
    async with Folder(tmp_path) as folder:
        assert have_ended(workers) == [True, True]
        assert set(many_notes) & set(parsed_here)
        assert set(many_notes) < folder.search("gull").keys()


async def test_a_cancelled_scan_ends_its_workers(tmp_path, many_notes, workers):
    folder = Folder(tmp_path)
    scan = asyncio.create_task(folder.__aenter__())
    while len(workers) < 2:
        await asyncio.sleep(0)
    scan.cancel()
    await asyncio.wait([scan])
    await folder.updater.close()
    assert scan.cancelled()
    assert have_ended(workers) == [True, True]


async def test_a_note_that_changed_since_a_worker_read_it_is_read_again(
    tmp_path, monkeypatch, many_notes
):
    def rewrite(paths):
        write_files(tmp_path, {path: "tern" for path in paths if path in many_notes})

    before_each_batch(monkeypatch, rewrite)
    async with Folder(tmp_path) as folder:
        assert folder.search("tern").keys() == set(many_notes)


async def test_workers_keep_to_the_limit_of_notes(tmp_path, monkeypatch, many_notes):
    monkeypatch.setattr(limits, "NOTES_PER_VAULT", 33)
    async with Folder(tmp_path) as folder:
        assert len(folder.catalog.notes) == 33


async def test_of_many_files_named_only_the_changed_are_read(tmp_path, monkeypatch, many_notes):
    async with Folder(tmp_path) as folder:
        read = []
        before_each_batch(monkeypatch, read.extend)
        write_files(tmp_path, {"a/n7.md": "tern"})
        (tmp_path / "a/n9.md").unlink()
        await folder.updater.reindex(many_notes)
        assert read == ["a/n7.md", "a/n9.md"]
        assert folder.search("tern") == {"a/n7.md": "body"}
        assert "a/n9.md" not in folder.catalog.notes


async def test_the_first_releases_cache_is_deleted(tmp_path):
    write_files(tmp_path / "cache", {"format": "5 3 0.27", "bodies.sqlite": "gulls"})
    async with Folder(tmp_path / "vault", tmp_path / "cache"):
        assert not (tmp_path / "cache/bodies.sqlite").exists()


async def test_a_link_follows_a_namesake_that_stops_being_a_proposal(tmp_path):
    write_files(tmp_path, {"a.md": "[[pier]]", "inbox/pier.md": "", "far/away/pier.md": ""})
    async with Folder(tmp_path) as folder:
        write_files(tmp_path, {"inbox/pier.md": b"\xff"})
        await folder.updater.reindex(["inbox/pier.md"])
        async with Folder(tmp_path) as fresh:
            assert folder.everything() == fresh.everything()


async def test_lookalikes_are_indexed_ahead_of_need_after_every_start(tmp_path):
    write_files(tmp_path / "vault", {"north-pier.md": "", "dock.md": ""})
    for _ in ("mount", "restart"):
        async with Folder(tmp_path / "vault", tmp_path / "cache") as folder:
            await folder.updater.finish_deferred_work(bool)
            assert not folder.catalog.lookalikes_due
            found = folder.catalog.similar("nroth-pier.md", (), anything)
            assert [each.path for each in found] == ["north-pier.md"]
