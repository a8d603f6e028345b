"""Telling whether the best notes are about a query at all, or are merely the least distant.

The larger a vault, the better its best match is by chance, so each limit grows with its size.
"""

import re
from collections.abc import Mapping, Sequence
from math import log

from verger.indexer.search.dates import MONTH
from verger.indexer.search.question import Question
from verger.indexer.search.variants import is_foreign, is_foreign_here
from verger.indexer.search.words import query_words, stems

_ENOUGH = {"coverage": 0.8, "named_or_cited": 0.4, "all_words": 1}
_ENOUGH_IF_ALL_KNOWN = 0.55
"""Less coverage will do if the vault has each of the query's words somewhere."""
_MOST_USUAL = 0.15
"""Some models find all texts alike, which says nothing of this query."""
_FOR_UNKNOWN_NAME = 0.15
"""To the model, a question about one stranger is much like a note about another."""
_FOR_ONE_WORD = 0.06
"""Any word on its own is rather near a title or another short passage."""
_LARGE_VAULT = 1000
_RARE = 2
_CAPITALISED = re.compile(rf"(?<=[^\s.!?] )(?!\w+day\b|(?i:{MONTH})\b)[A-Z][a-z]{{2}}[^\W\d_]*+")


def least_nearness(question: Question) -> float:
    """Give the nearness below which a note is no hit by meaning."""
    return 0.12 + 0.016 * _log_size(question)


def is_answered(question: Question, best: Sequence[Mapping[str, float]]) -> bool:
    """Tell from the best notes' signals whether the vault has what a query asks for."""
    terms, count = question.terms, question.reader.count

    def top(signal: str) -> float:
        return max((signals.get(signal, 0) for signals in best), default=0)

    enough = dict(_ENOUGH)
    if all(map(count, terms)):
        enough["coverage"] = _ENOUGH_IF_ALL_KNOWN
    if len(terms) < 3:
        enough["period"] = 0.5
    if any(top(signal) >= least for signal, least in enough.items()):
        return True
    if not question.meaning:
        bm25 = top("coverage") * sum(term.idf for term in terms.values())
        return bm25 >= 1.6 * _log_size(question) or not _lacks_the_subject(question)
    nearness = (top("meaning") + top("topic")) / 2 + min(question.meaning.usual, _MOST_USUAL)
    if _names(question) & _unknown_terms(question):
        nearness -= _FOR_UNKNOWN_NAME
    if len(terms) == 1 and not question.is_sentence:
        nearness -= _FOR_ONE_WORD
    return nearness >= 0.185 + 0.022 * _log_size(question)


def unknown_name_notice(question: Question) -> str | None:
    """Explain an empty reply by a name that no note has, as the vault may call it otherwise."""
    unknown = _unknown_terms(question) if question.is_sentence else ()
    for name in _CAPITALISED.findall(question.text):
        if any(stem in unknown for stem in stems(query_words(name))):
            return f"No note mentions “{name}”. Try the question without it."
    return None


def _lacks_the_subject(question: Question) -> bool:
    """Tell by words alone: the vault lacks one of them, and has no name or rare word among them.

    A missing word says little in a small vault, or in a language whose words have many forms.
    """
    reader, unknown = question.reader, _unknown_terms(question)
    if reader.size < _LARGE_VAULT or not unknown or question.period:
        return False
    if is_foreign(question.text) or is_foreign_here(reader, question.text):
        return False
    has_rare_word = any(0 < reader.count(stem) <= _RARE for stem in question.terms)
    return not has_rare_word and (not (names := _names(question)) or bool(names & unknown))


def _unknown_terms(question: Question) -> set[str]:
    """Find the query's stems that no note has, in any form or spelling."""
    count = question.reader.count
    return {stem for stem, term in question.terms.items() if not any(map(count, term.forms))}


def _names(question: Question) -> set[str]:
    """Find the stems of the words that have a capital inside a sentence."""
    return set(stems(query_words(" ".join(_CAPITALISED.findall(question.text)))))


def _log_size(question: Question) -> float:
    return log(question.reader.size or 1)
