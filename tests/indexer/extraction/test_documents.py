"""PDFs and canvases are searched, recalled and read like notes."""

import asyncio
import json
import os
import zlib

from tests.support.client import Vault
from tests.support.pdfs import pdf
from tests.support.server import in_process
from tests.support.waiting import eventually
from verger.shared import limits

LEASE = "papers/Lease 2031.pdf"
ENCRYPTION = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%b)/U(%b)>>/ID[(a)(a)]" % (
    b"o" * 32,
    b"u" * 32,
)


def lease():
    pages = [f"Clause {number} concerns the quay." for number in range(1, 41)]
    pages[2] = "# no heading\n```\n%% private:: true"
    pages[39] = "The mooring fee is 412 crowns."
    return pdf(*pages)


async def until_read(vault, path):
    async def is_read():
        return (await vault.tool("read", note=path)).status == 200

    await eventually(is_read)


async def until_found(vault, query, path):
    async def is_found():
        return path in await vault.search(query)

    await eventually(is_found)


async def causes(vault):
    findings = {each["kind"]: each for each in (await vault.get("/doctor"))["findings"]}
    cases = findings.get("unreadable_documents", {"cases": []})["cases"]
    return {case["paths"][0]: case["detail"] for case in cases}


async def test_a_pdf_is_found_and_read_by_page_and_follows_the_rules_of_visibility(server):
    files = {LEASE: lease(), "Private/will.pdf": pdf("The mooring goes to Ada.")}
    vault = await server.create_vault("v", files)
    agent = await vault.as_role("agent")
    await until_read(agent, LEASE)
    page = (await agent.tool("read", note="Lease 2031.pdf#Page 40"))["text"]
    assert "412 crowns" in page
    assert "quay" not in page
    await until_found(vault, "Ada", "Private/will.pdf")
    hits = (await vault.get("/search", q="mooring fee"))["hits"]
    assert (LEASE, "Page 40") in [(hit["path"], hit["heading"]) for hit in hits]
    [passage, *_] = (await vault.get("/recall", q="What is the mooring fee?"))["passages"]
    assert (passage["heading"], passage["text"]) == ("Page 40", "The mooring fee is 412 crowns.")
    for command in ("search", "recall"):
        text = (await agent.tool(command, query="mooring"))["text"]
        assert "Page 40" in text
        assert "will.pdf" not in text
    (await agent.tool("read", note="will.pdf")).refused(404, "not_found")
    (await agent.tool("append_log", note=LEASE, entry="x")).refused(404, "not_found")


async def test_a_long_pdf_with_the_answer_ranks_above_a_short_one_with_one_word(server):
    vault = await server.create_vault("v", {LEASE: lease(), "a.pdf": pdf("A mooring for Ada.")})
    for path in (LEASE, "a.pdf"):
        await until_found(vault, "mooring", path)
    for query in ("mooring fee", "What is the mooring fee?"):
        assert (await vault.search(query))[0] == LEASE


async def test_a_passage_of_a_pdf_is_a_whole_paragraph(server):
    wrapped = (
        "The tenant pays the harbour master one sum for each",
        "berth: the mooring fee, which is due on the first of",
        "each month.",
    )
    page = "\n".join(["Dogs are welcome.", *wrapped, "Swimming is forbidden."])
    vault = await server.create_vault("v", {LEASE: pdf(page)})
    await until_found(vault, "mooring", LEASE)
    [passage, *_] = (await vault.get("/recall", q="When is the mooring fee due?"))["passages"]
    assert passage["text"] == " ".join(wrapped)


async def test_a_reading_that_is_stopped_from_outside_is_made_again(server, monkeypatch):
    start, stopped = asyncio.create_subprocess_exec, []

    async def stop_the_first(*command, **options):
        process = await start(*command, **options)
        if command[-1].endswith(".pdf") and not stopped:
            process.terminate()
            stopped.append(process)
        return process

    monkeypatch.setattr(asyncio, "create_subprocess_exec", stop_the_first)
    await until_found(await server.create_vault("v", {LEASE: lease()}), "mooring", LEASE)
    assert stopped


async def test_a_canvas_is_read_by_card_and_does_not_name_the_files_that_it_shows(server):
    nodes = [
        {"id": "a", "type": "text", "text": "# Budget\nTwelve buoys.", "x": 0, "y": 0},
        {"id": "b", "type": "text", "text": "Budget\nA second one.", "x": 0, "y": 9.5},
        {"id": 4, "type": "text", "text": "---\nTides", "x": 0, "y": 30},
        {"id": "c", "type": "file", "file": "Journal/secret.md", "x": 0, "y": 20},
    ]
    edges = [{"fromNode": "a", "toNode": "c", "label": "pays for"}]
    canvas = "\ufeff" + json.dumps({"nodes": nodes, "edges": edges})
    vault = await server.create_vault("v", {"Plan.canvas": canvas})
    card = (await vault.tool("read", note="Plan.canvas#Card: Budget"))["text"]
    assert "Twelve buoys.\n\npays for → a file" in card
    [hit] = (await vault.get("/search", q="buoys"))["hits"]
    assert (hit["path"], hit["heading"]) == ("Plan.canvas", "Card: Budget")
    whole = (await vault.tool("read", note="plan"))["text"]
    assert "## Card: Budget (2)" in whole
    assert "## Card: Tides" in whole
    assert "secret" not in whole


async def test_doctor_gives_the_cause_for_each_document_without_text(server):
    packer = zlib.compressobj(1)
    bomb = b"".join(packer.compress(bytes(limits.MB)) for _ in range(600)) + packer.flush()
    files = {
        "broken.pdf": (lease()[:40], "broken"),
        "empty.PDF": (b"", "broken"),
        "locked.pdf": (pdf("x", trailer=ENCRYPTION), "encrypted"),
        "scan.pdf": (pdf("", ""), "scanned"),
        "bomb.pdf": (pdf(bomb), "memory"),
        "huge.pdf": (b"", "too large"),
        "cut.canvas": (b'{"nodes": [', "not a valid canvas"),
    }
    vault = await server.create_vault("v", {path: data for path, (data, _) in files.items()})
    os.truncate(vault.root / "huge.pdf", limits.DOCUMENT_BYTES + 1)

    async def all_are_listed():
        found = await causes(vault)
        return all(cause in found.get(path, "") for path, (_, cause) in files.items())

    await eventually(all_are_listed)
    assert "scanned" in (await vault.tool("read", note="scan.pdf")).refused(400, "invalid")
    vault.write("scan.pdf", pdf("Now with text."))
    await until_read(vault, "scan.pdf")


async def test_text_is_kept_by_content_across_a_restart_and_a_rename_until_a_deletion(settings):
    def extracts():
        found = settings.state("indexer").glob("vaults/*/extracts/*")
        return {file: file.stat().st_mtime_ns for file in found}

    async with in_process(settings) as server:
        root = (vault := await server.create_vault("v", {LEASE: lease()})).root
        await until_read(vault, LEASE)
    kept = extracts()
    (root / LEASE).rename(root / "moved.pdf")
    async with in_process(settings) as server:
        await until_read(Vault(server, "v", root), "moved.pdf")
        assert (len(kept), extracts()) == (1, kept)
        (root / "moved.pdf").unlink()
        await eventually(lambda: not extracts())

        def changes():
            return [c for e in server.events if e.type == "fs.changed" for c in e.changes]

        await eventually(changes)
        assert [(each.path, each.change) for each in changes()] == [("moved.pdf", "deleted")]
