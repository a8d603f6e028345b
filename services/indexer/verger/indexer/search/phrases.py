"""Finding the files that have a phrase. The index knows only which words a part has."""

import asyncio
import re
from collections.abc import Iterable

from verger.indexer.search.queries import Term, all_words
from verger.indexer.search.question import Question
from verger.indexer.search.words import PLAIN, fold, stems

_SENTENCE_END = r"[.!?]\s|\n\n"
_PARTS = 1000
"""A phrase is looked for in so many of the parts that best match its words."""


async def holders_of(question: Question, phrase: str) -> set[str]:
    """Find the files with a phrase or a single word. The question does not outlast this."""
    reader, words = question.reader, PLAIN.analyze(fold(phrase))
    required = all_words("text", stems(words))
    if len(words) == 1:
        paths = reader.paths_meeting(required)
        # A query may exclude hundreds of words, and other requests go between them.
        await asyncio.sleep(0)
        return paths
    terms = [Term({stem: 1}, reader.idf(reader.count(stem))) for stem in stems(words)]
    found = reader.top_parts(terms, question.scope, _PARTS, required)
    parts, texts = reader.parts({each.id for each in found}), []
    for path, id, _ in found:
        if part := parts.get(id):
            note = question.catalog.readable[path]
            texts.append((path, "\n\n".join((note.name, note.title, part.properties, part.text))))
    return await asyncio.to_thread(_paths_with, _pattern(phrase), texts)


def _paths_with(pattern: re.Pattern[str], texts: Iterable[tuple[str, str]]) -> set[str]:
    return {path for path, text in texts if pattern.search(fold(text).lower())}


def _pattern(phrase: str) -> re.Pattern[str]:
    """Match the phrase's words with no others between, in one sentence unless it has several."""
    gap = r"[\W_]+" if re.search(_SENTENCE_END, phrase) else rf"(?:(?!{_SENTENCE_END})[\W_])+"
    first, *rest = map(re.escape, re.findall(r"[^\W_]+", fold(phrase).lower()) or [phrase])
    # Starting with the word itself lets the engine skip ahead to it.
    return re.compile(gap.join((rf"{first}(?<!\w{first})", *rest)) + r"(?![^\W_])")
