"""One frontmatter value, read from and written as a subset of YAML.

Every scalar is text: `No`, `007` and `12:30` stay as their author typed them.
"""

import re
import string
import textwrap
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache, partial

import msgspec

from verger.shared.notes.names import read_date

Value = str | list[str]


class Form(Enum):
    SCALAR = auto()
    FLOW_LIST = auto()
    BLOCK_LIST = auto()
    JSON = auto()  # a scalar or a list of them, in a block that is a JSON object
    FOREIGN = auto()  # YAML outside the subset, such as a nested map; its value is its source
    BROKEN = auto()  # a quote or bracket left open, or a line that belongs to no key


class Field(msgspec.Struct, gc=False):
    """One key. Offsets are into the note: its lines, and its value less any comment after it."""

    key: str
    value: Value
    form: Form
    start: int
    value_start: int
    value_end: int


# To YAML a no-break or ideographic space is a letter like any other.
yaml_pattern = partial(re.compile, flags=re.ASCII)

QUOTED = r""""(?>(?:[^"\\]++|\\[\s\S])*)"|'(?>(?:[^']++|'')*)'"""
_GAP = yaml_pattern(r"(?>(?:\s++|(?<=\s)#.*+)*)")
_PLAIN_LINE = r"(?>(?:\S++|[ \t]++(?=[^\s#]))+)"
_SCALAR = yaml_pattern(
    rf"{QUOTED}|(?![\"']){_PLAIN_LINE}(?>(?:\s*?\n[ \t]++(?=[^\s#]){_PLAIN_LINE})*)"
)
_FLOW_ITEM = yaml_pattern(
    rf"{QUOTED}|\[\[[^\[\]\n]*+\]\]|\{{\{{[^{{}}\n]*+\}}\}}"
    r"|(?![\"'])(?>(?:[^\s,\[\]{}]++|\s++(?=[^\s,\[\]{}#]))+)"
)
_ITEM_TEXT = rf"(?!#){_PLAIN_LINE}(?>(?:\r?\n[ \t]++(?!-\s|#){_PLAIN_LINE})*)"
_BLOCK_ITEM = yaml_pattern(rf"-(?=\s)(?:[ \t]++((?:{QUOTED})(?=\s)|(?![\"']){_ITEM_TEXT}))?")
_BLOCK_TEXT = yaml_pattern(r"([|>])[-+0-9]{0,2}(?=\s).*+((?>(?:\n(?:[ \t].*+|\r?(?=\n)))*))")
_BLOCK_HEADER = yaml_pattern(r"[|>][-+0-9]{0,2}[ \t]*+(?:#.*+)?\r?\n")
_WIKILINK = re.compile(r"\[\[[^\[\]\n]*+\]\]")
_NESTED = re.compile(r"[&*!]\S|\{(?!\{)")
_MAP_LINE = yaml_pattern(r"(?![\"'\[])[^\n]*?:(?:\s|$)")
_OUTDENTED = yaml_pattern(r"\n(?![\s#\]}]|-\s|$)|\A[ \t]*+[^\s#&!].*+\n-\s")
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)")
_ESCAPED = dict(
    zip('0abtnvfre "/\\N_LP', '\0\a\b\t\n\v\f\r\x1b "/\\\x85\xa0\u2028\u2029', strict=True)
)
_RECURRING_CHARS = 100
_NULL = ("~", "null", "Null", "NULL")

_SAFE = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)\Z)[^\W\d_][\w ./()@+'-]*+(?<! )")
_SAFE_DATED = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}-[\w-]+")
_COUNT = re.compile(r"0|[1-9][0-9]{0,14}")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def read_value(source: str) -> tuple[Value, Form, int, int]:
    """Read what follows a key's colon, up to the next key: the value, its form and its span."""
    # Short values, such as types, dates and tags, recur in most notes of a vault.
    read = _read_value if len(source) < _RECURRING_CHARS else _read_value.__wrapped__
    value, form, start, end = read(source)
    return value[:], form, start, end


@lru_cache(maxsize=2048)
def _read_value(source: str) -> tuple[Value, Form, int, int]:
    start = _skip(source, 0)
    if start == len(source):
        return "", Form.SCALAR, 0, 0
    for reader in (_block_list, _flow_list, _block_text, _scalar):
        if (found := reader(source, start)) and _skip(source, found[2]) == len(source):
            return found[0], found[1], start, found[2]
    end = len(source.rstrip(string.whitespace))
    if _is_open(source[start:end]) or _OUTDENTED.search(source):
        return source[start:].partition("\n")[0].strip(), Form.BROKEN, start, end
    return textwrap.dedent(source.replace("\r", "")).strip(), Form.FOREIGN, start, end


def write_value(value: str | Sequence[str]) -> str:
    """The YAML for a value, on one line. A lone day or whole number is left bare."""
    if not isinstance(value, str):
        return f"[{', '.join(map(write_text, value))}]"
    is_bare = _COUNT.fullmatch(value) or str(read_date(value)) == value
    return value if is_bare else write_text(value)


def write_text(text: str) -> str:
    """The YAML that every parser reads as this very string."""
    if _SAFE.fullmatch(text) or _SAFE_DATED.fullmatch(text):
        return text
    escaped = _UNPRINTABLE.sub(lambda char: f"\\u{ord(char[0]):04x}", escape(text, '"'))
    return f'"{escaped}"'


def escape(text: str, quote: str) -> str:
    """Text as it is spelled between quotes of this kind."""
    if quote == "'":
        return text.replace("'", "''")
    return text.replace("\\", "\\\\").replace('"', '\\"')


def unescape(text: str, quote: str) -> str:
    if quote == "'":
        return text.replace("''", "'")
    if "\\" not in text:
        return text
    # JSON writers spell an emoji as two escapes, and half of such a pair cannot be stored.
    return (
        _ESCAPE.sub(_unescaped, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    )


def _unescaped(found: re.Match[str]) -> str:
    code = found[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, found[0])


def _skip(source: str, position: int) -> int:
    """Past spaces and comments."""
    gap = _GAP.match(source, position)
    return gap.end() if gap else position


def _text(token: str) -> str:
    quote = token[0]
    if "\n" in token:
        if quote == '"':
            token = re.sub(r"\\\r?\n[ \t]*|(\\.)", r"\1", token)
        token = " ".join(filter(None, map(str.strip, token.split("\n"))))
    if quote in "\"'":
        return unescape(token[1:-1], quote)
    return "" if token in _NULL else token


def _is_open(source: str) -> bool:
    if source[0] in "\"'":
        return not re.match(QUOTED, source)
    opened = source.count("[") + source.count("{")
    return source[0] in "[{" and opened > source.count("]") + source.count("}")


_Reading = tuple[Value, Form, int] | None


def _scalar(source: str, start: int) -> _Reading:
    found = _SCALAR.match(source, start)
    if not found or _NESTED.match(source, start):
        return None
    token = found[0]
    is_below = source.find("\n", 0, start) >= 0
    if is_below and (source[start - 1] == "\n" or token[:2] == "- " or _MAP_LINE.match(token)):
        return None
    if token[0] == "[" and not _WIKILINK.match(token) and (token[-1] == "]" or _is_open(token)):
        return None
    return _text(token), Form.SCALAR, found.end()


def _block_text(source: str, start: int) -> _Reading:
    if not (found := _BLOCK_TEXT.match(source, start)):
        return None
    text = textwrap.dedent(found[2].replace("\r", "")).strip()
    end = start + len(found[0].rstrip())
    return (text if found[1] == "|" else " ".join(text.split())), Form.SCALAR, end


def _block_list(source: str, start: int) -> _Reading:
    if source[start] != "-" or source.find("\n", 0, start) < 0:
        return None
    position = end = start
    items = []
    while found := _BLOCK_ITEM.match(source, position):
        end = found.end()
        if (token := found[1]) and (folded := _block_text_item(source, position, found.start(1))):
            items.append(folded[0])
            end = folded[1]
        elif token:
            if token[-1] == ":" or ("\n" in token and _MAP_LINE.match(token)):
                return None
            items.append(_text(token))
        position = _skip(source, end)
    return [item for item in items if item], Form.BLOCK_LIST, end


def _block_text_item(source: str, dash: int, start: int) -> tuple[str, int] | None:
    """The text and the end of an item such as `- >-`, whose lines are indented past its dash."""
    if not _BLOCK_HEADER.match(source, start):
        return None
    indent = dash - source.rfind("\n", 0, dash) - 1
    after = re.compile(rf"\n[ \t]{{0,{indent}}}\S").search(source, start)
    found = _block_text(source[start : after.start() if after else None] + "\n", 0)
    return found and (str(found[0]), start + found[2])


def _flow_list(source: str, start: int) -> _Reading:
    # YAML reads an unquoted `[[note]]` as a list within a list; its author meant a link.
    if source[start] != "[" or _WIKILINK.match(source, start):
        return None
    items = []
    position = start
    while True:
        position = _skip(source, position + 1)
        if found := _FLOW_ITEM.match(source, position):
            items.append(_text(found[0]))
            position = _skip(source, found.end())
        if source.startswith("]", position):
            return [item for item in items if item], Form.FLOW_LIST, position + 1
        if not source.startswith(",", position):
            return None
