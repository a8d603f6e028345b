"""The indexed terms that a query's word stands for: other endings, other spellings and typos.

The index stems Latin words as English. For other languages a word is widened here instead, to the
indexed terms with the same stem, so that no note's language has to be guessed.
"""

import os
import re
import string
import unicodedata
from collections import Counter
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzer

from verger.indexer.search.queries import Term
from verger.indexer.search.reader import IndexReader
from verger.indexer.search.words import (
    PLAIN,
    STEMMED,
    STOP_WORDS,
    analyzer,
    query_words,
    stemmer,
    stems,
)

# Each language with two words that its texts are full of, as they are indexed.
_LANGUAGES = {
    "danish": ("og", "af"),
    "dutch": ("het", "een"),
    "finnish": ("ja", "etta"),
    "french": ("du", "et"),
    "german": ("und", "der"),
    "hungarian": ("az", "egi"),
    "italian": ("di", "che"),
    "norwegian": ("og", "av"),
    "portuguese": ("que", "uma"),
    "romanian": ("si", "cu"),
    "spanish": ("que", "el"),
    "swedish": ("och", "att"),
    "turkish": ("bir", "bu"),
}
# The same for the languages whose endings need no variants.
_OTHER_LANGUAGES = ("في من", "και του", "के में", "на не", "的 在", "และ ของ", "của và")
# Notes seldom ask, so these words are rare in them, and would count for much.
_QUESTION_WORDS = re.compile(
    r"(?<![\w\u0900-\u097f])(?:"
    r"ماذا|ما|متى|أين|كيف|كم|لماذا|هل|أي|"
    r"ποι[αοεάόέ]\w*|τι|πότε|πού|πώς|πόσ\w+|γιατί|"
    r"क्या|कौन|कब|कहाँ|कहां|क्यों|कैसे|कितन.|किस(?:ने|के|की|का|को|े)?|"
    r"что|кто|где|когда|как|как(?:ой|ая|ое|ие|ого|ом|ую|им|их|ов|ова|ово)|сколько|почему|чем|"
    r"gì|nào|đâu|bao nhiêu|tại sao|"
    r"hangi\w*|nedir|neydi|neler\w*|nere[dy]e\w*|nasıl|kaç(?:t[ıa]r?)?|kim(?:dir|di)|"
    r"câ[tț]\w?|când|unde"
    r")(?![\w\u0900-\u0963])|อะไร|ใคร|ที่ไหน|เมื่อใด|เมื่อไ(?:ห)?ร่?|อย่างไร|เท่าใด|เท่าไ(?:ห)?ร่?|ทำไม",
    re.IGNORECASE,
)
_FILLERS = frozenset(("actually", "already", "anymore", "ever", "really", "still", "yet"))
"""Questions have them and answers do not. Among keywords, as in "still life", they count."""
_TURKISH_ROOT_CHARS = 5
_DOTLESS_I = "\u0131"
_WITHOUT_STOP_WORDS = ("romanian", "turkish")
_LANGUAGE_SHARE = 0.01
_WORD = re.compile(r"[^\W\d_]+")
_ACCENTED_LATIN = re.compile("[\u00c0-\u024f\u1e00-\u1eff]")
_PUNCTUATION = f"{string.punctuation}¿¡«»“”„؟،।"
_WRITTEN = analyzer()
_DIGRAPH = re.compile("(?<=[aou])e|(?<=a)a")
_AS_DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
_AMERICAN = {"our": "or", "is": "iz", "ys": "yz", "enc": "ens", "tre": "ter", "ogue": "og"}
_BRITISH_OR_AMERICAN = _AMERICAN | {american: british for british, american in _AMERICAN.items()}
_SPELLED_TWO_WAYS = re.compile(
    r"(?<=..)(?:ou?r(?=(?:s|ed|ing|ites?|abl[ey]|hoods?|ful|al)?$)|en[cs](?=e[sd]?$)"
    r"|[iy][sz](?=(?:e[sdr]?|ing|ations?)$)|(?:tre|ter|og(?:ue)?)(?=s?$))"
)
_VARIANT_SHARE = 0.8
_MOST_VARIANTS = 10
_MOST_WORDS = 64
_TYPO_CHARS = range(5, 30)
_MOST_TYPOS = 3


def foreign_stop_words(text: str) -> set[str]:
    """Find the stop words of the text's language, if that is plainly not English."""
    words = set(_WRITTEN.analyze(text))
    votes = Counter(language for word in words - STOP_WORDS for language in _stops_in(word))
    for language, count in sorted(votes.items(), key=lambda vote: (-vote[1], vote[0]))[:1]:
        stops = {word for word in words if language in _stops_in(word)}
        if (count > 1 or words & STOP_WORDS & stops) and len(stops) > len(words & STOP_WORDS):
            return stops
    return set()


def is_foreign(text: str) -> bool:
    """Tell whether a text is plainly in another language than English. Names do not count."""
    if text.isascii():
        return bool(foreign_stop_words(text))
    words = _WORD.findall(text)
    accented = sum(not (word.isascii() or word[0].isupper()) for word in words)
    english = sum(word.lower() in STOP_WORDS for word in words)
    return accented > english or not any(map(str.isascii, words)) or bool(foreign_stop_words(text))


def is_foreign_here(reader: IndexReader, text: str) -> bool:
    """Tell whether a text that is not plainly English is put to a vault in another language."""
    english = reader.count("the")
    if english * 2 > reader.size or "the" in text.split():
        return False
    common = (*(_LANGUAGES[each] for each in _languages_of(reader)), *_other_common_words())
    return any(min(map(reader.count, words)) > english * 2 for words in common)


def accented_words(text: str) -> set[str]:
    """List the words that have accents, tones or vowel marks, in lower case."""
    if text.isascii():
        return set()
    words = (word.strip(_PUNCTUATION) for word in unicodedata.normalize("NFC", text).split())
    return {
        word.lower()
        for word in words
        if any(unicodedata.category(c) == "Mn" for c in unicodedata.normalize("NFD", word))
    }


def query_terms(reader: IndexReader, text: str, *, exact: bool = False) -> dict[str, Term]:
    """Weigh the words of a query that rank, by their stems. `exact` leaves typos as they are."""
    words = query_words(_QUESTION_WORDS.sub(" ", text)) or query_words(text)
    foreign = is_foreign(text)
    stops = set(query_words(" ".join(foreign_stop_words(text)))) if foreign else STOP_WORDS
    ranking = ([word for word in words if word not in stops] or words)[:_MOST_WORDS]
    is_english = not foreign and len(ranking) < len(words) and not is_foreign_here(reader, text)
    if is_english:
        ranking = [word for word in ranking if word not in _FILLERS] or ranking
    languages = [] if is_english else _languages_of(reader)
    written = {} if text.isascii() else _as_written(text)
    terms: dict[str, Term] = {}
    typos = 0
    for word in ranking:
        stem = STEMMED.analyze(word)[0]
        is_known = bool(reader.count(stem))
        others: set[str] = set()
        if word.isascii() and word.isalpha():
            spelled = written.get(word, word)
            others = _spellings(reader, spelled, is_known=is_known)
            if languages:
                others |= _inflections(reader, spelled, languages, loosely=True)
            if not (is_known or others or is_english):
                others = _inflections(reader, spelled, list(_LANGUAGES), loosely=False)
        if not (is_known or others or exact) and typos < _MOST_TYPOS:
            typos += 1
            others = _corrections(reader, word, stem)
        terms[stem] = _term(reader, stem, others - {stem})
    return terms


def spelled_as_names(reader: IndexReader, text: str, words: list[str]) -> list[str]:
    """Respell each of a text's words that no note has, if a name has it in its other spelling."""
    written = {} if text.isascii() else _as_written(text)

    def as_name(word: str) -> str:
        other = _unaccented(_respelled(written.get(word, word)))
        is_name = other != word and reader.count(other, "names")
        return other if is_name and not reader.count(STEMMED.analyze(word)[0]) else word

    return list(map(as_name, words))


def _term(reader: IndexReader, stem: str, others: set[str]) -> Term:
    if not others:
        return Term({stem: 1}, reader.idf(reader.count(stem)))
    commonest = sorted(others, key=lambda term: (-reader.count(term), term))[:_MOST_VARIANTS]
    forms = {stem: 1.0} | dict.fromkeys(commonest, _VARIANT_SHARE)
    counts = list(map(reader.count, forms))
    # Some parts hold several of the forms.
    return Term(forms, reader.idf((max(counts) + min(sum(counts), reader.size)) // 2))


def _as_written(text: str) -> dict[str, str]:
    """Map each Latin word as it is indexed to the same with its accents, which stemmers need."""
    words = _WRITTEN.analyze(text)
    return {_unaccented(word): word for word in words if _ACCENTED_LATIN.search(word)}


def _languages_of(reader: IndexReader) -> list[str]:
    if reader.languages is None:
        least = max(1, reader.size * _LANGUAGE_SHARE)
        counts = {name: min(map(reader.count, words)) for name, words in _LANGUAGES.items()}
        reader.languages = [name for name, count in counts.items() if count >= least]
    return reader.languages


def _spellings(reader: IndexReader, word: str, *, is_known: bool) -> set[str]:
    """Find `color` for `colour` and `Müller` for `Mueller`, and the other way round."""
    others = {_SPELLED_TWO_WAYS.sub(lambda found: _BRITISH_OR_AMERICAN[found[0]], word)}
    if len(word) > 5 or not is_known:
        others.add(_respelled(word))
    others.discard(word)
    return set(filter(reader.count, stems(list(others)))) if others else others


def _respelled(word: str) -> str:
    return _DIGRAPH.sub("", word) if word.isascii() else word.translate(_AS_DIGRAPHS)


def _inflections(
    reader: IndexReader, word: str, languages: list[str], *, loosely: bool
) -> set[str]:
    """Find the terms with the word's stem. `loosely` also takes those that only start with it."""
    by_stem: dict[str, list[str]] = {}
    for language in languages:
        for stem in stemmer(language).analyze(word):
            by_stem.setdefault(_unaccented(stem), []).append(language)
    # Turkish strings more endings together than its stemmer takes off.
    if loosely and "turkish" in languages:
        by_stem.setdefault(_unaccented(word)[:_TURKISH_ROOT_CHARS], [])
    found: set[str] = set()
    for stem, its_languages in by_stem.items():
        if len(stem) >= 3:
            found.update(filter(reader.count, STEMMED.analyze(stem)))
            # A stemmer may change a word's last letter: "chevaux" gives "cheval".
            terms = reader.terms_starting(stem[:-1] if len(stem) > 4 else stem)
            for term in terms - found:
                is_loosely_alike = loosely and len(stem) >= 5 and term.startswith(stem)
                if len(term) <= len(stem) + 8 and (
                    is_loosely_alike or _has_stem(term, stem, its_languages)
                ):
                    found.add(term)
    return found


def _has_stem(term: str, stem: str, languages: list[str]) -> bool:
    # The index has lost the accents on which Turkish endings depend.
    spellings = f"{term} {term.replace('i', _DOTLESS_I)}" if "turkish" in languages else term
    return any(stem in map(_unaccented, stemmer(each).analyze(spellings)) for each in languages)


def _unaccented(word: str) -> str:
    return word if word.isascii() else "".join(PLAIN.analyze(word))


def _corrections(reader: IndexReader, word: str, stem: str) -> set[str]:
    """Find the terms that are one slip away. The first letter must be right, or swapped."""
    if len(word) not in _TYPO_CHARS or not word.isalpha():
        return set()
    starts = {word[:2], word[0] + word[2], word[1::-1]}
    nearby = set().union(*map(reader.terms_starting, starts))
    nearby |= reader.terms_starting(word[0], "names") if reader.size < 20_000 else set()
    # One slip leaves either half as it is, which is quick to check.
    heads = tuple(each[: len(each) // 2] for each in (word, stem))
    tails = tuple(each[len(each) // 2 + 1 :] for each in (word, stem))
    return {
        STEMMED.analyze(term)[0] if not reader.count(term) else term
        for term in nearby
        if term.startswith(heads) or term.endswith(tails)
        if -2 < len(term) - len(stem) < 4 and len(term) > 3
        if _is_one_slip_from(term, stem) or _is_one_slip_from(term, word)
    }


def _is_one_slip_from(a: str, b: str) -> bool:
    """Tell whether one letter was added, dropped or changed, or two were swapped."""
    if a[-1] != b[-1] and a[:3] != b[:3]:
        return False
    same = len(os.path.commonprefix((a, b)))  # noqa: RUF071
    a, b = a[same:], b[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


@cache
def _other_common_words() -> list[list[str]]:
    return [stems(query_words(words)) for words in _OTHER_LANGUAGES]


@cache
def _stop_word_filters() -> dict[str, TextAnalyzer]:
    languages = (each for each in _LANGUAGES if each not in _WITHOUT_STOP_WORDS)
    return {each: analyzer(Filter.stopword(each)) for each in languages}


@lru_cache(maxsize=4096)
def _stops_in(word: str) -> tuple[str, ...]:
    """List the languages in which this is a stop word."""
    return tuple(name for name, each in _stop_word_filters().items() if not each.analyze(word))
