"""Reads the properties that raise or lower a note's standing: pinned, retired, supersedes."""

from verger.shared.notes.frontmatter import Frontmatter
from verger.shared.notes.links import find_links
from verger.shared.notes.parse import Parsed

RETIRED_STATUSES = ("superseded", "deprecated", "archived", "dropped")
"""In the order in which Verger chooses one for a note that is superseded."""


def is_pinned(note: Parsed) -> bool:
    return (Frontmatter(note.frontmatter).text("pinned") or "").lower() in ("true", "yes", "on")


def has_retired_status(note: Parsed) -> bool:
    return note.status is not None and note.status.lower() in RETIRED_STATUSES


def superseded_targets(note: Parsed) -> list[str]:
    """The link targets in a note's `supersedes`. A plain name counts as a link."""
    targets: list[str] = []
    for value in Frontmatter(note.frontmatter).items("supersedes"):
        targets += [link.target for link in find_links(value)] or [value.strip()]
    return list(dict.fromkeys(filter(None, targets)))
