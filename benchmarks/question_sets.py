"""Question sets with known answers, each split into a half to tune on and a half to report.

A folder of sets holds `SET/VAULT/notes/` and `SET/VAULT/questions.jsonl`, in which a line is
`{question, notes, passages}`: the paths of the right notes and, where they are labelled, the texts
of the right passages. If it also holds the Obsidian Hub as `hub/`, that is asked the questions in
`data/hub-questions.jsonl`, which are model-labelled. Those with no passage use other words than
the notes do. Those with one ask for a fact about a note that they name, and are made from
templates. `data/clients` is a small invented vault with questions in other words.
"""

import json
import zlib
from collections.abc import Iterator
from math import log2
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).parent / "data"
IN_OTHER_WORDS = ("hub", "clients")


class Asked(NamedTuple):
    question: str
    notes: list[str]
    passages: list[str]


class QuestionSet(NamedTuple):
    name: str
    notes: Path
    questions: list[Asked]


def question_sets(folder: Path, *, held_out: bool, most: int = 300) -> Iterator[QuestionSet]:
    """Yield each vault with up to so many questions from one half."""
    files = sorted(folder.glob("*/*/questions.jsonl"))
    vaults = [(file.parents[1].name, file.with_name("notes"), file) for file in files]
    if (folder / "hub").is_dir():
        vaults.append(("hub", folder / "hub", DATA / "hub-questions.jsonl"))
    vaults.append(("clients", DATA / "clients/notes", DATA / "clients/questions.jsonl"))
    for name, notes, file in vaults:
        asked = (Asked(**json.loads(line)) for line in file.read_text().splitlines())
        by_hash = {zlib.crc32(each.question.encode()): each for each in asked}
        half = [by_hash[hash] for hash in sorted(by_hash) if hash % 2 == held_out]
        yield QuestionSet(name, notes, half[:most])


def off_subject(*, held_out: bool) -> list[str]:
    """List one half of the model-written queries that neither the hub nor the clients answer."""
    return (DATA / "off-subject.txt").read_text().splitlines()[held_out::2]


def note_scores(name: str, asked: Asked, paths: list[str]) -> dict[str, float]:
    """Score a ranking of notes by the measure that is usual for its set."""
    right = [path in asked.notes for path in paths]
    if name in IN_OTHER_WORDS:
        kind = "by its name" if asked.passages else "in other words"
        return {f"asked {kind}, in the top three": any(right[:3])}
    if name.startswith(("cranfield", "xquad")):
        ideal = sum(1 / log2(rank + 2) for rank in range(min(len(asked.notes), 10)))
        return {"nDCG@10": sum(hit / log2(rank + 2) for rank, hit in enumerate(right[:10])) / ideal}
    return {"R@5": sum(right[:5]) / len(asked.notes)}


def evidence_in(asked: Asked, reply: str) -> float:
    """Give the share of the right passages that a reply holds whole."""
    text = " ".join(reply.split())
    return sum(" ".join(each.split()) in text for each in asked.passages) / len(asked.passages)
