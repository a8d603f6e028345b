"""Describes a note to an agent in one line."""

from verger.indexer.catalog.catalog import Catalog
from verger.shared.notes.names import folder_note_name
from verger.shared.wording import excerpt


def note_line(catalog: Catalog, path: str, marks: list[str], chars: int = 100) -> str:
    """Its name, type and status, its summary, and its newest Log line."""
    note, last_log = catalog.notes[path], catalog.entries[path].last_log
    inbox = "inbox" if path in catalog.inbox else None
    kind = ", ".join(excerpt(each, 40) for each in (note.type, inbox or note.status) if each)
    name = folder_note_name(path) or note.name
    label = " ".join(filter(None, (name, kind and f"({kind})", bracketed(marks))))
    # A note with no other text has its first Log line as its summary.
    summary = "" if last_log and last_log.startswith(note.summary[:40]) else note.summary
    section = catalog.rules.agent_schema.append_section
    parts = (excerpt(summary, chars), last_log and f"{section}: {excerpt(last_log, chars + 30)}")
    about = " | ".join(filter(None, parts))
    return f"- {label}: {about}" if about else f"- {label}"


def marked_path(catalog: Catalog, path: str) -> str:
    """The path, followed by whether the note is unreviewed or retired."""
    return f"{path} {bracketed(catalog.marks(path, catalog.hidden_files.sees))}".rstrip()


def marked_titles(catalog: Catalog, paths: list[str]) -> dict[str, str]:
    """Each note's title by its path, followed by whether the note is unreviewed or retired."""
    titles = {}
    for path in paths:
        note, marks = catalog.readable.get(path), catalog.marks(path, catalog.hidden_files.sees)
        titles[path] = f"{excerpt(note.title if note else path, 200)} {bracketed(marks)}".rstrip()
    return titles


def bracketed(marks: list[str]) -> str:
    return f"[{'; '.join(marks)}]" if marks else ""
