"""Ranking against plain BM25 with stemming: `python -m benchmarks.ranking VAULT`.

Each question is made by rule from one sentence of one note, which is then the right answer: a
third of its words are dropped, some are inflected, and question words are put around the rest.
"""

import random
import re
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import msgspec
import tantivy

from benchmarks.clients import answers
from benchmarks.deployment import VAULT, deployed
from benchmarks.timing import until
from benchmarks.workload import copy_notes, note_paths

_QUESTIONS = 500
_DEPTH = 20
_SENTENCE = re.compile(r"(?<![\w'])(?:[A-Za-z]+,? ){7,24}[A-Za-z]+(?=[.!?\n])")
_FRAMES = ("What do we know about {}?", "Is there anything that can {}?", "where did I read {}")


def _questions(texts: dict[str, str], rng: random.Random) -> list[tuple[str, str]]:
    sentences = {path: _SENTENCE.findall(text) for path, text in texts.items()}
    homes: dict[str, list[str]] = {}
    for path, found in sentences.items():
        for sentence in set(found):
            homes.setdefault(sentence, []).append(path)
    # A sentence of a template says nothing about any one note.
    own = {path: [s for s in found if len(homes[s]) <= 3] for path, found in sentences.items()}
    questions = []
    for path in rng.choices([path for path, found in own.items() if found], k=_QUESTIONS):
        words = [word for word in rng.choice(own[path]).split() if rng.random() > 1 / 3]
        words = [
            f"{w}s" if len(w) > 4 and w[-1] in "klnrt" and rng.random() < 0.3 else w for w in words
        ]
        questions.append((path, rng.choice(_FRAMES).format(" ".join(words))))
    return questions


def _plain_bm25(texts: dict[str, str]) -> Callable[[str], list[str]]:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("path", stored=True, tokenizer_name="raw")
    builder.add_text_field("text", tokenizer_name="en_stem")
    index = tantivy.Index(builder.build())
    writer = index.writer()
    for path, text in texts.items():
        writer.add_document(tantivy.Document(path=path, text=f"{Path(path).stem}\n{text}"))
    writer.commit()
    index.reload()
    searcher = index.searcher()

    def search(question: str) -> list[str]:
        query = index.parse_query(" ".join(re.findall(r"\w+", question.lower())), ["text"])
        return [searcher.doc(at)["path"][0] for _, at in searcher.search(query, _DEPTH).hits]

    return search


def _report(name: str, search: Callable[[str], list[str]], asked: list[tuple[str, str]]) -> None:
    results = ((path, search(question)) for path, question in asked)
    scores = [1 / (hits.index(path) + 1) if path in hits else 0 for path, hits in results]
    top = statistics.mean(score >= 1 / 5 for score in scores)
    print(f"{name}: mean reciprocal rank {statistics.mean(scores):.3f}, top five {top:.1%}")


def main(source: Path, seed: int) -> None:
    texts = {path: (source / path).read_text(errors="replace") for path in note_paths(source)}
    asked = _questions(texts, random.Random(seed))
    _report("plain BM25", _plain_bm25(texts), asked)
    with (
        tempfile.TemporaryDirectory() as scratch,
        deployed("memory", Path(scratch)) as server,
        server.running(),
    ):
        root = copy_notes(source, Path(scratch) / "vault")
        http = server.http()
        until(lambda: answers(lambda: http.get("/readyz")))
        http.post("/api/vaults", name="bench", path=str(root), git=False)

        def search(question: str) -> list[str]:
            reply = msgspec.json.decode(http.get(f"{VAULT}/search", q=question, limit=_DEPTH))
            return [hit["path"] for hit in reply["hits"]]

        _report("Verger", search, asked)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1)
