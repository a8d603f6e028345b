"""Seeded vaults of any size, whose words and links follow the long tails of real ones."""

import random
from itertools import accumulate
from pathlib import Path

from benchmarks.languages import ENGLISH, LANGUAGES, Language

_FOLDERS = {"person": "people", "org": "orgs", "project": "projects", "lesson": "lessons"}
_VOCABULARY = 60_000


def invented_word(rng: random.Random) -> str:
    return ENGLISH.vocabulary(rng, 1)[0]


class _Zipf:
    def __init__(self, items: list[str], rng: random.Random, exponent: float) -> None:
        self._items, self._rng = items, rng
        self._weights = list(accumulate((rank + 3) ** -exponent for rank in range(len(items))))

    def draw(self, count: int) -> list[str]:
        return self._rng.choices(self._items, cum_weights=self._weights, k=count)


def generate(root: Path, count: int, seed: int) -> None:
    """Notes average 2 KB and six links, one in twenty of them unresolved."""
    rng = random.Random(seed)
    vocabulary = ENGLISH.vocabulary(rng, _VOCABULARY)
    unique: dict[str, None] = {}
    while len(unique) < count * 1.05:
        unique["-".join(rng.choices(vocabulary, k=rng.choice((2, 2, 3))))] = None
    names = list(unique)
    words = _Zipf(ENGLISH.common.split() + vocabulary, rng, 1.05)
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

    day = _day(rng)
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


def generate_multilingual(root: Path, count: int, seed: int) -> None:
    """Notes in twelve languages and nine scripts average 5 KB, and a few have hundreds."""
    rng = random.Random(seed)
    writers = [_Writer(language, rng) for language in LANGUAGES]
    shares = [language.share for language in LANGUAGES]
    named: dict[str, _Writer] = {}
    while len(named) < count * 1.05:
        writer = rng.choices(writers, shares)[0]
        named[writer.name()] = writer
    targets = _Zipf(rng.sample(list(named), len(named)), rng, 0.8)
    for folder in _FOLDERS.values():
        (root / folder).mkdir(parents=True)
    for name, writer in list(named.items())[:count]:
        kind = rng.choice(list(_FOLDERS))
        (root / _FOLDERS[kind] / f"{name}.md").write_text(writer.note(name, kind, targets))


class _Writer:
    """Writes notes in one language, with the markup that people use."""

    def __init__(self, language: Language, rng: random.Random) -> None:
        self._language, self._rng = language, rng
        self._vocabulary = language.vocabulary(rng, _VOCABULARY // 4)
        self._words = _Zipf(language.common.split() + self._vocabulary, rng, 1.05)

    def name(self) -> str:
        words = self._rng.choices(self._vocabulary, k=self._rng.choice((2, 2, 3)))
        return self._language.space.join(words).capitalize()

    def note(self, name: str, kind: str, targets: _Zipf) -> str:
        rng = self._rng
        head = [f"type: {kind}", f"updated: {_day(rng)}", f"tags: [{self._phrase(1)}]"]
        if rng.random() < 0.3:
            head.append(f"aliases:\n  - {self.name()}")
        length = min(1000, 1 + int(rng.lognormvariate(1.5, 1.35)))
        blocks = ["\n".join(["---", *head, "---"]), f"# {name}"]
        return "\n\n".join([*blocks, *(self._block(targets) for _ in range(length))]) + "\n"

    def _block(self, targets: _Zipf) -> str:
        rng, kind = self._rng, self._rng.random()
        if kind < 0.02:
            return f"```python\n{invented_word(rng)} = {invented_word(rng)}({_day(rng)!r})\n```"
        if kind < 0.05:
            rows = [f"| {self._phrase(2)} | {self._phrase(5)} |" for _ in range(6)]
            return "\n".join([rows[0], "|---|---|", *rows[1:]])
        sentences = [self._sentence(targets) for _ in range(rng.randint(2, 6))]
        if kind < 0.25:
            marker = rng.choice(("-", "-", "1.", "- [ ]", ">", f"- {_day(rng)} —"))
            return "\n".join(f"{marker} {sentence}" for sentence in sentences)
        heading = f"## {self._phrase(3)}\n\n" if kind < 0.45 else ""
        return heading + " ".join(sentences)

    def _sentence(self, targets: _Zipf) -> str:
        rng, kind = self._rng, self._rng.random()
        text = self._phrase(rng.randint(6, 18)).capitalize()
        if kind < 0.2:
            text += f" [[{targets.draw(1)[0]}]]"
        elif kind < 0.25:
            text += f" **{self._phrase(2)}**"
        elif kind < 0.28:
            text += f" [{self._phrase(2)}](https://example.org/{invented_word(rng)})"
        elif kind < 0.31:
            text += f" `{invented_word(rng)}` {rng.randint(1, 5000)}"
        return text + self._language.full_stop

    def _phrase(self, words: int) -> str:
        return self._language.space.join(self._words.draw(words))


def _day(rng: random.Random) -> str:
    return f"{rng.randint(2020, 2026)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
