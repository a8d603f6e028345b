"""Search and recall with the real embedding model, and with a scripted embedding server."""

import asyncio
import random
import shutil
import zlib
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.support.client import Vault
from tests.support.server import in_process, make_settings
from tests.support.waiting import eventually
from verger.indexer.search.meaning.download import download
from verger.shared.messages.agents import FindMentions
from verger.shared.messages.base import Call
from verger.shared.settings import DEFAULT_EMBEDDING_MODEL

NOTES = {
    "vet.md": "The dog has been limping since Tuesday, so we took him to the clinic.",
    "car.md": "The automobile needs new brakes and winter tyres before December.",
    "bread.md": "Mix flour, water and starter, leave it overnight, then bake it very hot.",
    "pay.md": "Brightwater accepted a fee of 900 euros for each day of consulting.",
    "garage.md": "The mechanic changed the engine oil and checked the wheels of our car.",
}


@asynccontextmanager
async def with_model(tmp_path, model=DEFAULT_EMBEDDING_MODEL, **more):
    await asyncio.to_thread(import_module, "verger.indexer.search.replies.recall")
    async with in_process(make_settings(tmp_path, embedding_model=model, **more)) as server:
        yield server


async def embedded(vault):
    rows = (await vault.server.get("/api/vaults")).json
    return next(row["embedded"] for row in rows if row["id"] == vault.id)


async def until_embedded(vault, share=1):
    async def is_done():
        return await embedded(vault) == share

    await eventually(is_done)
    return vault


async def model_finding(vault):
    findings = (await vault.get("/doctor"))["findings"]
    return next((str(each["cases"]) for each in findings if each["kind"] == "embedding"), None)


@pytest.fixture
async def embedding_server():
    """Gives each text a vector of its hashed words, and records what it was sent."""

    async def answer(request):
        body = await request.json()
        if server.is_down or request.headers["Authorization"] != "Bearer key":
            raise web.HTTPServiceUnavailable
        server.texts += body["input"]
        words = [{zlib.crc32(w.encode()) % 50 for w in text.split()} for text in body["input"]]
        data = [
            {"index": n, "embedding": [int(k in w) for k in range(server.size)]}
            for n, w in enumerate(words)
        ]
        return web.json_response({"data": data})

    app = web.Application()
    app.router.add_post("/v1/embeddings", answer)
    async with TestServer(app) as server:
        server.texts, server.is_down, server.size = [], False, 50
        server.settings = {"embedding_url": str(server.make_url("/v1")), "embedding_key": "key"}
        yield server


async def test_a_question_in_other_words_finds_its_note_and_a_foreign_subject_none(tmp_path):
    async with with_model(tmp_path) as server:
        vault = await until_embedded(await server.create_vault("notes", NOTES, git=False))
        for question, path in {
            "is our pet injured?": "vet.md",
            "sourdough recipe": "bread.md",
            "what is the agreed price?": "pay.md",
        }.items():
            assert (await vault.search(question))[0] == path
            assert (await vault.get("/recall", q=question))["passages"][0]["text"] == NOTES[path]
        for question in ("who won the chess olympiad of 1972?", "quantum chromodynamics", "xqzv"):
            assert await vault.search(question) == []
            assert (await vault.get("/recall", q=question))["passages"] == []
        assert await vault.search("vehicle repairs -brakes") == ["garage.md"]
        assert (await vault.get("/related", path="car.md"))["notes"][0]["path"] == "garage.md"
        said = FindMentions("notes", "Our puppy hurt his leg again and saw the veterinarian.")
        assert [each.path for each in (await server.bus.ask(said, Call())).notes] == ["vet.md"]

        await vault.save("vet.md", "The violin wants new strings.")
        assert await vault.search("is our pet injured?") == []
        assert await vault.search("violin") == ["vet.md"]
        await until_embedded(vault)
        assert await vault.search("musical instrument") == ["vet.md"]


async def test_two_vaults_that_differ_only_in_hidden_notes_give_an_agent_the_same_replies(tmp_path):
    rng = random.Random(15)
    words = " ".join(NOTES.values()).lower().replace(",", "").replace(".", "").split()

    def notes(folder, count, length):
        return {
            f"{folder}/n{n}.md": f"{' '.join(rng.choices(words, k=rng.randint(3, length)))}.\n\n"
            f"See [[n{rng.randrange(40)}]] and [[pay]].\n\n- [ ] Ring {rng.choice(words)}"
            for n in range(count)
        }

    seen = NOTES | notes("open", 40, 20)
    hidden = notes("Journal", 30, 80) | {
        "n3.md": "---\nprivate: true\nsupersedes: '[[pay]]'\nmood: low\n---\nZanzibar fee euros",
        **{f"Private/{n}.md": NOTES["pay.md"] for n in range(12)},
    }
    queries = [" ".join(rng.choices(words, k=rng.randint(1, 6))) for _ in range(15)]
    queries += ["what is the fee in pay?", "who knows n3 and the dog?", "Zanzibr", "mood:low"]
    queries += ["task:open pay", '"zanzibar fee"', "dog -zanzibar", "what did we charge"]
    async with with_model(tmp_path) as server:
        replies = []
        for name, files in (("plain", seen), ("with-secrets", seen | hidden)):
            vault = await until_embedded(await server.create_vault(name, files, git=False))
            asked = [(command, query) for command in ("search", "recall") for query in queries]
            replies.append({(c, q): (await vault.tool(c, query=q))["text"] for c, q in asked})
        assert await vault.search("Zanzibar") == ["n3.md"]
    assert replies[0] == replies[1]
    assert len(set(replies[0].values())) > len(queries)


async def test_a_folder_serves_as_the_model_and_a_broken_one_leaves_words_working(tmp_path):
    source = await asyncio.to_thread(download, DEFAULT_EMBEDDING_MODEL)
    folder = Path(await asyncio.to_thread(shutil.copytree, source, tmp_path / "model"))
    async with with_model(tmp_path, folder) as server:
        vault = await until_embedded(await server.create_vault("notes", NOTES, git=False))
        assert await vault.search("sourdough recipe") == ["bread.md"]
        assert await model_finding(vault) is None
    (folder / "onnx/model_quantized.onnx").write_bytes(b"damaged")
    async with with_model(tmp_path, folder) as server:
        vault = await until_embedded(Vault(server, "notes", vault.root), None)
        assert await vault.search("flour") == ["bread.md"]
        assert str(folder) in await model_finding(vault)


async def test_a_model_that_cannot_be_downloaded_leaves_words_working(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    async with with_model(tmp_path) as server:
        vault = await server.create_vault("notes", NOTES, git=False)
        assert "flour" in (await vault.tool("recall", query="how much flour?"))["text"]
        await until_embedded(vault, None)
        assert "could not be downloaded" in await model_finding(vault)


async def test_a_server_gets_each_text_once_and_never_a_hidden_one(tmp_path, embedding_server):
    files = NOTES | {"Journal/a.md": "My secret.", "b.md": "---\nprivate: true\n---\nMy secret."}
    async with with_model(tmp_path, "any", **embedding_server.settings) as server:
        vault = await until_embedded(await server.create_vault("notes", files, git=False))
        assert sorted(embedding_server.texts) == sorted(NOTES.values())
        embedding_server.texts.clear()
        await vault.get("/related", path="b.md")
        assert embedding_server.texts == []
        assert (await vault.search("what is My secret."))[0] in ("b.md", "Journal/a.md")
        embedding_server.texts.clear()
        await vault.save("car.md", f"{NOTES['car.md']}\n\nAnd wipers.")
        assert await embedded(vault) < 1 or embedding_server.texts
        await until_embedded(vault)
    (vault.root / "vet.md").rename(vault.root / "renamed.md")
    await asyncio.to_thread(shutil.rmtree, tmp_path / "state/indexer/vaults")
    async with with_model(tmp_path, "any", **embedding_server.settings) as server:
        vault = await until_embedded(Vault(server, "notes", vault.root))
        assert embedding_server.texts == ["And wipers."]

        embedding_server.is_down = True
        assert await vault.search("limping") == ["renamed.md"]
        assert await embedded(vault) is None
        assert "503" in await model_finding(vault)
        embedding_server.is_down = False
        await until_embedded(vault)

        embedding_server.size = 70
        await vault.save("pay.md", "Another model now has the old one's name.")
        await eventually(lambda: NOTES["bread.md"] in embedding_server.texts)
        await until_embedded(vault)
