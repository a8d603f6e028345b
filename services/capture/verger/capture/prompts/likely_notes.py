"""Choosing the notes to show a small model, which files under any note that it is shown."""

import re
from collections.abc import Mapping
from itertools import filterfalse
from unicodedata import normalize

from verger.shared.messages.agents import Mention
from verger.shared.notes.names import key

_ACCENT = re.compile("[\u0300-\u036f]")


def likely_notes(text: str, notes: Mapping[str, Mention]) -> list[str]:
    """Return the labels of the notes that a text names, and of its best match by subject.

    A note is named in full, or by a first word or a capitalised one that no full name explains.
    They come in the text's order, since the model pairs names with sentences as both come.
    """
    said = f"-{key(text)}-"
    full_names = {name for note in notes.values() for name in _names(note) if f"-{name}-" in said}
    unexplained = words_of(text) - words_of(" ".join(full_names))
    capitalised = unexplained & words_of(" ".join(filterfalse(str.islower, text.split())))

    def is_named(name: str) -> bool:
        # In a script without spaces, a name is a part of a word.
        if name in full_names or (not name.isascii() and name in said):
            return True
        return bool(words_of(_first_word(name)) & unexplained or words_of(name) & capitalised)

    def position(label: str) -> int:
        found = (said.find(f"-{_first_word(name)}") for name in _names(notes[label]))
        return min((at for at in found if at >= 0), default=len(said))

    likely = (
        label
        for label, note in notes.items()
        if note.best_match or any(map(is_named, _names(note)))
    )
    return sorted(likely, key=position)


def words_of(text: str) -> set[str]:
    """Return the words of a text, without the accents that people leave out in haste."""
    return set(filter(None, key(_ACCENT.sub("", normalize("NFD", text))).split("-")))


def _names(note: Mention) -> set[str]:
    return set(map(key, (note.name, note.title, *note.aliases)))


def _first_word(name: str) -> str:
    return name.partition("-")[0]
