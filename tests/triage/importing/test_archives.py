"""Folders of markdown, and the archives that are refused."""

import stat
from zipfile import ZipInfo

from tests.triage.importing.exports import send, zipped
from tests.triage.vaults.vaults import note, notes
from verger.shared import limits


def symlink(name):
    member = ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


async def test_markdown_keeps_its_bytes_and_never_replaces_a_note(vault):
    mine = vault.read(path := await vault.file("ada"))
    settings = vault.read("vault.json")
    files = {
        "people/ada.md": "Another Ada.",
        "Recipes/Soup.md": note("recipe", "For [[ada]].\r"),
        "inbox/later.md": "Not a proposal.",
        "pic.png": b"\x89PNG",
        "vault.json": '{"agentForbidden": []}',
        ".obsidian/app.json": "{}",
        ".obsidian/hotkeys.json": "{}",
    }
    wrapped = {f"Old/{name}": content for name, content in files.items()}
    reply = await send(
        vault, wrapped | {"__MACOSX/Old/._pic.png": "", symlink("Old/l.md"): "pic.png"}
    )
    added = {"inbox/ada-from-import.md", "Recipes/Soup.md", "inbox-from-import/later.md", "pic.png"}
    assert notes(vault) == {path, *added}
    assert (vault.read(path), vault.read("vault.json")) == (mine, settings)
    assert vault.read("Recipes/Soup.md") == note("recipe", "For [[ada-from-import|ada]].\r")
    assert [each["path"] for each in reply["leftOut"]] == ["vault.json", ".obsidian", "l.md"]
    assert [each["to"] for each in reply["review"]] == ["inbox/ada-from-import.md"]
    assert (await send(vault, wrapped))["unchanged"] == 3
    assert (await vault.post("/undo", id=reply["id"])).status == 200
    assert notes(vault) == {path}


async def test_what_a_folder_hid_is_not_opened_by_importing_it(vault):
    files = {".obsidian/daily-notes.json": '{"folder": "Days"}', "Days/Monday.md": "Slept badly."}
    assert "--hide" in (await send(vault, files)).refused(409, "conflict")
    await vault.post("/privacy", hide="Days")
    assert (await send(vault, files))["hidden"] == ["Days"]
    assert (await send(vault, {"Journal/a.md": "A", "Journal/.obsidian/x": ""}))["hidden"] == [
        "Journal"
    ]


async def test_an_unsafe_or_unknown_file_is_refused_and_nothing_is_written(
    server, vault, monkeypatch
):
    good, before = {"good.md": "Good."}, vault.snapshot()
    for name in ("../a.md", "/etc/a.md", "a/../../b.md", "..\\a.md", "C:\\a.md"):
        (await send(vault, good | {name: "A"})).refused(400, "outside_vault")
    (await send(vault, good | {symlink("l"): "../../x"})).refused(400, "outside_vault")
    (await send(vault, good | {"x-Part-1.zip": zipped({"../a": ""})})).refused(400, "outside_vault")
    (await send(vault, b"# A", name="../a.md")).refused(400, "outside_vault")
    cut_short = b'[{"mapping": {}}, {"mapp'
    for data in (b"", b"words", zipped(good)[:-9], zipped({"a.html": ""}), b"[1]", cut_short):
        (await send(vault, data)).refused(400, "invalid")
    (await send(await vault.as_role("reader"), good)).refused(403, "forbidden")
    monkeypatch.setattr(limits, "IMPORT_UNPACKED_BYTES", limits.MB)
    (await send(vault, good | {"zeros.md": bytes(limits.MB)})).refused(413, "too_large")
    monkeypatch.setattr(limits, "IMPORT_FILES", 1)
    (await send(vault, good | {"b.md": ""})).refused(413, "too_large")
    assert vault.snapshot() == before
    assert not list(server.settings.state("triage").rglob("*.md"))
    assert (await vault.get("/import"))["stage"] is None
