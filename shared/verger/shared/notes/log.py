"""A note's Log: the one section that agents may add to, a bullet at a time."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

import msgspec

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.notes import frontmatter
from verger.shared.notes.draft import require_size
from verger.shared.notes.markdown import (
    BARE_CR,
    BOM,
    COMMENT,
    Block,
    has_bare_cr_lines,
    line_at,
    mask_code,
    newline_of,
    outline,
    splice,
)
from verger.shared.notes.names import key

_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_OPENS_MARKUP = re.compile(r"\\[^%]|(<(?!https?://[^\s<>]*>)(?=[A-Za-z/!?])|(?<=%)%)")


class Appended(msgspec.Struct, frozen=True):
    """The note's new text, and the line that was added, without its line ending."""

    text: str
    bullet: str


class Section(msgspec.Struct, frozen=True):
    """Where the Log lies in a note: its heading, its end, and the items of its lists."""

    heading: Block
    end: int
    items: list[Block]


def append_entry(text: str, section: str, entry: str, author: str, today: date) -> Appended | None:
    """Add `- DATE — entry (author)` to the Log, and set `updated:` if the note has frontmatter.

    None if that very bullet is already there. The entry is folded to one line, and HTML and
    comment marks in it are escaped. Raises INVALID if it is empty, TOO_LARGE if it or the note
    is too long, and UNEDITABLE, naming the line, if the note cannot take it safely.
    """
    if len(entry) > limits.ENTRY_CHARS:
        raise VergerError(
            Code.TOO_LARGE, f"Shorten the entry to {limits.ENTRY_CHARS} characters, or split it."
        )
    # Models tend to write the start of the bullet themselves.
    words = _one_line(entry).removeprefix("- ").removeprefix(f"{today} — ")
    if not words:
        raise VergerError(Code.INVALID, "The entry is empty: say what was observed.")
    bullet = _inert(f"- {today} — {words} ({_one_line(author)})")
    appended = add_entries(text, section, [bullet])
    if appended == text:
        return None
    if frontmatter.read(appended).present:
        appended = frontmatter.edit(appended, {"updated": str(today)})
    require_size(appended)
    return Appended(appended, bullet)


def entries(text: str, section: str) -> list[str]:
    """The Log's bullets as written, marker included; one of several lines is joined by `\\n`."""
    return _bullets(text, find_section(text, section))


def add_entries(text: str, section: str, bullets: Iterable[str]) -> str:
    """Add those of these `entries` that the Log lacks after its last bullet; nothing else changes.

    A note with no Log gets the heading at its end. Raises UNEDITABLE if the bullets would not
    read as bullets there, as after a code fence that is never closed.
    """
    log = find_section(text, section)
    present = _bullets(text, log)
    known = set(present)
    added = [bullet for bullet in dict.fromkeys(bullets) if bullet not in known]
    if not added:
        return text
    if has_bare_cr_lines(text):
        raise VergerError(Code.UNEDITABLE, BARE_CR, line=1)
    if log and log.items:
        offset, lead = log.items[-1].end, ""
    elif log:
        offset, lead = _after(text, log.end), "\n"
    else:
        offset, lead = len(text), f"{paragraph_break(text)}## {section}\n\n"
    if log and text[offset - 1] != "\n":
        lead = f"\n{lead}"
    # Text that follows with no blank line may read as more of the new bullet.
    for tail in ("\n", "\n\n"):
        lines = (lead + "\n".join(added) + tail).replace("\n", newline_of(text))
        result = text[:offset] + lines + text[offset:]
        if entries(result, section) == present + added:
            return result
    raise left_open(text, offset)


def remove_entry(text: str, section: str, bullet: str) -> str | None:
    """Take out the last bullet that reads exactly so; None if none does. The heading stays."""
    log = find_section(text, section)
    for item in reversed(log.items if log else []):
        if _bullet(text, item) == bullet:
            return text[: item.start] + text[item.end :]
    return None


def without_log(text: str, section: str) -> str:
    """The note less its Log's bullets. The heading goes too or, over other text, becomes `###`."""
    if not (log := find_section(text, section)):
        return text
    cuts = [(item.start - log.heading.end, item.end - log.heading.end, "") for item in log.items]
    rest = splice(text[log.heading.end : log.end], cuts)
    kept = text[: log.heading.end] + rest if rest.strip() else text[: log.heading.start]
    text = kept + text[log.end :]
    headings = (block for block in _blocks(text) if _is_heading(text, block, section))
    return splice(text, ((start, end, f"### {section}\n") for _, start, end in headings))


def find_section(text: str, section: str) -> Section | None:
    """The first `## section`, in any case, that is not in code, a quote or a comment."""
    blocks = _blocks(text)
    heading = next((block for block in blocks if _is_heading(text, block, section)), None)
    if heading is None:
        return None
    items: list[Block] = []
    for block in blocks:
        if block.kind in ("H1", "H2"):
            return Section(heading, block.start, items)
        if block.kind == "Item":
            items.append(block)
    return Section(heading, len(text), items)


def paragraph_break(text: str) -> str:
    """The `\\n`s that must follow this text for a new block to start after a blank line."""
    tail = text[-4:].replace("\r", "").lstrip(BOM)
    return "" if not tail or tail.endswith("\n\n") else "\n" if tail.endswith("\n") else "\n\n"


def left_open(text: str, offset: int) -> VergerError:
    """The refusal for a note whose block before `offset` would swallow what is put there."""
    body = frontmatter.read(text).body
    blocks = outline(text[body:offset])
    line = line_at(text, body + blocks[-1].start if blocks else offset)
    return VergerError(
        Code.UNEDITABLE,
        f"The block that starts on line {line} would swallow what follows it: "
        "close its code fence or comment first.",
        line=line,
    )


def _blocks(text: str) -> Iterator[Block]:
    """The headings and list items outside `%%` comments, each as whole lines of the note."""
    offset = frontmatter.read(text).body
    body = prose = text[offset:]
    if "%%" in body:
        prose = COMMENT.sub(lambda found: "%" * len(found[0]), mask_code(body))
    for kind, first, last in outline(body):
        if kind in ("H1", "H2", "Item") and not prose.startswith("%%", first):
            start = text.rfind("\n", offset, offset + first + 1) + 1 or offset
            yield Block(kind, start, _after(text, offset + last))


def _is_heading(text: str, block: Block, section: str) -> bool:
    words = text[block.start : block.end].strip("#- \t\r\n")
    return block.kind == "H2" and key(words) == key(section)


def _after(text: str, end: int) -> int:
    """The start of the line after the last one before `end` that is not blank."""
    while end and text[end - 1] in " \t\r\n":
        end -= 1
    return text.find("\n", end) + 1 or len(text)


def _bullet(text: str, item: Block) -> str:
    return text[item.start : item.end].replace("\r\n", "\n").rstrip(" \t\r\n")


def _bullets(text: str, log: Section | None) -> list[str]:
    return [_bullet(text, item) for item in log.items] if log else []


def _one_line(text: str) -> str:
    return " ".join(_INVISIBLE.sub(" ", text).split())


def _inert(line: str) -> str:
    """Escape what could hide the author, or the bullets that follow."""
    # An escape can change which backticks pair up, and so bring more markup out of code.
    while marks := [found.start() for found in _OPENS_MARKUP.finditer(mask_code(line)) if found[1]]:
        line = splice(line, ((mark, mark, "\\") for mark in marks))
    return line
