"""What CommonMark makes of a note's body: its code, its tables and its outline.

Offsets here count characters; the parser's own count UTF-8 bytes.
"""

import re
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import pyromark

BOM = "\ufeff"
BARE_CR = "The note's lines end in a bare carriage return: save it with LF or CRLF endings."

COMMENT = re.compile(r"%%.*?%%", re.DOTALL)

_PARSER = pyromark.Markdown(
    options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES
)
_BLANK_LINE = re.compile(r"\n *+\r?\n")
_SYNTAX = re.compile(r"[\[\]()#<%$:]")
# As in Obsidian, a lone `$` opens only before a non-space, and closes only after one and before no
# digit, so prices are no formula. Escapes and wikilinks are matched to be passed over.
_MATHS = re.compile(
    r"\\.|\[\[[^\[\]\n]*+\]\]"
    r"|(\$\$(?:(?=[ \t\r]*+\n)(?>(?:[^$\\]++|\\(?s:.))+)"
    r"|(?>(?:[^$\\\n]++|\\(?s:.)|\n(?!\s*?\n))+))\$\$"
    r"|\$(?!\s)(?>(?:[^$\\\n]++|\\.)+)(?<!\s)\$(?![0-9]))"
)
_FENCE = re.compile(r"`{3,}|~{3,}")
_LAST_CODE = re.compile(r"`\s*+\Z")
_PIECE_CHARS = 6000
# A line that ends every block before it, except a fence or HTML.
_BLOCK_START = re.compile(r"\n(?:\r?\n(?=[^\W\d]|#{1,6} )|(?=- \w))(?=(.{1,8}))")
_OPENS_HTML = re.compile(r"<(?<![^\n ]<)")
_INDENTED_LINE = re.compile(r"\n(?: {4}| {0,3}\t)")
# Code after a list or quote marker, and a table, whose rows may look like text. They are apart
# because a pattern that starts with a plain character is searched for far faster.
_GAPS_AND_TABLES = [
    re.compile(each)
    for each in (
        r"    (?<=[-*+>.):\r]    )",
        r"\t(?<=[-*+>.):\r ]\t)",
        r"\|(?:(?<=[-:]\|)|(?<=[-:] \|)|[ :]*+-)",
    )
]
_TEXT_LINE = re.compile(
    r"[ \t]*+(?:[-*+] |[0-9]{1,9}[.)] )?(?:[^\W\d_]|\[\[|\[.\] |\*\*\w)[^|\r]*+\r?"
)


class Block(NamedTuple):
    """A top-level block, or an item of a top-level list. `kind` is the parser's name for it,
    such as `Paragraph`, `List` or `Item`, and `H1` to `H6` for a heading.
    """

    kind: str
    start: int
    end: int


def decode_note(data: bytes) -> str | None:
    """The text, or None unless it is UTF-8. UTF-16 with no BOM decodes, but is full of NULs."""
    try:
        return None if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return None


def contains(text: str, *signs: str) -> bool:
    """Whether a text has any of the signs. One character is ruled out 30 times as fast as two."""
    for sign in signs:  # noqa: SIM110 - a generator would cost a short text more than it saves
        if sign[0] in text and sign in text:
            return True
    return False


def newline_of(text: str) -> str:
    """The line ending that new lines get: the one that the first line has."""
    return "\r\n" if text.endswith("\r\n", 0, text.find("\n") + 1) else "\n"


def has_bare_cr_lines(text: str) -> bool:
    return "\n" not in text and "\r" in text


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def splice(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """The text with each `start:end` replaced. The edits are in order, and do not overlap."""
    pieces = []
    position = 0
    for start, end, replacement in edits:
        pieces += [text[position:start], replacement]
        position = end
    return "".join(pieces) + text[position:]


def mask_code(body: str, *, thorough: bool = False) -> str:
    """The body at the same length, with no link, tag, heading or comment syntax inside code.

    Code is overwritten with backticks. Unless `thorough`, code with no such syntax may be left.
    """
    # A long body is parsed in pieces, so that one with no code, or unchanged, costs nothing.
    # A piece is parsed with the first characters of the next. If a block runs on into those, the
    # cut was wrong, and one twice as far is tried. A backtick among them would close a code span.
    pieces, start, reach = [], 0, _PIECE_CHARS
    while cut := _BLOCK_START.search(body, start + reach):
        piece = _mask_piece(body[start : cut.end()], cut[1].replace("`", "x"), thorough)
        if piece is None:
            reach = 2 * (cut.end() - start)
        else:
            pieces.append(piece)
            start, reach = cut.end(), _PIECE_CHARS
    return "".join(pieces) + (_mask_piece(body[start:], "", thorough) or "")


def maths_spans(masked: str) -> list[tuple[int, int]]:
    """Where the formulas lie in a body whose code is masked, their dollar signs included."""
    if "$" not in masked:
        return []
    return [found.span() for found in _MATHS.finditer(masked) if found[1]]


def mask_code_and_maths(body: str) -> str:
    """`mask_code`, with formulas overwritten too: `$f[x](y)$` holds no link."""
    masked = mask_code(body)
    return splice(masked, (_masked(masked, *span) for span in maths_spans(masked)))


def unclosed_fence(body: str, masked: str) -> int | None:
    """The offset of a code fence that is never closed, and so runs to the end of the note."""
    if not _LAST_CODE.match(masked, masked.rfind("`")) or not contains(body, "```", "~~~"):
        return None
    kind, start, _ = outline(body)[-1]
    fence = kind == "CodeBlock" and _FENCE.match(body, start)
    if not fence or body.endswith(("    ", "\t"), 0, start):
        return None
    _, newline, last_line = body[start:].rstrip().rpartition("\n")
    is_closed = newline and re.fullmatch(rf" {{0,3}}{fence[0]}{fence[0][0]}*", last_line)
    return None if is_closed else start


def spans(body: str, *kinds: str) -> Iterator[tuple[int, int]]:
    """Where the elements of these kinds lie, in order. None may be nested in another."""
    return ((start, end) for _, start, end in _elements(body, kinds))


def referenced(body: str) -> set[str]:
    """The destinations that links such as `[text][label]` and `[label]` lead to."""
    tags = (event["Start"] for event, _ in _events(body) if "Start" in event)
    links = (tag[_name(tag)] for tag in tags if _name(tag) in ("Link", "Image"))
    return {link["dest_url"] for link in links if link["id"]}


def outline(body: str) -> list[Block]:
    """The top-level blocks in order, each list followed by its items."""
    offsets = _Offsets(body)
    blocks = []
    depth = 0
    for event, span in _events(body):
        if "End" in event:
            depth -= 1
        elif "Start" in event:
            tag = event["Start"]
            if depth == 0 or (depth == 1 and tag == "Item"):
                kind = tag["Heading"]["level"] if _name(tag) == "Heading" else _name(tag)
                blocks.append(Block(kind, offsets.at(span["start"]), offsets.at(span["end"])))
            depth += 1
    return blocks


def _mask_piece(piece: str, following: str, thorough: bool) -> str | None:
    """Mask some whole lines. None if a code or HTML block runs on into the `following` text."""
    is_short = len(piece) <= 4 * _PIECE_CHARS
    return (_mask_cached if is_short else _mask_cached.__wrapped__)(piece, following, thorough)


@lru_cache(maxsize=128)
def _mask_cached(piece: str, following: str, thorough: bool) -> str | None:
    if not (thorough or _may_hide_syntax(piece) or (following and _OPENS_HTML.search(piece))):
        return piece
    edits = []
    for kind, start, end in _elements(piece + following, ("Code", "CodeBlock", "HtmlBlock")):
        if end > len(piece):
            return None
        if kind != "HtmlBlock":
            edits.append(_masked(piece, start, end))
    return splice(piece, edits)


def _may_hide_syntax(body: str) -> bool:
    """Whether any code may hold syntax. This quick test spares most notes the slow parser."""
    if contains(body, "```", "~~~"):
        return True
    if ("    " in body or "\t" in body) and _may_have_indented_code(body):
        return True
    first = body.find("`")
    while first >= 0:
        # A code span ends within its paragraph.
        blank = _BLANK_LINE.search(body, first)
        end = blank.end() if blank else len(body)
        if _SYNTAX.search(body, first, body.rfind("`", first, end)):
            return True
        first = body.find("`", end)
    return False


def _may_have_indented_code(body: str) -> bool:
    """An indented line that follows a line of text is more of that text, or a nested list."""
    text = f"\n\n{body}"
    return any(each.search(text) for each in _GAPS_AND_TABLES) or any(
        not _TEXT_LINE.fullmatch(text, text.rfind("\n", 0, line.start()) + 1, line.start())
        for line in _INDENTED_LINE.finditer(text)
    )


def _elements(body: str, kinds: Container[str]) -> Iterator[tuple[str, int, int]]:
    offsets = _Offsets(body)
    for event, span in _events(body):
        # Most events are these two, and this loop is most of what parsing code costs.
        if "Text" in event or "End" in event:
            continue
        kind = _name(event.get("Start", event) if type(event) is dict else event)
        if kind in kinds:
            yield kind, offsets.at(span["start"]), offsets.at(span["end"])


def _masked(body: str, start: int, end: int) -> tuple[int, int, str]:
    return start, end, "\n".join(["`" * len(line) for line in body[start:end].split("\n")])


def _events(body: str) -> Iterator[tuple[Any, Any]]:
    return _PARSER.events_with_range(body, merge_text=True)


def _name(tag: Any) -> str:
    name: str = tag if type(tag) is str else next(iter(tag))
    return name


class _Offsets:
    """Turns byte offsets into character offsets, at the cost of the distance from the last."""

    def __init__(self, text: str) -> None:
        self._data = None if text.isascii() else text.encode()
        self._byte = self._char = 0

    def at(self, byte: int) -> int:
        if self._data is None:
            return byte
        if byte >= self._byte:
            self._char += len(self._data[self._byte : byte].decode())
        else:
            self._char -= len(self._data[byte : self._byte].decode())
        self._byte = byte
        return self._char
