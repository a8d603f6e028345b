"""Splitting notes and queries into the words that are indexed, in any script."""

import re
import string
import unicodedata
from functools import cache, lru_cache, partial
from operator import add

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer


def analyzer(*filters: Filter) -> TextAnalyzer:
    """Build an analyzer that splits a text into lower-case words, then applies the filters."""
    builder = TextAnalyzerBuilder(Tokenizer.simple())
    for each in (Filter.remove_long(130), Filter.lowercase(), *filters):
        builder = builder.filter(each)
    return builder.build()


@cache
def stemmer(language: str) -> TextAnalyzer:
    return analyzer(Filter.stemmer(language))


PLAIN = analyzer(Filter.ascii_fold())
STEMMED = analyzer(Filter.ascii_fold(), Filter.stemmer("english"))

STOP_WORDS = frozenset(
    "a about an and any are as at be been but by can could did do does for from had has have how i "  # noqa: SIM905
    "if in into is it its me my of on or our s should so t that the their them then there these "
    "they this to was we were what when where which who whom why will with would you your".split()
)

# With a plain first character, the engine skips ahead to it.
_NOT_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*+(?:[ ,.]++[^\x00-\x7f]++)*+")
_HUMP = re.compile(r"[A-Z](?<=[a-z].)[A-Za-z]*+")
_HUMPS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_JOINED_NUMBER = re.compile(r"[0-9][0-9]*+(?:[-.][0-9]++)++")
# Thai, Lao, Burmese and Khmer spell a word with more characters than Chinese, Japanese or Korean.
_UNSPACED = re.compile(
    "([\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3]+)"
    "|[\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f]+"
)
# These scripts name their language. For Latin, see `variants`.
_INFLECTED = re.compile(
    "(?P<russian>[\u0400-\u04ff][\u0400-\u04ff ]*)|(?P<arabic>[\u0621-\u064a][\u0621-\u064a ]*)"
    "|(?P<greek>[\u03b1-\u03c9][\u03b1-\u03c9 ]*)"
)
_TAMIL = re.compile("[\u0b80-\u0bff]+")
_TAMIL_STEMMER = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer("tamil")).build()
_KANA_VOICING = "\u3099\u309a"


def for_index(text: str) -> str:
    """Prepare a text for the analyzers.

    Accents go, unspaced scripts are cut into every short run of characters, and identifiers gain
    further words: `tideTable` its two halves, and `2.10.3` one word that keeps their order.
    """
    halves = (
        " ".join(_HUMPS.findall(_word_before(text, hump.start()) + hump[0]))
        for hump in _HUMP.finditer(text)
    )
    return " ".join((fold(text, for_query=False), *halves, *_joined_numbers(text)))


def query_words(text: str) -> list[str]:
    """List the distinct words of a query, as the `PLAIN` fields hold them."""
    return list(dict.fromkeys(PLAIN.analyze(" ".join((*_joined_numbers(text), fold(text))))))


def fold(text: str, *, for_query: bool = True) -> str:
    """Remove accents, stem what is not Latin, and cut unspaced scripts into runs of characters."""
    if text.isascii():
        return text
    # Only short runs recur often enough to be worth their memory.
    return _NOT_ASCII.sub(
        lambda run: (_fold_run if len(run[0]) < 9 else _fold_run.__wrapped__)(run[0], for_query),
        text,
    )


def stems(words: list[str]) -> list[str]:
    return list(dict.fromkeys(STEMMED.analyze(" ".join(words))))


def _word_before(text: str, end: int) -> str:
    before = text[max(end - 30, 0) : end]
    return before[len(before.rstrip(string.ascii_letters)) :]


def _joined_numbers(text: str) -> list[str]:
    return [each.replace("-", "x").replace(".", "x") for each in _JOINED_NUMBER.findall(text)]


@cache
def _marks() -> re.Pattern[str]:
    chars = map(chr, range(0x300, 0x10000))
    marks = (c for c in chars if unicodedata.category(c) == "Mn" and c not in _KANA_VOICING)
    return re.compile(f"[{''.join(marks)}]")


@lru_cache(maxsize=4096)
def _fold_run(run: str, for_query: bool) -> str:
    # Persian and Urdu keyboards type these for the Arabic kaf and yeh, and texts mix them freely.
    lowered = run.casefold().replace("\u06a9", "\u0643").replace("\u06cc", "\u064a")
    # Tamil's stemmer needs its marks, and those of the other scripts work without theirs.
    lowered = _TAMIL.sub(lambda words: " ".join(_TAMIL_STEMMER.analyze(words[0])), lowered)
    bare = _marks().sub("", unicodedata.normalize("NFKD", lowered))
    stemmed = _INFLECTED.sub(_stem, unicodedata.normalize("NFC", bare))
    return _UNSPACED.sub(partial(_grams, for_query), stemmed)


def _stem(words: re.Match[str]) -> str:
    space = " " if words[0].endswith(" ") else ""
    return " ".join(stemmer(words.lastgroup).analyze(words[0])) + space


def _grams(longest_only: bool, found: re.Match[str]) -> str:
    run = found[0]
    by_length = [list(run)]
    for length in range(1, min(3 if found[1] else 2, len(run))):
        by_length.append(list(map(add, by_length[-1], run[length:])))
    return f" {' '.join(map(' '.join, by_length[-1:] if longest_only else by_length))} "
