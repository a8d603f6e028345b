"""Splitting notes and queries into the words that are indexed, in any script."""

import re
import string
import unicodedata
from functools import cache, partial
from operator import add

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

_WORD_BYTES = 130


def analyzer(*filters: Filter) -> TextAnalyzer:
    """Build an analyzer that splits a text into lower-case words, then applies the filters."""
    builder = TextAnalyzerBuilder(Tokenizer.simple())
    for each in (Filter.remove_long(_WORD_BYTES), Filter.lowercase(), *filters):
        builder = builder.filter(each)
    return builder.build()


@cache
def stemmer(language: str) -> TextAnalyzer:
    return analyzer(Filter.stemmer(language))


PLAIN = analyzer(Filter.ascii_fold())
STEMMED = analyzer(Filter.ascii_fold(), Filter.stemmer("english"))
PREPARED = (
    TextAnalyzerBuilder(Tokenizer.whitespace())
    .filter(Filter.remove_long(_WORD_BYTES))
    .filter(Filter.lowercase())
    .filter(Filter.stemmer("english"))
    .build()
)
"""Gives the terms that `STEMMED` would for a text from `for_index`, and sooner."""

STOP_WORDS = frozenset(
    "a about an and any are as at be been but by can could did do does for from had has have how i "  # noqa: SIM905
    "if in into is it its me my of on or our s should so t that the their them then there these "
    "they this to was we were what when where which who whom why will with would you your".split()
)

# With a plain first character, the engine skips ahead to it.
_NOT_ASCII = re.compile(r"([^\x00-\x7f][^\x00-\x7f]*+)")
_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())
_BLANKS = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_REMEMBERED = 50_000
_REMEMBERED_CHARS = 16
"""A longer run is a sentence with no spaces, and will not recur."""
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
    "(?P<russian>[\u0400-\u0481\u048a-\u04ff]+)|(?P<arabic>[\u0621-\u064a]+)"
    "|(?P<greek>[\u03b1-\u03c9]+)"
)
_TAMIL = re.compile("[\u0b80-\u0bff]+")
_TAMIL_STEMMER = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer("tamil")).build()
# One range is found several times quicker than the patterns that it stands for.
_INFLECTED_SIGN = re.compile("[\u03b1-\u064a]")
_INDIC_SIGN = re.compile("[\u0900-\u0bff]")
_UNSPACED_SIGN = re.compile("[^\x00-\u0e00]")
_KANA_VOICING = "\u3099\u309a"
_HINDI_VOWELS = "\u0941\u0942\u0943\u0947\u0948"
_RESPELLED = {
    # Russian's short i is a letter of its own, on which many endings depend.
    "\u0439": "\u0439",
    # Persian and Urdu keyboards type these for the Arabic kaf and yeh, and texts mix them freely.
    "\u06a9": "\u0643",
    "\u06cc": "\u064a",
}
# The endings of number, gender and case, once their nasal marks have gone.
_HINDI_ENDING = re.compile(
    "(?<=[\u0904-\u094c]{2})(?:[\u093f\u0940]\u092f[\u093e\u094b]|\u093e?[\u090f\u0913]"
    "|[\u093e-\u0940\u0947\u094b])(?![\u0904-\u094c])"
)


def for_index(text: str) -> str:
    """Prepare a text for the analyzers.

    Accents and punctuation go, unspaced scripts are cut into every short run of characters, and
    identifiers gain further words: `tideTable` its two halves, and `2.10.3` one word that keeps
    their order.
    """
    words = [fold(text, for_query=False).encode().translate(_BLANKS).decode()]
    shape = _shape(text)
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
    pieces[1::2] = _FOLDERS[for_query].fold(pieces[1::2])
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


class _Characters(dict[int, str]):
    """A table for `str.translate` that folds each character when it first comes."""

    def __init__(self, *, keeps_punctuation: bool) -> None:
        self._keeps_punctuation = keeps_punctuation

    def __missing__(self, code: int) -> str:
        if len(self) >= _REMEMBERED:
            self.clear()
        self[code] = folded = _fold_character(self._keeps_punctuation, code)
        return folded


class _RunFolder:
    """Folds runs of characters outside ASCII, and remembers the short ones, which are words."""

    def __init__(self, *, for_query: bool) -> None:
        self._for_query = for_query
        self._known: dict[str, str] = {}

    def fold(self, runs: list[str]) -> list[str]:
        # Another thread may start afresh meanwhile, so the table is replaced and never cleared.
        known = self._known
        new = set(runs).difference(known)
        if not new:
            return [known[run] for run in runs]
        folded = dict(
            zip(new, _fold_runs("\0".join(new), self._for_query).split("\0"), strict=True)
        )
        known.update((run, folded[run]) for run in new if len(run) <= _REMEMBERED_CHARS)
        if len(known) > _REMEMBERED:
            self._known = {}
        return [folded[run] if run in new else known[run] for run in runs]


_CHARACTERS = {each: _Characters(keeps_punctuation=each) for each in (False, True)}
_FOLDERS = {each: _RunFolder(for_query=each) for each in (False, True)}


def _fold_runs(runs: str, for_query: bool) -> str:
    """Fold many runs at once, as each step costs more to start than to do a word."""
    text = unicodedata.normalize("NFC", runs)
    # Tamil's stemmer needs its marks, and those of the other scripts work without theirs.
    if is_indic := _INDIC_SIGN.search(text):
        text = _TAMIL.sub(lambda words: " ".join(_TAMIL_STEMMER.analyze(words[0])), text)
    text = unicodedata.normalize("NFC", text.translate(_CHARACTERS[for_query]))
    if is_indic:
        text = _HINDI_ENDING.sub("", text)
    if _INFLECTED_SIGN.search(text):
        text = _INFLECTED.sub(_stem, text)
    return _UNSPACED.sub(partial(_grams, for_query), text) if _UNSPACED_SIGN.search(text) else text


def _fold_character(keeps_punctuation: bool, code: int) -> str:
    if code < 128:
        return chr(code)
    lowered = chr(code).casefold()
    folded = []
    for each in _RESPELLED.get(lowered) or unicodedata.normalize("NFKD", lowered):
        if each in _KANA_VOICING + _HINDI_VOWELS:
            folded.append(each)
        elif each.isdecimal():
            folded.append(str(int(each)))
        elif unicodedata.category(each) != "Mn":
            folded += PLAIN.analyze(each) or (each if keeps_punctuation else " ")
    return "".join(folded)


def _stem(word: re.Match[str]) -> str:
    return " ".join(stemmer(word.lastgroup).analyze(word[0]))


def _grams(longest_only: bool, found: re.Match[str]) -> str:
    run = found[0]
    grams = characters = list(run)
    words = characters.copy()
    for length in range(1, min(3 if found[1] else 2, len(run))):
        grams = list(map(add, grams, characters[length:]))
        words += grams
    return f" {' '.join(grams if longest_only else words)} "
