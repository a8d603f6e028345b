"""Measure recall beside the peer, on the held-out half of each question set.

    python -m benchmarks.ranking SETS [--peer PATH/TO/markdown-vault-mcp] [--only hub,locomo]

`question_sets` describes SETS. `--generated 100000` also times recall in a generated vault.
"""

import argparse
import json
import re
import shutil
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import hf_hub_download

from benchmarks.clients import Http, Mcp, answers
from benchmarks.deployment import VAULT, deployed
from benchmarks.generate import generate
from benchmarks.processes import Process, cpu_seconds, free_port, resident_memory, settle, started
from benchmarks.question_sets import (
    IN_OTHER_WORDS,
    Asked,
    QuestionSet,
    evidence_in,
    note_scores,
    off_subject,
    question_sets,
)
from benchmarks.timing import Table, each, until
from verger.indexer.search.meaning.download import WEIGHTS, download
from verger.shared.settings import DEFAULT_EMBEDDING_MODEL

_BUDGETS = (2000, 500)
_TIMED = 50
_EMBEDDING_SECONDS = 6 * 3600
_POOLED = "all of locomo in one vault"


class Server(NamedTuple):
    process: Process
    search: Callable[[str], list[str]]
    """Gives the paths of the best notes."""
    recall: Callable[[str, int], str]
    """Gives what an agent reads within so many tokens."""


@contextmanager
def _verger(model: str, root: Path, scratch: Path) -> Iterator[Server]:
    with deployed("memory", scratch) as deployment:
        deployment.env["VERGER_EMBEDDING_MODEL"] = model
        with deployment.running() as (process,):
            http = deployment.http()
            until(lambda: answers(lambda: http.get("/readyz")))
            http.post("/api/vaults", name="bench", path=str(root), git=False)
            done = None if model == "off" else 1
            until(
                lambda: json.loads(http.get("/api/vaults"))[0]["embedded"] == done,
                timeout=_EMBEDDING_SECONDS,
            )
            token = http.post("/api/tokens", name="agent", role="agent", vault="bench")["token"]
            mcp = Mcp.over_http(Http(deployment.port, token), f"{VAULT}/mcp")

            def search(query: str) -> list[str]:
                hits = json.loads(http.get(f"{VAULT}/search", q=query, limit=10))["hits"]
                return [hit["path"] for hit in hits]

            yield Server(process, search, lambda q, n: mcp.call("recall", query=q, tokens=n))


@contextmanager
def _peer(program: str, root: Path, scratch: Path) -> Iterator[Server]:
    """Run markdown-vault-mcp in its hybrid mode, with the very model that Verger uses."""
    source, model = Path(download(DEFAULT_EMBEDDING_MODEL)), scratch / "fast-all-MiniLM-L6-v2"
    model.mkdir()
    shutil.copy(source / WEIGHTS[0], model / "model.onnx")
    for name in ("config", "tokenizer", "tokenizer_config", "special_tokens_map"):
        shutil.copy(hf_hub_download(DEFAULT_EMBEDDING_MODEL, f"{name}.json"), model)
    settings = {
        "SOURCE_DIR": root,
        "INDEX_PATH": scratch / "index.db",
        "EMBEDDINGS_PATH": scratch / "embeddings",
        "EMBEDDING_PROVIDER": "fastembed",
        "FASTEMBED_MODEL": "sentence-transformers/all-MiniLM-L6-v2",
        "FASTEMBED_CACHE_DIR": scratch,
        "LOG_LEVEL": "WARNING",
    }
    env = {f"MARKDOWN_VAULT_MCP_{name}": str(value) for name, value in settings.items()}
    port = free_port()
    command = [program, "serve", "--transport", "http", "--port", str(port)]
    with started(command, env | {"HF_HUB_OFFLINE": "1"}, scratch / "log") as process:
        until(lambda: answers(lambda: Mcp.over_http(Http(port), "/mcp")))
        mcp = Mcp.over_http(Http(port), "/mcp")
        until(lambda: list(scratch.glob("embeddings*")))
        settle([process])

        def ask(query: str, **more: int) -> list[dict[str, object]]:
            # Its keyword mode takes punctuation for operators.
            words = " ".join(re.findall(r"\w+", query))
            hits: list[dict[str, object]] = json.loads(
                mcp.call("search", query=words, mode="hybrid", **more) or "[]"
            )
            return hits

        def recall(query: str, tokens: int) -> str:
            """Only its passages' text is charged to the budget, not the JSON around them."""
            hits = ask(query, limit=20, snippet_words=0)
            sections = (section for hit in hits for section in hit["sections"])  # type: ignore[attr-defined]
            return "\n".join(section["content"] for section in sections)[: tokens * 4]

        yield Server(process, lambda query: [str(h["path"]) for h in ask(query, limit=10)], recall)


def _measure(
    server: Server, asked: QuestionSet, scores: dict[str, list[float]], table: Table
) -> None:
    name = asked.name
    if name in (_POOLED, "hub", "generated"):
        seconds = cpu_seconds([server.process], children=True)
        table.put(f"{name}: CPU to start, index and embed", f"{seconds:.1f} s")
        questions = [each.question for each in asked.questions[:_TIMED]]
        for question in questions[:5]:
            server.recall(question[::-1], 1500)
        table.median(f"{name}: recall over MCP", each(lambda q: server.recall(q, 1500), questions))
        table.put(f"{name}: resident memory", resident_memory([server.process]))
    if name in IN_OTHER_WORDS:
        found = [bool(server.search(question)) for question in off_subject(held_out=True)]
        scores[f"{name}: off-subject queries with hits"] += found
    for one in asked.questions if name not in (_POOLED, "generated") else ():
        for measure, score in note_scores(name, one, server.search(one.question)).items():
            scores[f"{name}: {measure}"].append(score)
        for tokens in _BUDGETS if one.passages else ():
            reply = server.recall(one.question, tokens)
            scores[f"{name}: evidence in {tokens} tokens"].append(evidence_in(one, reply))


def _sets_for_timing(sets: list[QuestionSet], notes: int, scratch: Path) -> Iterator[QuestionSet]:
    if conversations := [each for each in sets if each.name == "locomo"]:
        for one in conversations:
            shutil.copytree(one.notes, scratch / "pooled", dirs_exist_ok=True)
        yield QuestionSet(_POOLED, scratch / "pooled", conversations[0].questions)
    if notes:
        generate(scratch / "generated", notes, seed=1)
        files = sorted((scratch / "generated/people").iterdir())[:_TIMED]
        lines = (file.read_text().split("\n\n")[2].split()[:7] for file in files)
        questions = [Asked(f"what about {' '.join(words)}?", [], []) for words in lines]
        yield QuestionSet("generated", scratch / "generated", questions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--peer", help="the markdown-vault-mcp program")
    parser.add_argument("--only", help="the names of sets, separated by commas")
    parser.add_argument("--generated", type=int, default=0, metavar="NOTES")
    options = parser.parse_args()
    servers = {
        "Verger": partial(_verger, DEFAULT_EMBEDDING_MODEL),
        "Verger, model off": partial(_verger, "off"),
        **({"Peer": partial(_peer, options.peer)} if options.peer else {}),
    }
    sets = list(question_sets(options.sets, held_out=True, most=1000))
    sets = [each for each in sets if not options.only or each.name in options.only.split(",")]
    table = Table()
    with tempfile.TemporaryDirectory() as folder:
        sets += _sets_for_timing(sets, options.generated, Path(folder))
        for table.column, start in servers.items():
            scores: dict[str, list[float]] = defaultdict(list)
            for asked in (s for s in sets if (s.name, table.column) != ("generated", "Peer")):
                with tempfile.TemporaryDirectory() as scratch:
                    root = shutil.copytree(asked.notes, Path(scratch) / "vault")
                    with start(root, Path(scratch)) as server:
                        _measure(server, asked, scores, table)
            for row, values in scores.items():
                table.put(f"{row} ({len(values)} questions)", f"{statistics.mean(values):.3f}")
    print(table.markdown())


if __name__ == "__main__":
    main()
