"""How well look-alikes are found among real names: `python -m benchmarks.lookalikes VAULT`.

A tenth of the notes are held out, and their names are the unrelated ones. The variants are made
by rule from the names of the rest.
"""

import random
import statistics
import string
import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks.timing import duration, each, p99
from benchmarks.workload import note_paths
from verger.indexer.catalog.lookalikes import LookAlikes
from verger.shared.notes.names import kebab
from verger.shared.notes.parse import parse_note

_TRIALS = 500

Variant = Callable[[random.Random, list[str]], list[str]]


def _typo(rng: random.Random, words: list[str]) -> list[str]:
    which = rng.randrange(len(words))
    word, letter = words[which], rng.choice(string.ascii_lowercase)
    at = rng.randrange(len(word))
    head, tail = word[:at], word[at + 1 :]
    slips = (
        head + tail,
        head + letter + tail,
        head + letter + word[at:],
        head + tail[:1] + word[at] + tail[1:],
    )
    return [*words[:which], rng.choice(slips), *words[which + 1 :]]


_VARIANTS: dict[str, Variant] = {
    "typo": _typo,
    "swapped order": lambda _, words: [words[-1], *words[:-1]],
    "initials": lambda _, words: [*(word[0] for word in words[:-1]), words[-1]],
    "title": lambda rng, words: [rng.choice(("Dr.", "Prof.", "Mrs", "Sir")), *words],
    "company suffix": lambda rng, words: [*words, rng.choice(("Inc.", "Ltd", "GmbH", "& Co"))],
    "accents": lambda _, words: [word.translate(str.maketrans("aeon", "áèöñ")) for word in words],
    "typo and swapped order": lambda rng, words: _typo(rng, [words[-1], *words[:-1]]),
    "title and initials": lambda _, words: ["Dr", words[0][0], *words[1:]],
}


def main(root: Path, seed: int) -> None:
    rng, paths = random.Random(seed), note_paths(root)
    rng.shuffle(paths)
    notes = {path: parse_note(path, (root / path).read_text(errors="replace")) for path in paths}
    held_out, kept = paths[: len(paths) // 10], paths[len(paths) // 10 :]
    index, names = LookAlikes(), []
    for path in kept:
        own = [notes[path].name, *notes[path].aliases, notes[path].title]
        index.add(path, own)
        words = [kebab(name).split("-") for name in own]
        names += [(path, each) for each in words if len(each) in (2, 3)][:1]

    def found(name: str) -> list[str]:
        return [other.path for other in index.find([name], lambda _: True)]

    asked = []
    for kind, vary in _VARIANTS.items():
        trials = [
            (path, " ".join(vary(rng, words))) for path, words in rng.choices(names, k=_TRIALS)
        ]
        asked += [name for _, name in trials]
        hits = statistics.mean(path in found(name) for path, name in trials)
        print(f"{kind}: the true note is in the top three for {hits:.1%}")
    quiet = statistics.mean(not found(notes[path].name) for path in held_out[:2000])
    print(f"unrelated names: no suggestion for {quiet:.1%}")
    times = each(found, rng.sample(asked, len(asked)))
    print(f"{len(kept):,} notes: {duration(statistics.median(times))}, p99 {duration(p99(times))}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1)
