"""Finds the part of a note that `note#Heading` or `note#^block` means."""

import re

from verger.shared.notes.markdown import Block, mask_code, outline
from verger.shared.notes.names import key


def headings(body: str) -> list[str]:
    """The words of each heading, in order."""
    return [_words(body, block) for block in _heading_blocks(outline(body))]


def section_or_block(body: str, part: str) -> str | None:
    """A heading with all under it, or a `^block`; None if absent. `A#B` is the `B` under `A`."""
    if part.startswith("^"):
        return _block(body, part)
    # A heading may itself hold a `#`, as `C# tips` does.
    if (whole := _section(body, part)) is not None or "#" not in part:
        return whole
    outer, _, inner = part.rpartition("#")
    scope = _section(body, outer) or _section(body, outer.rpartition("#")[2]) or body
    return section_or_block(scope, inner)


def _section(body: str, wanted: str) -> str | None:
    blocks = _heading_blocks(outline(body))
    for at, heading in enumerate(blocks):
        if key(_words(body, heading)) == key(wanted):
            ends = (later.start for later in blocks[at + 1 :] if later.kind <= heading.kind)
            return body[heading.start : next(ends, None)]
    return None


def _block(body: str, id: str) -> str | None:
    """Find the block with this id, which ends a paragraph or item, or follows another block."""
    found = re.search(rf"(?<!\S){re.escape(id)}[ \t\r]*+$", mask_code(body), re.MULTILINE)
    before = [block for block in outline(body) if found and block.start <= found.start()]
    if not found or not before:
        return None
    if before[-1].start == found.start() and len(before) > 1:
        before = [block for block in before[:-1] if block.kind != "Item"]
    return body[before[-1].start : before[-1].end]


def _heading_blocks(blocks: list[Block]) -> list[Block]:
    return [block for block in blocks if re.fullmatch("H[1-6]", block.kind)]


def _words(body: str, heading: Block) -> str:
    return body[heading.start : heading.end].partition("\n")[0].lstrip("# \t").rstrip()
