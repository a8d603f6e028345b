"""An agent's instructions: four rules, the counts, and as much of the index as fits."""

from itertools import chain, filterfalse

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.catalog.sorted_notes import sorted_notes_of, unfiled
from verger.shared.wording import excerpt

_RULES = """\
You share the knowledge vault "{name}" with people, through the `vault` tool.
1. Search before proposing: there is one note per entity, ever.
2. A new observation about an existing note goes in its {log}, with append_log.
3. Genuinely new knowledge goes to the inbox, with propose, for a person to review.
4. Never edit history: what is written stays as it is.
"""
_TRUNCATED = "…and {count} more: use vault search to find them."


async def prompt_text(catalog: Catalog, max_bytes: int) -> str:
    """The whole fits in `max_bytes`, unless the rules and the counts alone do not."""
    sorted_notes = await sorted_notes_of(catalog)
    schema, sees = catalog.rules.schema, catalog.hidden_files.of_agent()
    left_out = unfiled(catalog) | (catalog.notes.keys() & catalog.hidden_files.hidden().keys())
    counts = sorted_notes.tally(left_out).types
    inbox = sorted(filter(sees, catalog.inbox))
    total = counts.total() + len(inbox)
    tally = [f"{name} {counts[name]}" for name in schema.types]
    if others := counts.total() - sum(counts[name] for name in schema.types):
        tally.append(f"other {others}")
    lines = [
        _RULES.format(name=excerpt(schema.name, 80), log=schema.append_section),
        f"Notes by type: {', '.join(tally)}. In the inbox: {len(inbox)}.",
    ]
    room = max_bytes - len("\n".join([*lines, _TRUNCATED.format(count=total)]).encode())
    shown = 0
    # By date and not by backlinks, whose number would tell of forbidden notes.
    for path in chain(filterfalse(left_out.__contains__, sorted_notes.newest_first), inbox):
        line = _line(catalog, path)
        if (room := room - len(line.encode()) - 1) < 0:
            break
        lines.append(line)
        shown += 1
    if shown < total:
        lines.append(_TRUNCATED.format(count=total - shown))
    return "\n".join(lines)


def _line(catalog: Catalog, path: str) -> str:
    note = catalog.notes[path]
    marks = ", ".join(filter(None, (note.type, "inbox" if path in catalog.inbox else None)))
    label = f"{note.name} ({excerpt(marks, 40)})" if marks else note.name
    return f"- {label}: {excerpt(note.summary, 100)}" if note.summary else f"- {label}"
