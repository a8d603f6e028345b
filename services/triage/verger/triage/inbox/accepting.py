"""Accepting: filing proposals in their folders, and applying edits."""

import posixpath

from verger.shared import clock
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.events import Event, InboxAccepted
from verger.shared.messages.writes import Accept, DecidedEdit, Decision, Skipped
from verger.shared.notes.draft import title_of
from verger.shared.notes.edits import apply_accepted_edit, apply_edit, edit_warnings
from verger.shared.notes.inert import find_concealed
from verger.shared.notes.links import find_links
from verger.shared.notes.parse import Parsed, parse_note
from verger.shared.notes.templates import without_outline
from verger.shared.paths import clean_path, is_conflict_copy
from verger.triage.inbox.retiring import retire_superseded
from verger.triage.inbox.selecting import InboxFile, Selected, commit_message, select
from verger.triage.ledger.edits import EditDecision, EditRow
from verger.triage.notes.change_set import ChangeSet
from verger.triage.notes.duplicates import refuse_duplicate
from verger.triage.notes.relinking import LinkUpdater, list_warnings, rewrites_links
from verger.triage.notes.templates import template_for
from verger.triage.plans import Operation, Plan
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import write


async def accept(triage: Triage, request: Accept, call: Call) -> Decision:
    return await write(triage, request, call, _plan_accept)


def _plan_accept(view: VaultView, request: Accept) -> Plan[Decision]:
    files, items = ChangeSet(view), select(view, request)
    if request.new is not None and not (len(items) == 1 and isinstance(items[0], EditRow)):
        raise VergerError(Code.INVALID, "`new` amends one edit. Name only that one, as `edit`.")
    accepted: list[Selected] = []
    skipped = []
    for item in items:
        try:
            if isinstance(item, EditRow):
                _apply_edit(files, item, request)
            else:
                _file_proposal(files, item, request)
            accepted.append(item)
        except VergerError as error:
            if not request.skip_blocked or error.status >= 500:
                raise
            skipped.append(Skipped(item.path, error.message, _edit_id(item)))
    if not accepted:
        reason = "Nothing could be accepted."
        return Plan(
            Decision(False, reason=reason, path=items[0].path, paths=[], skipped=tuple(skipped))
        )

    paths = list(dict.fromkeys(files.moves.get(item.path, item.path) for item in accepted))
    edits = tuple(
        DecidedEdit(item.id, files.moves.get(item.path, item.path))
        for item in accepted
        if isinstance(item, EditRow)
    )
    retired, warnings = retire_superseded(files, [item.path for item in accepted])
    reply = Decision(
        False,
        path=paths[0],
        paths=paths if request.files or request.edits else None,
        warnings=(*_follow_links(files), *warnings),
        edits=edits,
        retired=retired,
        skipped=tuple(skipped),
    )
    return Plan(
        reply,
        Operation.ACCEPT if files.moves else Operation.EDIT,
        files.changes(),
        message=commit_message("accept", "edit", accepted),
        records=[*files.records, *(EditDecision(edit.id) for edit in edits)],
        events=[_event(files, item) for item in accepted],
    )


def _apply_edit(files: ChangeSet, edit: EditRow, request: Accept) -> None:
    section = files.view.schema.append_section
    new = edit.new if request.new is None else request.new
    try:
        before = files.text(edit.path)
        apply_edit(before, section, edit.old, edit.new)
    except VergerError:
        raise VergerError(
            Code.CONFLICT,
            f"Edit {edit.id} is stale: '{edit.path}' has changed or gone since it was proposed. "
            "Reject it, and make the change by hand if it is still needed.",
            path=edit.path,
        ) from None
    after = apply_accepted_edit(before, section, edit.old, new, clock.now())
    if request.skip_blocked:
        _refuse_unread(edit_warnings(before, after, new))
    files.write(edit.path, after)


def _file_proposal(files: ChangeSet, proposal: InboxFile, request: Accept) -> None:
    view, source = files.view, proposal.path
    files.require_version(source, *proposal.etags)
    if is_conflict_copy(source) and (request.skip_blocked or not request.force):
        raise VergerError(
            Code.CONFLICT,
            f"'{source}' is a sync conflict, not a new note. Merge it into the original or "
            "reject it; to keep it as a note of its own, rename it first.",
            path=source,
        )
    text = files.read(source).decode(errors="replace")
    note = parse_note(source, text)
    if request.skip_blocked and find_concealed(text):
        _refuse_unread([found.sentence for found in find_concealed(_own_text(view, note, text))])
    target = f"{_target_folder(view, note, request.folder)}/{posixpath.basename(source)}"
    if other := next((path for path, to in files.moves.items() if to == target), None):
        raise VergerError(
            Code.DUPLICATE,
            f"'{source}' and '{other}' would both be filed as '{target}'. Rename one first.",
            path=other,
        )
    refuse_duplicate(view, target, note.aliases, force=request.force, source=source)
    files.move(source, target)


def _own_text(view: VaultView, note: Parsed, text: str) -> str:
    """Blank the part of a proposal that is its template's, which a person wrote."""
    template = note.type and template_for(view, note.type, title_of(note.name))
    return without_outline(text, template) if template else text


def _refuse_unread(warnings: list[str]) -> None:
    if warnings:
        raise VergerError(Code.CONFLICT, f"{warnings[0]} Read it, then accept it on its own.")


def _target_folder(view: VaultView, note: Parsed, chosen: str | None) -> str:
    if chosen:
        folder = clean_path(chosen)
        if view.schema.in_inbox(f"{folder}/"):
            raise VergerError(Code.INVALID, "Choose a folder outside the inbox.")
        return folder
    if note.type is None:
        raise VergerError(
            Code.INVALID, f"'{note.name}' has no type. Refile it to one, or pass a folder."
        )
    if own := view.schema.note_type(note.type).folder:
        return own
    raise VergerError(
        Code.INVALID,
        f"The type '{note.type}' has no folder to accept '{note.name}' into. "
        "Merge it into a note, or merge it by hand and reject it, or pass a folder.",
    )


def _follow_links(files: ChangeSet) -> tuple[str, ...]:
    """Update the links that filing affects, where that is the default. Elsewhere, warn of them."""
    if not files.moves:
        return ()
    if rewrites_links(files.view):
        links = LinkUpdater(files, files.moves)
        links.update_own()
        links.update_others()
        return links.warnings()
    texts = (files.read(path).decode(errors="replace") for path in files.moves)
    if all(link.wiki and "/" not in link.target for text in texts for link in find_links(text)):
        return ()
    broken = {
        f"{link.target} in {files.moves[path]} (write {target})": None
        for path, link, target in LinkUpdater(files, files.moves).broken_own_links()
    }
    return list_warnings({"Relative links no longer lead to their files": list(broken)})


def _event(files: ChangeSet, item: Selected) -> Event:
    vault, path = files.view.vault.id, files.moves.get(item.path, item.path)
    if isinstance(item, EditRow):
        return InboxAccepted(path, edit=item.id, vault=vault)
    return InboxAccepted(path, item.path, vault=vault)


def _edit_id(item: Selected) -> int | None:
    return item.id if isinstance(item, EditRow) else None
