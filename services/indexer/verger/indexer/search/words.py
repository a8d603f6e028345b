"""Splitting notes and queries into the words that are indexed, in any script."""

import re
import string
import unicodedata
from functools import cache, partial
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
_NOT_ASCII = re.compile(r"([^\x00-\x7f][^\x00-\x7f]*+(?>(?:[ ,.]++[^\x00-\x7f]++)*))")
_REMEMBERED_RUNS, _REMEMBERED_CHARS = 4096, 8
# Identifiers are looked for in a text's shape, which is several times quicker than in the text.
_SHAPE = bytes.maketrans(
    f"{string.ascii_letters}{string.digits}.".encode(), b"a" * 26 + b"A" * 26 + b"0" * 10 + b"-"
)
_HUMP = re.compile(rb"aA[aA]*+")
_HUMPS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_JOINED_NUMBER = re.compile(rb"0-0(?>(?:-?0)*)")
_LONGEST_WORD = 30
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
# One range is found several times quicker than the patterns that it stands for.
_INFLECTED_SIGN = re.compile("[\u03b1-\u064a]")
_INDIC_SIGN = re.compile("[\u0900-\u0bff]")
_UNSPACED_SIGN = re.compile("[^\x00-\u0e00]")
_KANA_VOICING = "\u3099\u309a"
_HINDI_VOWELS = "\u0941\u0942\u0943\u0947\u0948"
# The endings of number, gender and case, once their nasal marks have gone.
_HINDI_ENDING = re.compile(
    "(?<=[\u0904-\u094c]{2})(?:[\u093f\u0940]\u092f[\u093e\u094b]|\u093e?[\u090f\u0913]"
    "|[\u093e-\u0940\u0947\u094b])(?![\u0904-\u094c])"
)
_DIGIT = re.compile(r"[^\D0-9]")


def for_index(text: str) -> str:
    """Prepare a text for the analyzers.

    Accents go, unspaced scripts are cut into every short run of characters, and identifiers gain
    further words: `tideTable` its two halves, and `2.10.3` one word that keeps their order.
    """
    words, shape = [fold(text, for_query=False)], _shape(text)
    if b"aA" in shape:
        words += _HUMPS.findall(" ".join(_words_around(_HUMP, b"aA", text, shape)))
    if b"0-0" in shape:
        words += _joined_numbers(text, shape)
    return " ".join(words)


def query_words(text: str) -> list[str]:
    """List the distinct words of a query, as the `PLAIN` fields hold them."""
    numbers = _joined_numbers(text, _shape(text))
    return list(dict.fromkeys(PLAIN.analyze(" ".join((*numbers, fold(text))))))


def fold(text: str, *, for_query: bool = True) -> str:
    """Remove accents, stem what is not Latin, and cut unspaced scripts into runs of characters."""
    if text.isascii():
        return text
    pieces = _NOT_ASCII.split(text)
    pieces[1::2] = map(_FOLDED[for_query].__getitem__, pieces[1::2])
    return "".join(pieces)


def stems(words: list[str]) -> list[str]:
    return list(dict.fromkeys(STEMMED.analyze(" ".join(words))))


def start_of(stem: str) -> str:
    """Give what a stem's words start with: `ferri` stands for `ferry` too."""
    return stem[:-1] if stem[-1] in "ie" and stem[3:] else stem


def _shape(text: str) -> bytes:
    """Write each letter as `a` or `A`, each digit as `0`, and each dot as `-`."""
    return text.encode("ascii", "replace").translate(_SHAPE)


def _words_around(pattern: re.Pattern[bytes], start: bytes, text: str, shape: bytes) -> list[str]:
    """List the matches in a shape, each with the characters of the `start` kinds before it."""
    words = []
    for found in pattern.finditer(shape):
        before = shape[max(found.start() - _LONGEST_WORD, 0) : found.start()]
        words.append(text[found.start() - len(before) + len(before.rstrip(start)) : found.end()])
    return words


def _joined_numbers(text: str, shape: bytes) -> list[str]:
    numbers = _words_around(_JOINED_NUMBER, b"0", text, shape)
    return [each.replace("-", "x").replace(".", "x") for each in numbers]


@cache
def _marks() -> re.Pattern[str]:
    chars = map(chr, range(0x300, 0x10000))
    kept = _KANA_VOICING + _HINDI_VOWELS
    marks = (c for c in chars if unicodedata.category(c) == "Mn" and c not in kept)
    # Russian's short i is a letter of its own, on which many endings depend.
    return re.compile(f"[{''.join(marks)}](?<!\u0438\u0306)")


class _Folded(dict[str, str]):
    """Folds runs of characters outside ASCII, and remembers the short ones, which recur."""

    def __init__(self, *, for_query: bool) -> None:
        self._for_query = for_query

    def __missing__(self, run: str) -> str:
        folded = _fold_run(run, self._for_query)
        if len(run) <= _REMEMBERED_CHARS:
            if len(self) >= _REMEMBERED_RUNS:
                self.clear()
            self[run] = folded
        return folded


_FOLDED = {each: _Folded(for_query=each) for each in (False, True)}


def _fold_run(run: str, for_query: bool) -> str:
    # Persian and Urdu keyboards type these for the Arabic kaf and yeh, and texts mix them freely.
    lowered = run.casefold().replace("\u06a9", "\u0643").replace("\u06cc", "\u064a")
    # Tamil's stemmer needs its marks, and those of the other scripts work without theirs.
    if is_indic := _INDIC_SIGN.search(lowered):
        lowered = _TAMIL.sub(lambda words: " ".join(_TAMIL_STEMMER.analyze(words[0])), lowered)
    bare = _marks().sub("", unicodedata.normalize("NFKD", lowered))
    if is_indic:
        bare = _HINDI_ENDING.sub("", bare)
    bare = unicodedata.normalize("NFC", _DIGIT.sub(lambda digit: str(int(digit[0])), bare))
    if _INFLECTED_SIGN.search(bare):
        bare = _INFLECTED.sub(_stem, bare)
    return _UNSPACED.sub(partial(_grams, for_query), bare) if _UNSPACED_SIGN.search(bare) else bare


def _stem(words: re.Match[str]) -> str:
    space = " " if words[0].endswith(" ") else ""
    return " ".join(stemmer(words.lastgroup).analyze(words[0])) + space


def _grams(longest_only: bool, found: re.Match[str]) -> str:
    run = found[0]
    by_length = [list(run)]
    for length in range(1, min(3 if found[1] else 2, len(run))):
        by_length.append(list(map(add, by_length[-1], run[length:])))
    return f" {' '.join(map(' '.join, by_length[-1:] if longest_only else by_length))} "
