"""A name reduced to what stays the same when people spell it in other ways."""

import re
from functools import cache, lru_cache

from anyascii import anyascii
from cleanco import termdata  # type: ignore[import-untyped]
from msgspec import Struct
from rapidfuzz.distance import OSA

from verger.shared.notes.names import key


def _table(words: str) -> list[str]:
    return words.split()


_TITLES = frozenset(
    _table(
        "the mr mrs ms miss mx dr doctor prof professor sir dame lord lady rev capt president "
        "minister senator sheikh shaikh herr frau mme sra"
    )
)
_FILLERS = frozenset(_table("and of for und et"))
# cleanco lists the abbreviations of legal forms. These are the words that they stand for.
_LEGAL_WORDS = frozenset(
    _table(
        "incorporated corporation group holding holdings "
        "jr sr phd md esq jsc ojsc cjsc pjsc pao ao pty pvt "
        "aktiengesellschaft kommanditgesellschaft gesellschaft haftung aktiebolag aktieselskab "
        "aksjeselskap osakeyhtio vennootschap societe sociedad sociedade societa limitada "
        "obshchestvo spolka kaisha sirketi"
    )
)
_SPELLED_OUT = re.compile(
    r"\b(?:(?:open |closed |public |private )?(?:joint stock|limited liability|limited) "
    r"(?:compan[a-z]*|partnership)|societatea (?:cu raspundere limitata|pe actiuni)"
    r"|(?:gesellschaft )?mit beschra?e?nkter haftung|eingetragener verein"
    r"|(?:naamloze|besloten) vennootschap|(?:societe|sociedade?|societa) (?:anon[iy]m[ae]"
    r"|per azioni|par actions(?: simplifiee)?|(?:a |de )?respons[a-z]+ limit[a-z]+)"
    r"|(?:[a-z]+oe )?aktsionernoe obshchestvo|obshchestvo s ogranichennoy otvetstvennost ?yu"
    r"|spolka (?:akcyjna|z ograniczona odpowiedzialnoscia)|kabushiki [gk]aisha|anonim sirketi)\b"
)
_NUMBERS = {
    word: str(number)
    for words in (
        "one two three four five six seven eight nine ten eleven twelve",
        "first second third fourth fifth sixth seventh eighth ninth tenth",
        "1st 2nd 3rd 4th 5th 6th 7th 8th 9th 10th",
        "- ii iii iv - vi vii viii ix - - xii",
    )
    for number, word in enumerate(words.split(), 1)
}
# Letters that transliterations and languages write differently for one sound, in order of use.
_SOUNDS = [
    (re.compile(spellings), sound)
    for spellings, sound in (
        ("ph", "f"),
        ("x", "ks"),
        ("t?s?ch|[sz]h|sz|cz", "S"),
        ("[kg]h|ck|[cq]", "k"),
        ("th", "t"),
        ("w", "v"),
        ("z", "s"),
        ("ee|ie|[yj]", "i"),
        ("oo|ou|ue", "u"),
        ("(?<=[ao])e|(?<=[aeiou])h$", ""),
        (r"(.)\1+", r"\1"),
    )
]
_BEFORE_CAPITALS = re.compile(r"(?<=[a-z]{3})(?=(?:[A-Z]{2,4}|GmbH)$)")
_INITIALS = re.compile("[b-df-hj-np-tv-xz]{2}")
_WORD = re.compile("[a-z0-9]+")
_NOT_LATIN = re.compile("[\u0370-\u1dff\u2c80-\ud7ff]")


class Name(Struct, frozen=True, gc=False):
    """`words` are in ASCII, with no title or legal form. `first_sounds` has a bit for each's."""

    path: str
    written: str
    words: tuple[str, ...]
    first_sounds: int

    @property
    def letters(self) -> str:
        return "".join(self.words)

    @property
    def acronym(self) -> str:
        return "".join(word[0] for word in self.words) if len(self.words) > 2 else ""

    @property
    def is_transliterated(self) -> bool:
        return _NOT_LATIN.search(self.written) is not None


def read_name(path: str, written: str) -> Name | None:
    """None for a name with no letter or digit."""
    words = _without_titles(ascii_words(_BEFORE_CAPITALS.sub(" ", written)))
    if len(words) == 2 and _INITIALS.fullmatch(words[0]):
        words = (*words[0], words[1])
    first_sounds = 0
    for word in words:
        first_sounds |= 1 << ord(consonants(word)[0]) % 30
    return Name(path, written, words, first_sounds) if words else None


def ascii_words(name: str) -> list[str]:
    text = key(re.sub(r"(?<=\w)['’]", "", name))
    if not text.isascii():
        text = anyascii(text).replace("'", "").replace("`", "").lower() if text[0].isalnum() else ""
    return _WORD.findall(text)


@lru_cache(maxsize=10_000)
def sound(word: str) -> str:
    """The word in a spelling that `Sergey`, `Sergej` and `Sergei` share."""
    for spellings, replacement in _SOUNDS:
        word = spellings.sub(replacement, word) or word
    return word


@lru_cache(maxsize=10_000)
def consonants(word: str) -> str:
    """The word's sound with no vowels, which some scripts do not write. Never empty."""
    heard = sound(word).replace("S", "s")
    rest = re.sub("[aeiouvh]", "", heard[1:])
    return ("a" if heard[0] in "aeiou" else heard[0]) + rest


def _without_titles(words: list[str]) -> tuple[str, ...]:
    if len(words) > 2:
        words = _SPELLED_OUT.sub("", " ".join(words)).split() or words
    words = [_NUMBERS.get(word, word) for word in words if word not in _FILLERS] or words
    legal_forms = _legal_forms()
    while len(words) > 1 and (words[0] in _TITLES or (words[0] in legal_forms and words[0][2:])):
        del words[0]
    # A legal form may be written in parts, as `S.p.A.` is.
    while parts := next(
        (n for n in (4, 3, 2, 1) if n < len(words) and _is_legal_form(words[-n:], legal_forms)), 0
    ):
        del words[-parts:]
    if len(words) > 3 and words[-1] == "i":
        words[-1] = "1"
    return tuple(words)


def _is_legal_form(words: list[str], legal_forms: frozenset[str]) -> bool:
    if len(words) == 1 and len(words[0]) > 10:
        return any(OSA.distance(words[0], word, score_cutoff=1) <= 1 for word in _LEGAL_WORDS)
    return "".join(words) in legal_forms and (len(words) == 1 or max(map(len, words)) <= 4)


@cache
def _legal_forms() -> frozenset[str]:
    tables = (*termdata.terms_by_type.values(), *termdata.terms_by_country.values())
    return _LEGAL_WORDS | {"".join(ascii_words(term)) for terms in tables for term in terms}
