"""Which note a name means. Every request that takes a note's name resolves it here."""

import re
from collections.abc import Collection

from verger.indexer.catalog.catalog import Catalog
from verger.shared.errors import Code, VergerError
from verger.shared.notes.name_index import Allowed, anything, key
from verger.shared.notes.names import name_of
from verger.shared.paths import clean_path, is_markdown
from verger.shared.visibility import unknown_note

_WIKILINK = re.compile(r"!?\[\[([^|\]]+?)\\?(?:\|.*)?\]\]")
_LEADS_OUT = re.compile(r"^[/\\]|(?:^|[/\\])\.\.[/\\]")
_LISTED = 20
_DUE_FOR_HINT = 1000


def resolve_name(
    catalog: Catalog,
    given: str,
    *,
    as_agent: bool,
    ignore: Collection[str] = (),
    in_inbox: bool = False,
    documents: bool = False,
) -> str:
    """The path of the note with this path, name, alias or title, or this name after its date.

    Raises AMBIGUOUS for a tie, and NOT_FOUND rather than take a near match. To an agent, a hidden
    note is absent. With `documents`, a PDF or a canvas counts as a note.
    """
    sees = catalog.hidden_files.of_agent() if as_agent else anything

    def allowed(path: str) -> bool:
        is_wanted = path not in ignore and (not in_inbox or catalog.rules.schema.in_inbox(path))
        is_note = is_markdown(path) or (documents and path in catalog.extracts)
        return is_wanted and is_note and sees(path)

    name = unbracketed(given)
    if name != given.strip():
        name = name.partition("#")[0].strip()
    if _LEADS_OUT.search(name):
        clean_path(name)
    paths = _matches(catalog, name, allowed)
    if not paths and as_agent and catalog.rules.schema.in_inbox(name):
        # An agent knows its proposal by the path that it had before a person filed it.
        paths = _matches(catalog, name_of(name), allowed)
    if not paths and documents:
        paths = _matches(catalog, f"{name}.pdf", allowed)
        paths += _matches(catalog, f"{name}.canvas", allowed)
    if len(paths) > 1:
        raise VergerError(
            Code.AMBIGUOUS,
            f"{len(paths)} notes answer to that name: {', '.join(paths[:_LISTED])}. "
            "Give the path of the one that you mean.",
            paths=paths[:_LISTED],
        )
    if paths:
        return paths[0]
    _refuse_document(catalog, name, sees)
    similar = []
    # Just after a large mount, a hint is not worth blocking every vault for.
    if len(catalog.lookalikes_due) < _DUE_FOR_HINT:
        similar = [each.path for each in catalog.similar(f"{name_of(name)}.md", (), allowed)]
    hint = f" Did you mean {' or '.join(similar)}?" if similar else ""
    if as_agent:
        raise unknown_note(hint)
    kind = "proposal in the inbox" if in_inbox else "other note" if ignore else "note"
    raise VergerError(
        Code.NOT_FOUND, f"No {kind} is called '{name}'.{hint or ' Search for its path.'}"
    )


def unbracketed(given: str) -> str:
    """The target of a `[[link|label]]`, with any `#heading`. Other text is only trimmed."""
    return link[1].strip() if (link := _WIKILINK.fullmatch(given.strip())) else given.strip()


def _refuse_document(catalog: Catalog, name: str, sees: Allowed) -> None:
    """Say so if the name is a PDF's or a canvas's, rather than suggest proposing it."""
    if found := _matches(catalog, name, lambda path: path in catalog.extracts and sees(path)):
        raise VergerError(
            Code.NOT_FOUND, f"{found[0]} is not a note. It can only be searched and read."
        )


def _matches(catalog: Catalog, name: str, allowed: Allowed) -> list[str]:
    if not name:
        return []
    # A bare name may be a tie between the root and a folder; with `.md` it is the root's file.
    exact = name if is_markdown(name) else f"{name}.md" if "/" in name else None
    if exact and exact in catalog.entries and allowed(exact):
        return [exact]
    paths = catalog.name_index.candidates(name, "", allowed)
    if "/" in name:
        paths = [path for path in paths if _is_meant(catalog, name, path)]
    if paths and catalog.inbox.isdisjoint(paths):
        return sorted(paths)
    folder, _, last = name.rpartition("/")
    dated = list(filter(allowed, catalog.dated.get(key(last), ())))
    dated = [path for path in dated if _ends_with(path.rpartition("/")[0], folder)]
    return sorted([path for path in dated if path not in catalog.inbox] or paths or dated)


def _is_meant(catalog: Catalog, name: str, path: str) -> bool:
    """Whether a name with a slash is this note's path, or a name of its own such as `TCP/IP`.

    A link falls back on a namesake in another folder. A write or a deletion must not.
    """
    index = catalog.name_index
    tables = (index.names, index.aliases, index.titles)
    return _ends_with(path, name) or any(path in table.get(key(name), ()) for table in tables)


def _ends_with(path: str, tail: str) -> bool:
    wanted = [key(part) for part in tail.split("/") if part not in ("", ".")]
    return not wanted or [key(part) for part in path.split("/")][-len(wanted) :] == wanted
