"""Finding the notes that a text concerns, for capture."""

from collections import defaultdict

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.search.queries import Scope, all_words
from verger.indexer.search.question import Question
from verger.indexer.search.ranking.names import names_in
from verger.indexer.search.ranking.notes import Candidate, rank_notes
from verger.indexer.search.words import STOP_WORDS, query_words
from verger.shared.messages.agents import Mention
from verger.shared.paths import CONVENTIONS

_MENTIONS = 20
_WORDS_LOOKED_UP = 300
_DISTINCTIVE = 3
"""A word in more names than this points to none of them."""
_BY_SUBJECT = 5
_NEAR_MEANING = 0.4
_LIKELY_COVERAGE, _LEAST_COVERAGE = 0.4, 0.2
_SEVERAL_WORDS = 1.5


def find_mentions(question: Question) -> list[Mention]:
    """List the notes named whole, then by a distinctive word, then those on the same subject."""
    catalog = question.catalog
    scope = Scope(
        lambda path: (
            path in catalog.notes
            and path != CONVENTIONS
            and question.allowed(path)
            and not catalog.is_template(path)
        )
    )
    named = names_in(catalog, question.text, scope.allowed)
    weights = defaultdict(float, {path: 100.0 + len(name) for path, name in named.items()})
    for word, weight in _possible_names(question.text).items():
        holders = {
            each.path
            for field in ("names", "title")
            for each in question.reader.top_parts(
                [], scope, _DISTINCTIVE + 1, all_words(field, [word])
            )
        }
        for path in holders if len(holders) <= _DISTINCTIVE else ():
            weights[path] += weight / len(holders)
    paths = sorted(weights, key=lambda path: (-weights[path], path))
    ranked = rank_notes(question, scope, _MENTIONS)
    paths += [
        note.path
        for note in ranked
        if note.path not in weights
        if _is_clear_match(note, question) or note.signals.get("coverage", 0) >= _LIKELY_COVERAGE
    ][:_BY_SUBJECT]
    best = [note.path for note in ranked[:1] if _is_clear_match(note, question)]
    return [_mention(catalog, path, path in best) for path in paths[:_MENTIONS]]


def _is_clear_match(note: Candidate, question: Question) -> bool:
    """Whether a note is near the text in meaning, or has a good share of it, in several words."""
    coverage = note.signals.get("coverage", 0)
    has_several = coverage >= _LEAST_COVERAGE and coverage * len(question.words) >= _SEVERAL_WORDS
    return has_several or note.signals.get("meaning", 0) >= _NEAR_MEANING


def _possible_names(said: str) -> dict[str, int]:
    """Weigh the words that may be part of a name. One with a capital is likelier to be."""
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


def _mention(catalog: Catalog, path: str, best_match: bool) -> Mention:
    note = catalog.notes[path]
    appendable = catalog.hidden_files.visibility.can_write(path, note)
    aliases = list(note.aliases)
    return Mention(
        path, note.name, note.title, note.type, aliases, note.summary, appendable, best_match
    )
