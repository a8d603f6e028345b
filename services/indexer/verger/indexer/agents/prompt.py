"""Writes an agent's prompt: the rules, the owner's words, and as much of the index as fits."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from verger.indexer.agents.note_lines import note_line
from verger.indexer.catalog.catalog import Catalog
from verger.indexer.catalog.sorted_notes import SortedNotes, sorted_notes_of, unfiled
from verger.shared.agent_rules import rules_text
from verger.shared.notes.name_index import Allowed
from verger.shared.private_names import is_in_template_folder
from verger.shared.wording import excerpt

_LEAD_BYTES = 2048
"""Some clients read no further."""
_TRUNCATED = "…and {count} more: use vault search to find them."
_NAMES_ONLY = "With no text yet: "
_FILTERS = 8
_PINNED_CHARS = 200
_NOT_FILTERS = frozenset(
    {"type", "kind", "status", "tag", "tags", "title", "aliases", "alias", "summary", "description"}
    | {"source", "private", "pinned", "supersedes", "cssclass", "cssclasses", "publish"}
)


class _Page:
    """Lines that are added while they fit in a number of bytes."""

    def __init__(self, room: int) -> None:
        self.room = room
        self.has_overflowed = False

    def fit(self, lines: Iterable[str]) -> list[str]:
        """The first lines that fit, whose bytes are then taken from the room."""
        kept = []
        for line in lines:
            if (size := _size([line])) > self.room:
                self.has_overflowed = True
                break
            self.room -= size
            kept.append(line)
        return kept


async def prompt_text(catalog: Catalog, max_bytes: int) -> tuple[str, list[str]]:
    """The prompt, and the notes whose words it may show.

    It fits in `max_bytes`, unless the rules and the counts alone do not.
    """
    sorted_notes = await sorted_notes_of(catalog)
    schema, sees = catalog.rules.agent_schema, catalog.hidden_files.of_agent()
    left_out = unfiled(catalog) | catalog.templates
    left_out |= catalog.notes.keys() & catalog.hidden_files.hidden().keys()
    counts = sorted_notes.tally(left_out).types
    inbox = sorted(filter(sees, catalog.inbox))
    total = counts.total() + len(inbox)
    shown: list[str] = []

    def line(path: str, marks: list[str], chars: int = 100) -> str:
        shown.append(path)
        return note_line(catalog, path, marks, chars)

    def is_current(path: str) -> bool:
        return path not in left_out and catalog.retirement(path, sees) is None

    def is_listed(path: str, *, with_text: bool) -> bool:
        if path in left_out or path in catalog.pinned or catalog.is_excluded(path):
            return False
        has_text = bool(catalog.notes[path].summary or catalog.entries[path].last_log)
        return has_text == with_text and not is_in_template_folder(path) and is_current(path)

    def listed(*, with_text: bool) -> Iterator[str]:
        return _in_turns(sorted_notes, list(schema.types), partial(is_listed, with_text=with_text))

    rules = rules_text(schema.name, schema.append_section)
    tally = _tally(counts, list(schema.types), len(inbox))
    page = _Page(max_bytes - _size([rules, tally, _TRUNCATED.format(count=total)]))
    pinned = sorted(filter(is_current, catalog.pinned))
    pins = [line(path, ["pinned"], _PINNED_CHARS) for path in pinned]
    words = _instructions(schema.agent_instructions, page.room - min(_size(pins), page.room // 2))
    page.room -= _size(words)
    pins = page.fit(pins)
    filters = page.fit([_filters(catalog, left_out)])
    proposals = (line(path, ["unreviewed"]) for path in inbox)
    summaries = (line(path, []) for path in listed(with_text=True))
    index = page.fit(chain(summaries, proposals))
    rest = total - len(pins) - len(index)
    if not page.has_overflowed:
        page.room -= len(_NAMES_ONLY)
        if names := page.fit(f"{catalog.notes[path].name}," for path in listed(with_text=False)):
            first_proposal = len(index) - len(inbox)
            index.insert(first_proposal, f"{_NAMES_ONLY}{' '.join(names)[:-1]}")
            rest -= len(names)
    # Long instructions must not push short pins out of what every client reads.
    pins_first = _size([rules, *words, *pins]) > _LEAD_BYTES and _size(pins) < _size(words)
    lead = [*pins, *words] if pins_first else [*words, *pins]
    ending = [_TRUNCATED.format(count=rest)] if rest and page.has_overflowed else []
    return "\n".join([rules, *lead, *filters, tally, *index, *ending]), shown


def _size(lines: list[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)


def _instructions(text: str | None, room: int) -> list[str]:
    if not text:
        return []
    data = f"The vault's owner says: {text}".encode()
    if len(data) < room:
        return [data.decode()]
    return [f"{data[: room - 4].decode(errors='ignore')}…"] if room > 40 else []


def _tally(counts: Counter[str], types: list[str], proposals: int) -> str:
    parts = [f"{name} {counts[name]}" for name in types if counts[name]]
    if others := counts.total() - sum(counts[name] for name in types):
        parts.append(f"other {others}")
    # An agent needs a type's name to propose the first note of it.
    unused = ", ".join(name for name in types if not counts[name])
    tally = f"Notes by type: {', '.join(parts) or 'none'}. In the inbox: {proposals}."
    return f"{tally} Unused types: {unused}." if unused else tally


def _filters(catalog: Catalog, left_out: set[str]) -> str:
    """The built-in filters, then the properties that most of the listed notes have."""
    uses = catalog.facets.uses - Counter(
        key.lower() for path in left_out for key in catalog.notes[path].frontmatter
    )
    usable = (key for key in uses if key not in _NOT_FILTERS and len(key) <= 30)
    keys = sorted(usable, key=lambda key: (-uses[key], key))[:_FILTERS]
    own = "".join(f" {key}:" if key.isidentifier() else f' "{excerpt(key, 30)}":' for key in keys)
    return f"Filters in a query: task:open changed:7d type: status: tag: folder:{own}"


def _in_turns(sorted_notes: SortedNotes, types: list[str], is_listed: Allowed) -> Iterator[str]:
    """The newest note of each type, then the next of each, so that no type crowds out another.

    Notes with no type take turns by folder. All go by date and not by backlinks, whose number
    would tell of hidden notes.
    """
    groups = sorted_notes.newest_by_kind
    kinds = sorted(groups, key=lambda kind: (kind[0] not in types, not kind[0], kind))
    turns = deque(filter(is_listed, groups[kind]) for kind in kinds)
    while turns:
        group = turns.popleft()
        if path := next(group, None):
            yield path
            turns.append(group)
