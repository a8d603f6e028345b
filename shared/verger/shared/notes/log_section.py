"""Finding a note's Log: its heading, its extent and its own bullets."""

import re
from collections.abc import Iterator
from itertools import groupby

import msgspec

from verger.shared.notes import frontmatter
from verger.shared.notes.markdown import COMMENT, Block, contains, mask_code, outline
from verger.shared.notes.names import key

_DATED = re.compile(r"\s*+\S++\s++(?:\[.\]\s++)?[\[*_(]*+[0-9]{4}-[0-9]{2}-[0-9]{2}")
# A plugin or a script rewrites whatever stands between such a comment and its end.
_GENERATED = re.compile(r"^(?:%%|<!--)[^\n%>]*?\b(?:begin|start)\b", re.IGNORECASE | re.MULTILINE)
_BLOCK_MARKS = "<>%|"


class Section(msgspec.Struct, frozen=True):
    """Where the Log lies in a note. Each block is whole lines.

    `items` are the Log's own bullets, and `other_items` those of any lists after them, such as
    under a subheading. `end` is the start of the next section, and `own_end` of any subsection.
    """

    heading: Block
    end: int
    own_end: int
    items: list[Block]
    other_items: list[Block]


def find_section(text: str, section: str, *, abridged: bool = False) -> Section | None:
    """The first `## section`, in any case, that is not in code, a quote or a comment.

    `abridged` is much faster on a long note, but may join all but the last of a run of items.
    """
    blocks = blocks_of(text, abridged=abridged)
    heading = next((block for block in blocks if is_heading(text, block, section)), None)
    if heading is None:
        return None
    end = len(text)
    subheadings: list[int] = []
    lists: list[list[Block]] = []
    for block in blocks:
        if block.kind in ("H1", "H2"):
            end = block.start
            break
        if block.kind == "List":
            lists.append([])
        elif block.kind != "Item":
            subheadings.append(block.start)
        elif lists:
            lists[-1].append(block)
    own_end = min(subheadings, default=end)
    has_comment = contains(text, "%%", "<!--")
    if generated := has_comment and _GENERATED.search(text, heading.end, own_end):
        own_end = generated.start()
        # Such a comment may read as more of the item above it, and so join two lists.
        items = [_cut_at(text, item, own_end) for items in lists for item in items]
        lists = [list(part) for _, part in groupby(items, lambda item: item.start < own_end)]
    lists = list(filter(None, lists))
    items = [item for items in lists for item in items]
    own = sum(map(len, lists[: _own_lists(text, lists, own_end, bool(generated))]))
    return Section(heading, end, own_end, items[:own], items[own:])


def blocks_of(text: str, *, abridged: bool = False) -> Iterator[Block]:
    """The headings, lists and list items outside `%%` comments, each as whole lines of the note."""
    offset = frontmatter.read(text).body
    body = prose = _abridge(text[offset:]) if abridged else text[offset:]
    if contains(body, "%%"):
        prose = COMMENT.sub(lambda found: "%" * len(found[0]), mask_code(body))
    for kind, first, last in outline(body):
        is_wanted = kind in ("List", "Item") or (kind[0] == "H" and kind[1].isdigit())
        if is_wanted and (kind == "List" or not prose.startswith("%%", first)):
            start = text.rfind("\n", offset, offset + first + 1) + 1 or offset
            yield Block(kind, start, end_of_text_before(text, offset + last))


def is_heading(text: str, block: Block, section: str) -> bool:
    return block.kind == "H2" and key(text[block.start : block.end].strip("#- \t\r\n")) == key(
        section
    )


def end_of_text_before(text: str, end: int) -> int:
    """The start of the line after the last one before `end` that is not blank."""
    while end and text[end - 1] in " \t\r\n":
        end -= 1
    return text.find("\n", end) + 1 or len(text)


def _own_lists(text: str, lists: list[list[Block]], own_end: int, has_generated: bool) -> int:
    """How many of the section's lists are the Log: up to the last with a date, or else the first.

    Lists under subheadings count only in a Log that is divided so, as by year.
    """
    above = [items for items in lists if items[0].start < own_end]
    for count, items in reversed(list(enumerate(above or ([] if has_generated else lists), 1))):
        if _DATED.match(text, items[0].start) or _DATED.match(text, items[-1].start):
            return count
    return min(len(above), 1)


def _cut_at(text: str, item: Block, offset: int) -> Block:
    is_across = item.start < offset < item.end
    return item._replace(end=end_of_text_before(text, offset)) if is_across else item


def _abridge(body: str) -> str:
    """Join each run of lines that cannot open or close a block of another kind."""
    # A class of one character is scanned several times as fast, so absent marks are left out.
    plain = rf"[^\n{''.join(mark for mark in _BLOCK_MARKS if mark in body)}]*+"
    bullets = rf"(?>(?:- \w{plain}\n){{9,}})"
    paragraphs = rf"(?<=\n\n)(?>(?:[^\W\d]{plain}\n\r?\n){{9,}})"
    return re.sub(rf"\n(?:{bullets}|{paragraphs})", _as_one_line, body)


def _as_one_line(run: re.Match[str]) -> str:
    """Join all but a run's last line into one of the same length and kind, which parses at once."""
    lines = run[0]
    last = lines.rfind("\n", 0, -3)
    return f"\n{'- ' if lines[1] == '-' else ''}".ljust(last, "x") + lines[last:]
