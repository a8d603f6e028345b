"""Fit the ranker's weights: `python -m benchmarks.fit_weights SETS CACHE`.

It prints the tables for `search/ranking/weights.py`. Only the tuning half of each set is used, and
every kind of set counts alike. CACHE is a folder that keeps indexes and vectors between runs.
"""

import asyncio
import shutil
import sys
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.question_sets import IN_OTHER_WORDS, Asked, QuestionSet, question_sets
from verger.indexer.search.meaning.embedder import Embedder
from verger.indexer.search.meaning.models import Vectors
from verger.indexer.search.meaning.vectors import VaultVectors
from verger.indexer.search.question import Question
from verger.indexer.search.ranking.names import names_in
from verger.indexer.search.ranking.notes import NoteRanking
from verger.indexer.search.ranking.passages import PassageRanking
from verger.indexer.search.ranking.weights import NOTE, PASSAGE
from verger.indexer.search.replies.recall import candidates
from verger.indexer.updater import IndexUpdater
from verger.shared.notes.name_index import anything
from verger.shared.registry import Mount
from verger.shared.settings import Settings

_ROUNDS = 2
"""The weights choose the candidates, which are then gathered again."""
_PENALTY = 0.0005
_EMPHASIS = {"locomo": 8}
"""LoCoMo's labelled passages count for more than those that only stand for their notes."""


class Case(NamedTuple):
    set: str
    asked: Asked
    vault: IndexUpdater
    vector: Vectors | None

    def question(self, *, with_meaning: bool) -> Question:
        question = Question(self.vault.catalog, self.vault.text, self.asked.question, anything)
        question.set_vector(self.vector if with_meaning else None)
        return question


class Example(NamedTuple):
    kind: str
    signals: NDArray[np.float64]
    """A row for each candidate."""
    is_right: NDArray[np.bool_]


@asynccontextmanager
async def indexed(sets: Iterable[QuestionSet], cache: Path) -> AsyncIterator[list[Case]]:
    """Index and embed each set's vault, and give all their questions."""
    embedder = Embedder(Settings.from_env())
    tasks, indexes, cases = [asyncio.create_task(embedder.run())], [], []
    for name, notes, questions in sets:
        home = cache / (name if name == "hub" else notes.parent.name)
        if not (home / "notes").exists():
            await asyncio.to_thread(shutil.copytree, notes, home / "notes")
            (home / "notes/vault.json").write_text("{}")
        vectors = VaultVectors(embedder, home / "vectors")
        index = IndexUpdater(Mount(name, name, str(home / "notes")), lambda _: None, vectors)
        await index.load(home / "index")
        await index.rescan()
        indexes.append(index)
        tasks.append(asyncio.create_task(index.text.keep_embedding()))
        while vectors.share_embedded != 1:
            if embedder.problem:
                raise SystemExit(embedder.problem)
            await asyncio.sleep(0.05)
        cases += [Case(name, q, index, await embedder.embed_query(q.question)) for q in questions]
    yield cases
    for task in tasks:
        task.cancel()
    for index in indexes:
        await index.close()


def note_example(case: Case, question: Question) -> Example:
    ranked = NoteRanking(question, question.scope, 20).ranked
    if case.set == "brainbench":
        # The note that a question names holds the answer too, but the labels list only others.
        named = names_in(question.catalog, question.text, anything).keys() - case.asked.notes
        ranked = [each for each in ranked if each.path not in named]
    signals = [[each.signals.get(name, 0) for name in NOTE] for each in ranked]
    is_right = [each.path in case.asked.notes for each in ranked]
    kind = f"{case.set.partition('-')[0]} {bool(case.asked.passages)}"
    return Example(kind, np.array(signals), np.array(is_right))


def passage_example(case: Case, question: Question) -> Example:
    """Outside LoCoMo, the likeliest passage in each right note stands for it."""
    ranking = PassageRanking(question, candidates(question, 20), 20)
    if not ranking.size:
        return Example("", np.zeros(0), np.zeros(0, np.bool_))
    signals = np.array([ranking.signals[name] for name in PASSAGE]).T
    paths, texts = zip(*ranking.listed(), strict=True)
    in_right_note = np.isin(paths, case.asked.notes)
    if case.set == "locomo":
        return Example(case.set, signals, np.isin(texts, case.asked.passages))
    is_right = np.zeros(ranking.size, np.bool_)
    for path in set(case.asked.notes) & set(paths):
        is_right[np.where(np.array(paths) == path, ranking.scores, -np.inf).argmax()] = True
    kept = is_right | ~in_right_note
    kind = "in other words" if case.set in IN_OTHER_WORDS else "notes"
    return Example(kind, signals[kept], is_right[kept])


def fit(examples: list[Example]) -> list[float]:
    """Find by Newton's method the weights under which each right candidate beats the wrong ones.

    No weight is negative: a signal that would need one is left out.
    """
    examples = [each for each in examples if each.is_right.any()]
    sizes = Counter(each.kind for each in examples)
    contests = [
        (np.vstack([right, rows[~is_right]]), _EMPHASIS.get(kind, 1) / sizes[kind] / is_right.sum())
        for kind, rows, is_right in examples
        for right in rows[is_right]
    ]
    shares = np.array([share for _, share in contests])
    shares /= shares.sum()
    # Beside the right candidate, whose row is then zero.
    signals = np.concatenate([rows - rows[0] for rows, _ in contests])
    owner = np.repeat(np.arange(len(contests)), [len(rows) for rows, _ in contests])
    size = signals.shape[1]
    weights, used = np.zeros(size), np.ones(size, np.bool_)
    for step in range(16):
        chances = np.exp(signals @ weights)
        chances /= np.bincount(owner, chances)[owner]
        expected = np.array([np.bincount(owner, column * chances) for column in signals.T]).T
        centred = signals - expected[owner]
        gradient = shares @ expected + _PENALTY * weights
        curvature = (centred.T * shares[owner] * chances) @ centred + _PENALTY * np.eye(size)
        change = np.linalg.solve(curvature[used][:, used], gradient[used])
        weights[used] -= change * min(1, (step + 1) / 6)
        if step > 7:
            used &= weights >= 0
            weights *= used
    return [abs(round(weight, 2)) for weight in weights.tolist()]


def fit_tables(cases: list[Case]) -> None:
    """Replace the weights in the ranker's tables."""
    for table, example in [(NOTE, note_example)] * _ROUNDS + [(PASSAGE, passage_example)]:
        columns = [
            fit(
                [
                    example(each, each.question(with_meaning=True))
                    for each in cases
                    if each.vector is not None
                ]
            ),
            fit([example(each, each.question(with_meaning=False)) for each in cases]),
        ]
        table.update(zip(table, zip(*columns, strict=True), strict=True))


async def main(sets: Path, cache: Path) -> None:
    async with indexed(question_sets(sets, held_out=False, most=200), cache) as cases:
        fit_tables(cases)
    for name, table in (("NOTE", NOTE), ("PASSAGE", PASSAGE)):
        print(f"{name} = {{", *(f'    "{k}": {v},' for k, v in table.items()), "}", sep="\n")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), Path(sys.argv[2])))
