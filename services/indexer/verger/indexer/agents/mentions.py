"""Finding the notes that a text mentions, for capture."""

from collections import defaultdict

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.search.full_text import FullTextIndex
from verger.indexer.search.queries import Named, Scope
from verger.indexer.search.words import STOP_WORDS, query_words
from verger.shared.messages.agents import Mention
from verger.shared.notes.names import key
from verger.shared.paths import CONVENTIONS

_MENTIONS = 20
_WORDS_A_NAME = 8
_WORDS_LOOKED_UP = 300
_DISTINCTIVE = 3
"""A word in more names than this points to none of them."""


def find_mentions(catalog: Catalog, text: FullTextIndex, said: str) -> list[Mention]:
    """Whole names come first, the longer the sooner; then distinctive parts of names."""
    sees = catalog.hidden_files.of_agent()
    scope = Scope(lambda path: path in catalog.notes and path != CONVENTIONS and sees(path))
    weights: defaultdict[str, float] = defaultdict(float)
    name_index = catalog.name_index
    for phrase in _phrases(said):
        for table in (name_index.names, name_index.aliases, name_index.titles):
            for path in filter(scope.holds, table.get(phrase, ())):
                weights[path] = max(weights[path], 100 + len(phrase))
    unranked = text.term_weights([])
    for word, weight in _parts(said).items():
        holders = {
            hit.path
            for named in (Named("names", [word], "whole"), Named("title", [word], "whole"))
            for hit in text.top_hits(unranked, named, scope, _DISTINCTIVE + 1)
        }
        for path in holders if len(holders) <= _DISTINCTIVE else ():
            weights[path] += weight / len(holders)
    best = sorted(weights, key=lambda path: (-weights[path], path))[:_MENTIONS]
    return [_mention(catalog, path) for path in best]


def _phrases(said: str) -> set[str]:
    words = key(said).split("-")
    phrases = {
        "-".join(words[start : start + length])
        for start in range(len(words))
        for length in range(1, _WORDS_A_NAME + 1)
    }
    return phrases - STOP_WORDS - {"", "-"}


def _parts(said: str) -> dict[str, int]:
    """A word with a capital is likelier to be a name."""
    capitalised = query_words(" ".join(word for word in said.split() if not word.islower()))
    weights = dict.fromkeys(capitalised, 3)
    for word in query_words(said):
        weights.setdefault(word, 1)
    usable = [
        word
        for word in weights
        if word not in STOP_WORDS and not word.isdigit() and len(word.encode()) > 2
    ]
    return {word: weights[word] for word in usable[:_WORDS_LOOKED_UP]}


def _mention(catalog: Catalog, path: str) -> Mention:
    note, guard = catalog.notes[path], catalog.hidden_files.guard
    appendable = not (guard.fences(path) or guard.is_immutable(note.type))
    return Mention(
        path, note.name, note.title, note.type, list(note.aliases), note.summary, appendable
    )
