"""What to ask of a vault, drawn from its own notes."""

import random
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

_WORD = re.compile(r"[^\W\d_]{3,}")
_DRAWS = 300


@dataclass(frozen=True)
class Workload:
    root: Path
    paths: list[str]
    """Every note, shuffled."""
    queries: list[str]
    """A third each of names, one to three words, and eight words, as common as in the notes."""

    @classmethod
    def of(cls, root: Path, seed: int) -> "Workload":
        rng = random.Random(seed)
        paths = note_paths(root)
        rng.shuffle(paths)
        queries = []
        for number, path in enumerate(rng.choices(paths, k=_DRAWS)):
            words = _WORD.findall((root / path).read_text(errors="replace")) or ["note"]
            start, length = rng.randrange(len(words)), (0, rng.randint(1, 3), 8)[number % 3]
            queries.append(" ".join(words[start : start + length]) or Path(path).stem)
        return cls(root, paths, queries)

    @property
    def sample(self) -> list[str]:
        return self.paths[:_DRAWS]

    def edit(self, path: str, marker: str) -> None:
        with (self.root / path).open("a") as note:
            note.write(f"\n{marker}\n")


def copy_notes(source: Path, root: Path) -> Path:
    return shutil.copytree(source, root, ignore=shutil.ignore_patterns(".*", "vault.json"))


def note_paths(root: Path) -> list[str]:
    paths = (file.relative_to(root).as_posix() for file in root.rglob("*.md"))
    return sorted(path for path in paths if "/." not in f"/{path}")
