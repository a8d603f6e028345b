"""A note's Log: the one section that agents may add to, a bullet at a time."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime

import msgspec

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.notes import frontmatter
from verger.shared.notes.draft import require_size
from verger.shared.notes.inert import make_inert
from verger.shared.notes.log_section import (
    Section,
    blocks_of,
    end_of_text_before,
    find_section,
    is_heading,
)
from verger.shared.notes.markdown import (
    BARE_CR,
    BOM,
    Block,
    has_bare_cr_lines,
    line_at,
    mask_code,
    newline_of,
    outline,
    splice,
)

_LOOKAHEAD = 4000
_TYPED_START = re.compile(r"(?:[-*+] )?(\[[ xX]\](?: |$))?")
_MARKER = re.compile(r"( {0,3})(?:([-*+])|([0-9]{1,8})([.)]))")
_PLUGIN_DATA = re.compile(r"\n%% kanban:settings|\n%%\s++#+ (?:Excalidraw Data|Drawing)\s")


class Appended(msgspec.Struct, frozen=True):
    """The note's new text, and the line that was added, without its line ending."""

    text: str
    bullet: str


def append_entry(
    text: str, section: str, entry: str, author: str, now: datetime
) -> Appended | None:
    """Add `- DATE — entry (author)` to the Log, and set `updated:` if the note has frontmatter.

    None if that very bullet is already there. The entry becomes one inert line; a task stays a
    task. Raises INVALID if it is empty, TOO_LARGE if it or the note is too long, and UNEDITABLE,
    naming the cause, if the note cannot take it safely.
    """
    if len(entry) > limits.ENTRY_CHARS:
        raise VergerError(
            Code.TOO_LARGE, f"Shorten the entry to {limits.ENTRY_CHARS} characters, or split it."
        )
    line = _signed_line(entry, author, now)
    refuse_plugin_data(text)
    log = find_section(text, section, abridged=True)
    if log and line in text and _has_line(text, find_section(text, section), line):
        return None
    bullet = f"{_next_marker(text, log)} {line}"
    appended = frontmatter.touch(_insert(text, section, log, [bullet]), now)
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
    known = {_bullet(text, item) for item in (*log.items, *log.other_items)} if log else set()
    added = [bullet for bullet in dict.fromkeys(bullets) if bullet not in known]
    if added:
        refuse_plugin_data(text)
    return _insert(text, section, log, added) if added else text


def remove_entry(text: str, section: str, bullet: str) -> str | None:
    """Take out the last bullet that reads exactly so; None if none does. The heading stays."""
    rest, missing = remove_entries(text, section, [bullet])
    return None if missing else rest


def remove_entries(text: str, section: str, bullets: Iterable[str]) -> tuple[str, list[str]]:
    """`remove_entry` for many bullets in one pass: the new text, and the bullets not found."""
    log = find_section(text, section)
    wanted, cuts = Counter(bullets), []
    for item in reversed([*log.items, *log.other_items] if log else []):
        if wanted[bullet := _bullet(text, item)]:
            wanted[bullet] -= 1
            cuts.append((item.start, item.end, ""))
    return splice(text, reversed(cuts)), list(wanted.elements())


def without_log(text: str, section: str) -> str:
    """The note less its Log's bullets. The heading goes too or, over other text, becomes `###`."""
    if not (log := find_section(text, section)):
        return text
    cuts = [(item.start - log.heading.end, item.end - log.heading.end, "") for item in log.items]
    rest = splice(text[log.heading.end : log.end], cuts)
    kept = text[: log.heading.end] + rest if rest.strip() else text[: log.heading.start]
    text = kept + text[log.end :]
    headings = (block for block in blocks_of(text) if is_heading(text, block, section))
    return splice(text, ((start, end, f"### {section}\n") for _, start, end in headings))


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


def _signed_line(entry: str, author: str, now: datetime) -> str:
    """The bullet less its marker. Models tend to write the marker and the date themselves."""
    words, dated = " ".join(entry.split()), f"{now.date()} — "
    start = _TYPED_START.match(words)
    checkbox, words = (start[1] or "", words[start.end() :]) if start else ("", words)
    words = words.removeprefix(dated)
    if not make_inert(words).strip():
        raise VergerError(Code.INVALID, "The entry is empty: say what was observed.")
    return checkbox + make_inert(f"{dated}{words} ({' '.join(author.split())})")


def refuse_plugin_data(text: str) -> None:
    """Refuse a note that a plugin draws as a board or a picture: it drops what it did not write."""
    plugins = (key for key in frontmatter.read(text).values if key.lower().endswith("-plugin"))
    plugin = next(plugins, "").rpartition("-")[0]
    if plugin or (text.rstrip().endswith("%%") and _PLUGIN_DATA.search(text)):
        whose = f"the {plugin[:40]} plugin" if plugin else "a plugin"
        raise VergerError(
            Code.UNEDITABLE,
            f"This note holds the data of {whose} of Obsidian, which would drop added lines at "
            "its next save. Add them to another note, with a link to this one.",
        )


def _refuse_open_comment(text: str, offset: int) -> None:
    """A line that starts with a `%%` that is never closed hides the rest of the note."""
    # A search for one character is thirty times as fast as one for two.
    if "%" not in text or "%%" not in text:
        return
    body = frontmatter.read(text).body
    marks = [body + found.start() for found in re.finditer("%%", mask_code(text[body:]))]
    if len(marks) % 2 and marks[-1] < offset and text[body : marks[-1]][-1:] in ("", "\n"):
        line = line_at(text, marks[-1])
        raise VergerError(
            Code.UNEDITABLE,
            f"The %% comment on line {line} would hide what follows it: close it first.",
            line=line,
        )


def _has_line(text: str, log: Section | None, line: str) -> bool:
    items = (*log.items, *log.other_items) if log else ()
    return any(_bullet(text, item).lstrip().partition(" ")[2] == line for item in items)


def _next_marker(text: str, log: Section | None) -> str:
    """The marker that continues the Log's list: any other would start a new one."""
    last = _MARKER.match(text, log.items[-1].start) if log and log.items else None
    if not last:
        return "-"
    return last[1] + (last[2] or f"{int(last[3]) + 1}{last[4]}")


def _insert(text: str, section: str, log: Section | None, bullets: list[str]) -> str:
    if has_bare_cr_lines(text):
        raise VergerError(Code.UNEDITABLE, BARE_CR, line=1)
    if log and log.items:
        offset, lead = log.items[-1].end, ""
    elif log:
        offset, lead = end_of_text_before(text, log.own_end), "\n"
    else:
        offset, lead = len(text), f"{paragraph_break(text)}## {section}\n\n"
    _refuse_open_comment(text, offset)
    if log and text[offset - 1] != "\n":
        lead = f"\n{lead}"
    # Text that follows with no blank line may read as more of the new bullet.
    for tail in ("\n", "\n\n"):
        lines = (lead + "\n".join(bullets) + tail).replace("\n", newline_of(text))
        # Nothing above the last bullet can change how the lines after it are read.
        before = (
            f"## {section}\n{text[log.items[-1].start : offset]}"
            if log and log.items
            else text[:offset]
        )
        if _new_bullets(before, lines, text[offset : offset + _LOOKAHEAD], section) == bullets:
            return text[:offset] + lines + text[offset:]
    raise left_open(text, offset)


def _new_bullets(before: str, lines: str, after: str, section: str) -> list[str]:
    """The Log's bullets that start in `lines`, once they stand between those two texts."""
    text = before + lines + after
    log = find_section(text, section)
    items = (*log.items, *log.other_items) if log else ()
    return [_bullet(text, item) for item in items if 0 <= item.start - len(before) < len(lines)]


def _bullet(text: str, item: Block) -> str:
    return text[item.start : item.end].replace("\r\n", "\n").rstrip(" \t\r\n")


def _bullets(text: str, log: Section | None) -> list[str]:
    return [_bullet(text, item) for item in log.items] if log else []
