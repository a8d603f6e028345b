"""Finding files by the words of their names, as a person types them."""

from collections.abc import Iterator

from verger.indexer.search.full_text import FullTextIndex
from verger.indexer.search.queries import INSIDE_CHARS, Scope, Term, inside_name, typed_so_far
from verger.indexer.search.words import query_words, stems
from verger.shared.notes.name_index import Allowed


def name_matches(
    index: FullTextIndex, typed: str, allowed: Allowed, limit: int
) -> Iterator[list[str]]:
    """Yield the paths whose names have these words, then whose titles do, then inside words."""
    if not (words := query_words(typed)):
        return
    tiers = [typed_so_far("names", words), typed_so_far("title", words)]
    if len(words[-1]) in INSIDE_CHARS:
        tiers.append(inside_name(words))
    reader = index.reader(with_hidden=True)
    terms = [Term({stem: 1}, reader.idf(reader.count(stem))) for stem in stems(words)]
    for required in tiers:
        yield [each.path for each in reader.top_parts(terms, Scope(allowed), limit, required)]
