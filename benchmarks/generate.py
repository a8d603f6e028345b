"""A seeded vault of any size, whose words and links follow the long tails of real ones."""

import random
from itertools import accumulate
from pathlib import Path

_COMMON = """the of and to a in is that for it with as on was we be at by this have from or but not
are they will about meeting plan team project review budget release notes decided next week client
design issue data service change cost risk call update question system contract launch""".split()  # noqa: SIM905
_ONSETS = "b br c ch d dr f g gr h j k l m n p pr r s sh st t tr v w z".split()  # noqa: SIM905
_RIMES = "a al an ar e el en er es i in is o ol on or u um ur ay ow".split()  # noqa: SIM905
_FOLDERS = {"person": "people", "org": "orgs", "project": "projects", "lesson": "lessons"}
_VOCABULARY = 60_000


def invented_word(rng: random.Random) -> str:
    syllables = rng.choice((2, 2, 3, 3, 4))
    return "".join(rng.choice(_ONSETS) + rng.choice(_RIMES) for _ in range(syllables))


class _Zipf:
    def __init__(self, items: list[str], rng: random.Random, exponent: float) -> None:
        self._items, self._rng = items, rng
        self._weights = list(accumulate((rank + 3) ** -exponent for rank in range(len(items))))

    def draw(self, count: int) -> list[str]:
        return self._rng.choices(self._items, cum_weights=self._weights, k=count)


def generate(root: Path, count: int, seed: int) -> None:
    """Notes average 2 KB and six links, one in twenty of them unresolved."""
    rng = random.Random(seed)
    vocabulary = [invented_word(rng) for _ in range(_VOCABULARY)]
    unique: dict[str, None] = {}
    while len(unique) < count * 1.05:
        unique["-".join(rng.choices(vocabulary, k=rng.choice((2, 2, 3))))] = None
    names = list(unique)
    words = _Zipf(_COMMON + vocabulary, rng, 1.05)
    targets = _Zipf(rng.sample(names, len(names)), rng, 0.8)
    for folder in _FOLDERS.values():
        (root / folder).mkdir(parents=True)
    for name in names[:count]:
        kind = rng.choice(list(_FOLDERS))
        (root / _FOLDERS[kind] / f"{name}.md").write_text(_note(rng, name, kind, words, targets))


def _note(rng: random.Random, name: str, kind: str, words: _Zipf, targets: _Zipf) -> str:
    def sentence() -> str:
        link = f" [[{targets.draw(1)[0]}]]" if rng.random() < 0.33 else ""
        return f"{' '.join(words.draw(rng.randint(6, 18))).capitalize()}{link}."

    day = f"{rng.randint(2020, 2026)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
    head = [f"type: {kind}", f"updated: {day}", "source: generated", f"tags: [{words.draw(1)[0]}]"]
    if kind == "project":
        head.append(f"status: {rng.choice(('active', 'paused', 'done'))}")
    if rng.random() < 0.3:
        head.append(f"aliases: [{invented_word(rng).capitalize()}]")
    paragraphs = [
        " ".join(sentence() for _ in range(3))
        for _ in range(min(200, 1 + int(rng.lognormvariate(1.2, 0.9))))
    ]
    title = f"# {name.replace('-', ' ').title()}"
    blocks = ["\n".join(["---", *head, "---"]), title, *paragraphs, "## Log"]
    return "\n\n".join([*blocks, f"- {day} — {sentence()} (generated)\n"])
