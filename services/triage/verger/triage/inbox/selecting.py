"""Finding the proposals and edits that a decision names."""

from contextlib import suppress
from dataclasses import dataclass

from verger.shared.errors import Code, VergerError
from verger.shared.messages.moves import FindByEtag
from verger.shared.messages.peer import FindNote
from verger.shared.messages.writes import Accept, Reject
from verger.shared.notes.names import name_of
from verger.shared.paths import clean_path, is_markdown
from verger.triage.ledger.edits import EditRow, last_known_etag, waiting_edits
from verger.triage.writing.view import VaultView


@dataclass(frozen=True)
class InboxFile:
    """A new note or a sync conflict."""

    path: str
    etags: tuple[str, ...]
    """The versions that the caller says it reviewed."""


Selected = InboxFile | EditRow


def select(view: VaultView, request: Accept | Reject) -> list[Selected]:
    """List what the request names. Edits come first, as one may change a proposal in the list."""
    names = request.files or ([request.file] if request.file else [])
    ids = request.edits or ([] if request.edit is None else [request.edit])
    is_twice = (request.file and request.files) or (request.edit is not None and request.edits)
    if is_twice or not (names or ids):
        raise VergerError(
            Code.INVALID,
            "Name one proposal as `file`, or several as `files`; one edit as `edit`, "
            "or several as `edits`.",
        )
    return [*_edits(view, ids), *_files(view, names, request.if_match, request.etags or {})]


def find_proposal(view: VaultView, file: str) -> str:
    """Find a proposal's path, given its name or its path."""
    given, inbox = clean_path(file), view.schema.inbox_dir
    path = given if is_markdown(given) else f"{given}.md"
    exact = path if view.schema.in_inbox(path) else f"{inbox}/{path}"
    if view.read(exact) is not None:
        return exact
    if "/" in path and view.read(path) is not None:
        raise VergerError(Code.INVALID, f"'{path}' is not in the inbox: it is already filed.")
    return view.ask(FindNote(view.vault.id, given, in_inbox=True)).path


def follow_outside_renames(view: VaultView, edits: list[EditRow]) -> list[EditRow]:
    """Point each edit whose note has vanished at the one file with that note's very bytes."""
    versions = {}
    for edit in edits:
        # A version that was pruned cannot be looked for.
        with suppress(VergerError):
            if not (view.vault.root / edit.path).exists():
                versions[edit.id] = last_known_etag(view.ledger, edit)
    if not (etags := list(filter(None, versions.values()))):
        return edits
    found = view.ask(FindByEtag(view.vault.id, etags)).paths
    matches = (found.get(versions.get(edit.id) or "", []) for edit in edits)
    return [
        edit._replace(path=paths[0]) if len(paths) == 1 else edit
        for edit, paths in zip(edits, matches, strict=True)
    ]


def commit_message(verb: str, edit_verb: str, items: list[Selected]) -> str:
    names = [name_of(item.path) for item in items]
    only_edits = all(isinstance(item, EditRow) for item in items)
    if len(set(names)) == 1:
        return f"vault: {edit_verb if only_edits else verb} {names[0]}"
    what = (
        f"{edit_verb} {len(set(names))} notes" if only_edits else f"{verb} {len(names)} proposals"
    )
    return "\n".join((f"vault: {what}", "", *dict.fromkeys(names)))


def _edits(view: VaultView, ids: list[int]) -> list[EditRow]:
    waiting = {edit.id: edit for edit in waiting_edits(view.ledger)} if ids else {}
    for id in ids:
        if id not in waiting:
            raise VergerError(
                Code.NOT_FOUND,
                f"No edit {id} is waiting. `verger inbox list` shows those that are.",
            )
    return follow_outside_renames(view, [waiting[id] for id in dict.fromkeys(ids)])


def _files(
    view: VaultView, names: list[str], if_match: str | None, etags: dict[str, str]
) -> list[InboxFile]:
    paths = {name: find_proposal(view, name) for name in names}
    reviewed = {paths.get(name, name): tag for name, tag in etags.items()}
    # Ignoring such a key would skip the very check that its sender asked for.
    if names and (stray := reviewed.keys() - paths.values()):
        raise VergerError(
            Code.INVALID, f"`etags` has '{min(stray)}', which is none of the proposals named."
        )
    return [
        InboxFile(path, tuple(tag for tag in (if_match, reviewed.get(path)) if tag is not None))
        for path in dict.fromkeys(paths.values())
    ]
