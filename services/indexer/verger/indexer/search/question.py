"""A query, read for one caller: its words, its period, and the files that it may find."""

import re
import time
from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.search.dates import local_day, note_date
from verger.indexer.search.filters import apply_filters
from verger.indexer.search.full_text import FullTextIndex
from verger.indexer.search.passages import URL
from verger.indexer.search.periods import Period, named_period
from verger.indexer.search.queries import Scope, Term
from verger.indexer.search.variants import is_foreign_here, query_terms
from verger.indexer.search.words import STOP_WORDS, query_words, stems
from verger.shared.notes.name_index import Allowed, anything, is_spelled, key
from verger.shared.paths import is_markdown

if TYPE_CHECKING:
    from verger.indexer.search.meaning.matrix import Meaning
    from verger.indexer.search.meaning.models import Vectors

_OPERATOR = re.compile(r'(?<!\S)(-)?["“„]([^"“”]+)["”“](?!\w)|(?<!\S)-([^\W\d_]\S*)')
_MOST_KEYWORDS = 5
_FOR_PERIOD_ALONE = 16
_HAPPENING = ("happen", "happened")
_NO_SUBJECT = STOP_WORDS.union(_HAPPENING)
"""With only these words, as in "what did I do yesterday", a query asks for its period alone."""


class Question:
    """Use it before the caller next waits: it reads the index as it is now."""

    def __init__(
        self,
        catalog: Catalog,
        index: FullTextIndex,
        query: str,
        allowed: Allowed,
        *,
        plain: bool = False,
        holders: Mapping[str, Collection[str]] | None = None,
    ) -> None:
        """With `plain`, the query is a text in which nothing is a filter or an operator.

        `holders` has the files with each of its phrases and excluded words, as far as is known.
        """
        self.catalog, self.allowed = catalog, allowed
        self.reader = index.reader(with_hidden=allowed is anything)
        self.meaning: Meaning | None = None
        self._vectors = index.vectors
        self.filters = filters = apply_filters(catalog, "" if plain else query, allowed)
        self.text = query if plain else filters.words
        """What is left to rank by."""
        self.scope = Scope(allowed, filters.paths, frozenset(filters.left_out))
        self.phrases: list[str] = []
        self.unknown_phrases: list[str] = []
        """Those that `holders` lacks. They narrow the scope once the query is read with them."""
        if not plain and _OPERATOR.search(self.text) and not self._is_a_file_name():
            self._apply_operators(holders or {})

    @cached_property
    def period(self) -> Period | None:
        return named_period(self.text, local_day(time.time()))

    @cached_property
    def words(self) -> list[str]:
        return query_words(self.text)

    @cached_property
    def terms(self) -> dict[str, Term]:
        text = self.period.rest if self.period else self.text
        if self.period and _NO_SUBJECT.issuperset(query_words(text)):
            return {}
        return query_terms(self.reader, URL.sub(" ", text), exact=bool(self.phrases))

    @cached_property
    def period_emphasis(self) -> float:
        """What its period counts beyond its usual weight: the more, the less else it asks."""
        if not self.period:
            return 0
        others = self.terms.keys() - stems([*query_words(self.period.written), *_HAPPENING])
        return _FOR_PERIOD_ALONE / (1 + len(others)) ** 2

    @cached_property
    def is_sentence(self) -> bool:
        return _is_sentence(self.text)

    def set_vector(self, vector: "Vectors | None") -> None:
        model = self._vectors and self._vectors.embedder.model
        if not (self._vectors and model) or vector is None:
            return
        if not (model.is_english_only and is_foreign_here(self.reader, self.text)):
            self.meaning = self._vectors.meaning(vector, self.reader.shards)

    def exactly_named(self) -> list[str]:
        """List the files whose name or alias is the whole query."""
        names, wanted = self.catalog.name_index, key(self.text)
        files = filter(self.scope.holds, names.names.get(wanted, ()))
        aliased = filter(self.scope.holds, names.aliases.get(wanted, ()))
        ranked = sorted(files, key=lambda path: (not is_spelled(self.text, path), len(path), path))
        return [
            each
            for each in dict.fromkeys(ranked + sorted(aliased))
            if each in self.catalog.readable
        ]

    def neighbours(self, path: str) -> tuple[Collection[str], Collection[str]]:
        """Give the notes that a note links to, and those that link to it."""
        catalog, links = self.catalog, self.catalog.links
        outbound: Collection[str] = links.outbound.get(path, ())
        if self.allowed is anything or not catalog.hidden_files.hidden():
            return outbound, links.inbound.get(path, ())
        if not all(map(self.allowed, (*outbound, *links.attachments.get(path, ())))):
            # A link that leads people to a hidden file may lead agents to its namesake.
            targets = catalog.readable[path].links
            meant = {catalog.name_index.resolve(target, path, self.allowed) for target in targets}
            outbound = [each for each in meant if each and each != path and is_markdown(each)]
        return outbound, catalog.backlinks_for_agent(path)

    def date_of(self, path: str) -> str:
        """Give the date to show with a hit: the note's own, or else the day its file changed.

        A query with `changed:` asks for the latter.
        """
        note = self.catalog.readable[path]
        own = None if self.filters.by_change else note.updated or note_date(note)
        return own or local_day(self.catalog.entries.modified[path]).isoformat()

    def _is_a_file_name(self) -> bool:
        return any(is_spelled(self.text, path) for path in self.exactly_named())

    def _apply_operators(self, holders: Mapping[str, Collection[str]]) -> None:
        """Require each "phrase", and leave out the files with a -word or a -"phrase"."""
        found = _OPERATOR.findall(self.text)
        rest = _OPERATOR.sub(lambda each: "" if each[1] or each[3] else each[0], self.text).strip()
        # With nothing to exclude them from, they are only words.
        if not (rest or self.filters.has_filters):
            return
        self.text, excluded = rest, []
        for minus, phrase, word in found:
            if not query_words(phrase or word):
                continue
            is_excluded = minus or word
            # In a question, quotes mark a title or a saying, and the answer may be elsewhere.
            if not is_excluded and _is_sentence(rest.replace(phrase, "")):
                continue
            if (paths := holders.get(phrase or word)) is None:
                self.unknown_phrases.append(phrase or word)
            elif is_excluded:
                excluded.append(paths)
            else:
                self.phrases.append(phrase)
                self.scope = self.scope.only(paths)
        self.scope = self.scope.without(chain(*excluded))


def _is_sentence(text: str) -> bool:
    """Tell a sentence from a few keywords."""
    words = text.lower().split()
    has_grammar = not STOP_WORDS.isdisjoint(words) or len(words) > _MOST_KEYWORDS
    return text.endswith(("?", "\uff1f")) or (len(words) > 2 and has_grammar)
