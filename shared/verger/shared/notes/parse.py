"""Everything that the index keeps about a note, read in one pass."""

import re
from hashlib import blake2b

import msgspec
from msgspec.structs import replace

from verger.shared.notes import frontmatter
from verger.shared.notes.inline_fields import FIELD_LINE, LIST_KEYS, read_inline_fields
from verger.shared.notes.links import links_in
from verger.shared.notes.markdown import line_at, mask_code_and_maths, unclosed_fence
from verger.shared.notes.names import folder_note_name, name_of
from verger.shared.notes.values import Value
from verger.shared.wording import excerpt

# Raise this when the same text would parse differently, so that cached results are dropped.
PARSER_VERSION = 8

_SUMMARY_CHARS = 160
_TITLE_CHARS = 300
_LINE_CHARS = 1000
_LEAST_FINGERPRINT_CHARS = 30
_FINGERPRINT_CHARS = 4000
_TAG = re.compile(
    r"#(?<!\S#)([^\s\x00-,.:-@\[-^`{-~"
    r"\u2000-\u200b\u2010-\u206f\u3000-\u3004\uff01-\uff0f]++)"
)
_HOLDS_NO_TAGS = re.compile(
    r"<(style|script)\b(?s:.*?)(?:</\1>|\Z)|<table\b.*+(?>(?:\n[ \t]*+\S.*+)*)"
    r"|<[A-Za-z][\w-]*+\s[^<>=]*+=[^<>]*+>|\[\[[^\[\]\n]*+\]\]"
)
_NO = ("", "false", "no", "n", "off", "0", "null", "none", "nein", "non")
_RULE_AT_TOP = re.compile(r"[\s\ufeff]*+[-—–]{3}")
_UNREAD_BLOCK_CHARS = 8000
_PRIVATE_LINE = re.compile(
    r"""(?:^|[\r{,])[\s"'\ufeff]{0,40}private["']?[ \t]*+[:=：]"""
    r"""(?![ \t"']*+(?:false|no|off|0)\b)""",
    re.IGNORECASE | re.MULTILINE,
)
_COMMENT = r"<!--(?s:.*?)(?:-->|\Z)|%%(?s:.*?)%%"
_TITLE = re.compile(rf"{_COMMENT}|\n {{0,3}}#[ \t]++(\S.*+)")
_ANY_TITLE = re.compile(r"#(?<!\S#)[ \t]")
_OPENING_TITLE = re.compile(r"\s*+(?:#[ \t]++(\S.*+)|(\w.*+)\n=++[ \t\r]*+$)", re.MULTILINE)
_PROSE = re.compile(
    rf"{_COMMENT}|#{{1,6}}(?!\S).*+|(?:```|[|]|!\[|>[ \t]*+\[!).*+|\S.*+\n=++[ \t\r]*+$"
    rf"|^{FIELD_LINE}.*+|(?P<prose>\S.*+)",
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
    name, or the folder's for a folder note. `type` falls back to `kind:`. `tags` have no `#`.
    `summary` is one plain line, perhaps empty. `frontmatter` also holds the `key:: value` fields
    that the block does not override. `links` are the distinct `Link.target`s in order, attachments
    among them. `body` is the offset at which the body starts. `problems` are sentences about what
    cannot be read as its author meant. `private` is whether the note is marked so. `fingerprint`
    is the same for notes with the same text under their titles, and 0 if there is too little.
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
    private: bool = False
    fingerprint: int = 0


def parse_note(path: str, text: str) -> Parsed:
    """Read a note's properties, title and links. Never fails, and takes linear time."""
    block = frontmatter.read(text)
    body = text[block.body :]
    masked = mask_code_and_maths(body)
    problems = _problems(text, block, body, masked)
    note = _with_properties(path, text, block, read_inline_fields(body))
    title = block.text("title") or _heading(body, masked) or note.name
    if title.lower() == note.name.lower():
        title = folder_note_name(path) or title
    return replace(
        note,
        title=excerpt(title, _TITLE_CHARS),
        aliases=tuple(dict.fromkeys(block.items("aliases") + block.items("alias"))),
        tags=tuple(dict.fromkeys(declared_tags(block) + _inline_tags(masked))),
        updated=block.text("updated"),
        summary=_summary(block.text("summary") or block.text("description"), body, masked),
        links=tuple({link.target: None for link in links_in(text, block.body, masked)}),
        problems=problems,
        fingerprint=_fingerprint(body),
    )


def parse_properties(path: str, text: str) -> Parsed:
    """Read only a note's `name`, `type`, `status`, `frontmatter` and `private`, which is quick."""
    block = frontmatter.read(text)
    return _with_properties(path, text, block, read_inline_fields(text[block.body :]))


def declared_tags(block: frontmatter.Frontmatter) -> list[str]:
    """The frontmatter's tags, whether it gives a list or `a, b` or `"#a #b"`."""
    value = block.get("tags") or block.get("tag") or []
    written = value.replace(",", " ").split() if isinstance(value, str) else value
    return [tag for word in written if (tag := word.lstrip("#"))]


def _with_properties(
    path: str, text: str, block: frontmatter.Frontmatter, inline_fields: dict[str, Value]
) -> Parsed:
    """Add the inline fields to the block, and start a `Parsed` from the two."""
    is_private = _is_private(text, block, inline_fields)
    _add_inline_fields(block, inline_fields)
    name = name_of(path)
    return Parsed(
        name=name,
        title=name,
        type=block.type,
        status=block.label("status"),
        aliases=(),
        tags=(),
        updated=None,
        summary="",
        frontmatter=block.values,
        links=(),
        body=block.body,
        problems=(),
        private=is_private,
    )


def _add_inline_fields(block: frontmatter.Frontmatter, inline_fields: dict[str, Value]) -> None:
    """The frontmatter's value of a key wins, but aliases and tags count in both places."""
    for written, value in inline_fields.items():
        key = written.lower()
        if block.get(key) is None:
            block.values[written] = value
        elif not block.get(key):
            block.values[block.spelling(key)] = value
        elif key in LIST_KEYS:
            ours = declared_tags(block) if key.startswith("tag") else block.items(key)
            block.values[block.spelling(key)] = list(dict.fromkeys([*ours, *value]))


def _fingerprint(body: str) -> int:
    title = _OPENING_TITLE.match(body)
    start = title.end() if title else 0
    text = body[start : start + _FINGERPRINT_CHARS].partition("\n## Log")[0]
    # As bytes, this is five times quicker than splitting the text.
    words = text.encode().translate(None, b" \t\r\n").lower()
    if (
        len(words[: 4 * _LEAST_FINGERPRINT_CHARS].decode(errors="ignore"))
        < _LEAST_FINGERPRINT_CHARS
    ):
        return 0
    return int.from_bytes(blake2b(words, digest_size=7).digest())


def _problems(text: str, block: frontmatter.Frontmatter, body: str, masked: str) -> tuple[str, ...]:
    problems = [*block.problems, frontmatter.invalid_yaml(text, block)]
    if (fence := unclosed_fence(body, masked)) is not None:
        problems.append(
            f"The code fence on line {line_at(text, block.body + fence)} is never closed, "
            "so the rest of the note is code. Close it."
        )
    return tuple(filter(None, problems))


def _is_private(text: str, block: frontmatter.Frontmatter, inline_fields: dict[str, Value]) -> bool:
    """Whether any `private` key says anything but no. In doubt, a note stays hidden."""
    properties = [*((field.key, field.value) for field in block.fields), *inline_fields.items()]
    for key, value in properties:
        if key.lower() == "private":
            words = value if isinstance(value, list) else [value]
            if any(word.strip().lower() not in _NO for word in words):
                return True
    is_unread = block.broken is not None or (
        not block.fields and _RULE_AT_TOP.match(text) is not None
    )
    return is_unread and _PRIVATE_LINE.search(text, 0, block.end or _UNREAD_BLOCK_CHARS) is not None


def _inline_tags(masked: str) -> list[str]:
    tags = _TAG.findall(masked)
    if tags and ("<" in masked or "[[" in masked):
        tags = _TAG.findall(_HOLDS_NO_TAGS.sub("_", masked))
    return [tag for tag in tags if not tag.isdigit()]


def _heading(body: str, masked: str) -> str | None:
    opening = _OPENING_TITLE.match(masked)
    if not opening and not _ANY_TITLE.search(masked):
        return None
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
        if found["prose"] and _LETTER.search(found["prose"]):
            line = _plain(_LIST_MARKER.sub("", _line(body, *found.span()), count=1))
            if _LETTER.search(line):
                return excerpt(line, _SUMMARY_CHARS)
    return ""


def _line(body: str, start: int, end: int) -> str:
    return body[start : min(end, start + _LINE_CHARS)]


def _plain(line: str) -> str:
    return _MARKUP.sub(lambda found: found[found.lastindex] if found.lastindex else "", line)
