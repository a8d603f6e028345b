"""Deciding on proposals: accept and reject."""

import posixpath

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.events import InboxAccepted, InboxRejected
from verger.shared.messages.peer import FindNote
from verger.shared.messages.writes import Accept, Reject, WriteResult
from verger.shared.notes.names import name_of
from verger.shared.notes.parse import Parsed, parse_note
from verger.shared.paths import clean_path, is_markdown
from verger.triage.notes.duplicates import refuse_duplicate
from verger.triage.notes.relinking import broken_link_warnings
from verger.triage.plans import Change, Operation, Plan, move
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import write


async def accept(triage: Triage, request: Accept, call: Call) -> WriteResult:
    return await write(triage, request, call, _plan_accept)


async def reject(triage: Triage, request: Reject, call: Call) -> WriteResult:
    return await write(triage, request, call, _plan_reject)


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


def _plan_accept(view: VaultView, request: Accept) -> Plan[WriteResult]:
    sources: dict[str, str] = {}
    texts: dict[str, str] = {}
    changes: list[Change] = []
    for source in _requested_proposals(view, request):
        content = view.existing(source)
        texts[source] = content.decode(errors="replace")
        note = parse_note(source, texts[source])
        target = f"{_target_folder(view, note, request.folder)}/{posixpath.basename(source)}"
        if other := sources.get(target):
            raise VergerError(
                Code.DUPLICATE,
                f"'{source}' and '{other}' would both be filed as '{target}'. Rename one first.",
                path=other,
            )
        refuse_duplicate(view, target, note.aliases, force=request.force, source=source)
        sources[target] = source
        changes += move(source, target, content, content)
    reply = _result(request, list(sources))
    reply.warnings = broken_link_warnings(
        view, {source: to for to, source in sources.items()}, texts
    )
    return Plan(
        reply,
        Operation.ACCEPT,
        changes,
        message=_commit_message("accept", list(sources)),
        events=[InboxAccepted(to, source, vault=view.vault.id) for to, source in sources.items()],
    )


def _plan_reject(view: VaultView, request: Reject) -> Plan[WriteResult]:
    paths = _requested_proposals(view, request)
    return Plan(
        _result(request, paths),
        Operation.REJECT,
        [Change(path, view.existing(path), None) for path in paths],
        message=_commit_message("reject", paths),
        reason=" ".join((request.reason or "").split()) or None,
        events=[InboxRejected(path, vault=view.vault.id) for path in paths],
    )


def _requested_proposals(view: VaultView, request: Accept | Reject) -> list[str]:
    if bool(request.file) == bool(request.files):
        raise VergerError(Code.INVALID, "Name one proposal as `file`, or several as `files`.")
    files = request.files or [request.file or ""]
    return list(dict.fromkeys(find_proposal(view, file) for file in files))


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


def _result(request: Accept | Reject, paths: list[str]) -> WriteResult:
    return WriteResult(False, path=paths[0], paths=paths if request.files else None)


def _commit_message(verb: str, paths: list[str]) -> str:
    names = [name_of(path) for path in paths]
    if len(names) == 1:
        return f"vault: {verb} {names[0]}"
    return "\n".join((f"vault: {verb} {len(names)} proposals", "", *names))
