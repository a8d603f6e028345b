"""Everything that the index keeps about a note, read in one pass."""

import re

import msgspec

from verger.shared.notes import frontmatter
from verger.shared.notes.links import links_in
from verger.shared.notes.markdown import mask_code
from verger.shared.notes.names import name_of
from verger.shared.notes.values import Value
from verger.shared.wording import excerpt

# Raise this when the same text would parse differently, so that cached results are dropped.
PARSER_VERSION = 3

_SUMMARY_CHARS = 160
_TITLE_CHARS = 300
_LINE_CHARS = 1000
_TAG = re.compile(
    r"#(?<!\S#)([^\s\x00-,.:-@\[-^`{-~"
    r"\u2000-\u200b\u2010-\u206f\u3000-\u3004\uff01-\uff0f]++)"
)
_COMMENT = r"<!--(?s:.*?)(?:-->|\Z)|%%(?s:.*?)%%"
_TITLE = re.compile(rf"{_COMMENT}|\n {{0,3}}#[ \t]++(\S.*+)")
_OPENING_TITLE = re.compile(r"\s*+(?:#[ \t]++(\S.*+)|(\w.*+)\n=++[ \t\r]*+$)", re.MULTILINE)
_PROSE = re.compile(
    rf"{_COMMENT}|#{{1,6}}(?!\S).*+|(?:```|[|]|!\[|>[ \t]*+\[!).*+|\S.*+\n=++[ \t\r]*+$|(\S.*+)",
    re.MULTILINE,
)
_LIST_MARKER = re.compile(r"(?:(?:[-*+>]|\d+[.)]|\[.\])\s+)*")
_MARKUP = re.compile(
    r"(?=[!\[<%*_=~`]|\s\^)(?:"  # Spares the other characters every alternative.
    r"!?\[\[(?:[^\[\]|]*+\|)?([^\[\]]*+)\]\]|!?\[([^\[\]]*+)\]\((?>(?:[^()]++|\([^()]*+\))*)\)"
    r"|<(https?:[^<>]*+)>|(?:<!--|%%).*?(?:-->|%%|$)|</?[A-Za-z][^<>]*+>"
    r"|\*\*|__|==|~~|`|\s\^[\w-]++\s*+$|(?<![\w*])\*(?=\S)|(?<=\S)\*(?!\w))"
)
_LETTER = re.compile(r"[^\W_]")


class Parsed(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """A note without its text.

    `name` is the file name less `.md`. `title` is `title:`, else the first `#` heading, else the
    name. `type` falls back to `kind:`. `tags` have no `#`. `summary` is one plain line, perhaps
    empty. `links` are the distinct `Link.target`s in order, attachments among them. `body` is the
    offset at which the body starts. `problems` are sentences about unreadable frontmatter.
    """

    name: str
    title: str
    type: str | None
    status: str | None
    aliases: tuple[str, ...]
    tags: tuple[str, ...]
    updated: str | None
    summary: str
    frontmatter: dict[str, Value]
    links: tuple[str, ...]
    body: int
    problems: tuple[str, ...]


def parse_note(path: str, text: str) -> Parsed:
    """Read a note's properties, title and links. Never fails, and takes linear time."""
    block = frontmatter.read(text)
    body = text[block.body :]
    masked = mask_code(body)
    name = name_of(path)
    return Parsed(
        name=name,
        title=excerpt(block.text("title") or _heading(body, masked) or name, _TITLE_CHARS),
        type=block.type,
        status=block.text("status"),
        aliases=tuple(dict.fromkeys(block.items("aliases") + block.items("alias"))),
        tags=tuple(dict.fromkeys(declared_tags(block) + _inline_tags(masked))),
        updated=block.text("updated"),
        summary=_summary(block.text("summary") or block.text("description"), body, masked),
        frontmatter=block.values,
        links=tuple({link.target: None for link in links_in(text, block.body, masked)}),
        body=block.body,
        problems=tuple(block.problems),
    )


def declared_tags(block: frontmatter.Frontmatter) -> list[str]:
    """The frontmatter's tags, whether it gives a list or `a, b` or `"#a #b"`."""
    value = block.get("tags") or block.get("tag") or []
    written = value.replace(",", " ").split() if isinstance(value, str) else value
    return [tag for word in written if (tag := word.lstrip("#"))]


def _inline_tags(masked: str) -> list[str]:
    return [tag for tag in _TAG.findall(masked) if not tag.isdigit()]


def _heading(body: str, masked: str) -> str | None:
    opening = _OPENING_TITLE.match(masked)
    for found in [opening] if opening else _TITLE.finditer(masked):
        if found.lastindex:
            words = _line(body, found.start(found.lastindex), found.end(found.lastindex)).rstrip()
            bare = words.rstrip("#")
            return _plain(bare if bare.endswith(" ") else words).strip()
    return None


def _summary(declared: str | None, body: str, masked: str) -> str:
    if declared:
        return excerpt(_plain(declared[:_LINE_CHARS]), _SUMMARY_CHARS)
    for found in _PROSE.finditer(masked):
        if found[1] and _LETTER.search(found[1]):
            line = _plain(_LIST_MARKER.sub("", _line(body, *found.span()), count=1))
            if _LETTER.search(line):
                return excerpt(line, _SUMMARY_CHARS)
    return ""


def _line(body: str, start: int, end: int) -> str:
    return body[start : min(end, start + _LINE_CHARS)]


def _plain(line: str) -> str:
    return _MARKUP.sub(lambda found: found[found.lastindex] if found.lastindex else "", line)
