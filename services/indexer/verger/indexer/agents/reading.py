"""Answers the tool's `read`: a note or one section of it, a page at a time."""

from collections.abc import Iterator
from contextlib import suppress

from verger.indexer.agents.note_lines import marked_path
from verger.indexer.catalog.catalog import Catalog
from verger.indexer.catalog.resolving import resolve_name, unbracketed
from verger.shared.errors import Code, VergerError
from verger.shared.notes.sections import headings, section_or_block
from verger.shared.paths import caseless
from verger.shared.wording import excerpt, first_few

PAGE_CHARS = 12_000
_HEADINGS = 30
_MOST_MARKS = 3


def find_note_and_part(catalog: Catalog, given: str) -> tuple[str, str]:
    """The path that `note#Heading` means, and the heading. A name may itself hold a `#`."""
    whole = unbracketed(given)
    # The longest name first: all of it, and then what stands before each of the last marks.
    for marks_cut in range(min(whole.count("#"), _MOST_MARKS)):
        name = whole.rsplit("#", marks_cut)[0]
        with suppress(VergerError):
            path = resolve_name(catalog, name, as_agent=True, documents=True)
            note = catalog.readable.get(path)
            names = (path, note.title, *note.aliases) if note else (path,)
            if any(caseless(name) in caseless(each) for each in names):
                return path, whole.removeprefix(name).strip("# ")
    name, _, part = whole.partition("#")
    return resolve_name(catalog, name, as_agent=True, documents=True), part.strip("# ")


def section_text(body: str, path: str, part: str) -> str:
    """Blocks. Raises NOT_FOUND, listing the headings that the note has."""
    if (section := section_or_block(body, part)) is not None:
        return section
    known = [excerpt(heading, 60) for heading in headings(body)]
    hint = f"Its headings: {first_few(known, _HEADINGS)}." if known else "Read it whole."
    raise VergerError(Code.NOT_FOUND, f"{path} has no section '{excerpt(part, 80)}'. {hint}")


def notice(catalog: Catalog, path: str) -> str:
    """A line to put above a note that is unreviewed or retired, and nothing for any other."""
    marked = marked_path(catalog, path)
    return "" if marked == path else f"{marked}\n"


def page_text(text: str, page: int, page_chars: int = PAGE_CHARS) -> str:
    """One page of a text. A text that fits on one is given as it is."""
    pages = list(_pages(text, page_chars))
    if page > len(pages):
        raise VergerError(Code.INVALID, f"There is no page {page}: the last is {len(pages)}.")
    if len(pages) == 1:
        return text
    more = (
        f" Read with page={page + 1} for more, or read note#Heading." if page < len(pages) else ""
    )
    return f"{pages[page - 1]}\n[Page {page} of {len(pages)}.{more}]"


def _pages(text: str, page_chars: int) -> Iterator[str]:
    start = 0
    while len(text) - start > page_chars:
        line_end = text.rfind("\n", start + page_chars // 2, start + page_chars) + 1
        end = line_end or start + page_chars
        yield text[start:end]
        start = end
    yield text[start:]
