"""Splitting notes and queries into the words that are indexed, in any script."""

import re
import unicodedata
from functools import lru_cache, partial

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer


def _analyzer(*filters: Filter) -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.simple())
    for each in (Filter.remove_long(130), Filter.lowercase(), *filters):
        builder = builder.filter(each)
    return builder.build()


PLAIN = _analyzer(Filter.ascii_fold())
STEMMED = _analyzer(Filter.ascii_fold(), Filter.stemmer("english"))

STOP_WORDS = frozenset(
    "a about an and any are as at be been but by can could did do does for from had has have how i "  # noqa: SIM905
    "if in into is it its me my of on or our s should so t that the their them then there these "
    "they this to was we were what when where which who whom why will with would you your".split()
)

# With a plain first character, the engine skips ahead to it.
_NOT_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")
# Thai, Lao, Burmese and Khmer spell a word with more characters than Chinese, Japanese or Korean.
_UNSPACED = re.compile(
    "([\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3]+)"
    "|[\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f]+"
)
_INFLECTED = re.compile("([\u0400-\u04ff]+)|[\u0621-\u064a]+")
_RUSSIAN = _analyzer(Filter.stemmer("russian"))
_ARABIC = _analyzer(Filter.stemmer("arabic"))
# Persian and Urdu keyboards type these for the Arabic kaf and yeh, and texts mix them freely.
_AS_ARABIC = str.maketrans("\u06a9\u06cc", "\u0643\u064a")
_KANA_VOICING = "\u3099\u309a"


def for_index(text: str) -> str:
    """Without accents, and with unspaced scripts cut into every short run of characters."""
    return text if text.isascii() else _NOT_ASCII.sub(lambda run: _cut(run[0], True), text)


def query_words(text: str) -> list[str]:
    """The distinct words of a query, as the `PLAIN` fields hold them."""
    cut = _NOT_ASCII.sub(lambda run: _cut(run[0], False), text)
    return list(dict.fromkeys(PLAIN.analyze(cut)))


def without_stop_words(words: list[str]) -> list[str]:
    """Drop words such as "what" and "the", unless the query has no others."""
    return [word for word in words if word not in STOP_WORDS] or words


def stems(words: list[str]) -> list[str]:
    return list(dict.fromkeys(STEMMED.analyze(" ".join(words))))


@lru_cache(maxsize=4096)
def _cut_short(run: str, every_length: bool) -> str:
    bare = "".join(
        char
        for char in unicodedata.normalize("NFKD", run.casefold().translate(_AS_ARABIC))
        if unicodedata.category(char) != "Mn" or char in _KANA_VOICING
    )
    stemmed = _INFLECTED.sub(_stem, unicodedata.normalize("NFC", bare))
    return _UNSPACED.sub(partial(_grams, every_length), stemmed)


def _cut(run: str, every_length: bool) -> str:
    # Only short runs recur often enough to be worth their memory.
    return (_cut_short if len(run) < 30 else _cut_short.__wrapped__)(run, every_length)


def _stem(word: re.Match[str]) -> str:
    return " ".join((_RUSSIAN if word[1] else _ARABIC).analyze(word[0]))


def _grams(every_length: bool, found: re.Match[str]) -> str:
    run = found[0]
    longest = min(3 if found[1] else 2, len(run))
    lengths = range(1 if every_length else longest, longest + 1)
    grams = (run[start : start + n] for n in lengths for start in range(len(run) - n + 1))
    return f" {' '.join(grams)} "
