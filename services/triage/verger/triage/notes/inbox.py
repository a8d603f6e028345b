"""Deciding on proposals: accept and reject."""

import posixpath
from contextlib import suppress

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.events import InboxAccepted, InboxRejected
from verger.shared.messages.writes import Accept, Gesture, Reject
from verger.shared.notes.names import key, name_of, split_date
from verger.shared.notes.parse import Parsed, parse_note
from verger.shared.paths import clean_path, fenced, is_hidden, is_markdown
from verger.triage.core.desk import Desk
from verger.triage.core.plans import Change, Plan, move
from verger.triage.core.state import Triage
from verger.triage.core.writer import write
from verger.triage.notes.duplicates import refuse_duplicate
from verger.triage.notes.relinking import broken_by

REJECT = "reject"


async def accept(triage: Triage, request: Accept, call: Call) -> Gesture:
    return await write(triage, request, call, _plan_accept)


async def reject(triage: Triage, request: Reject, call: Call) -> Gesture:
    return await write(triage, request, call, _plan_reject)


def find_proposal(desk: Desk, file: str) -> str:
    """The path of the proposal that a bare name or a full inbox path means."""
    given, inbox = clean_path(file), desk.schema.inbox_dir
    path = given if is_markdown(given) else f"{given}.md"
    exact = path if desk.schema.in_inbox(path) else f"{inbox}/{path}"
    if desk.read(exact) is not None:
        return exact
    named = _named(desk, exact.removeprefix(f"{inbox}/"))
    if len(named) == 1:
        return named[0]
    if named:
        raise VergerError(
            Code.AMBIGUOUS,
            f"{len(named)} proposals are called '{given}'. Give the path of the one that you mean.",
            paths=named,
        )
    if "/" in path and desk.read(path) is not None:
        raise VergerError(Code.INVALID, f"'{path}' is not in the inbox: it is already filed.")
    raise VergerError(
        Code.NOT_FOUND, f"The inbox has no '{given}'. `verger inbox list` shows what is waiting."
    )


def _named(desk: Desk, file: str) -> list[str]:
    """The proposals of this name however it is spelled, or else those that add a date to it."""
    inbox, wanted, files = desk.schema.inbox_dir, key(file), []
    with suppress(OSError):
        files = sorted(each.name for each in fenced(desk.vault.root, inbox).iterdir())
    keys = {each: key(each) for each in files if is_markdown(each) and not is_hidden(each)}
    found = [each for each in keys if keys[each] == wanted] or [
        each for each in keys if split_date(keys[each])[1] == wanted
    ]
    return [f"{inbox}/{each}" for each in found if "/" not in file]


def _plan_accept(desk: Desk, request: Accept) -> Plan[Gesture]:
    sources: dict[str, str] = {}
    texts: dict[str, str] = {}
    changes: list[Change] = []
    for source in _proposals(desk, request):
        content = desk.existing(source)
        texts[source] = content.decode(errors="replace")
        note = parse_note(source, texts[source])
        target = f"{_folder(desk, note, request.folder)}/{posixpath.basename(source)}"
        if other := sources.get(target):
            raise VergerError(
                Code.DUPLICATE, f"'{source}' and '{other}' would both be '{target}'.", path=other
            )
        refuse_duplicate(desk, target, note.aliases, force=request.force, source=source)
        sources[target] = source
        changes += move(source, target, content, content)
    reply = _gesture(request, list(sources))
    reply.warnings = broken_by(desk, {source: to for to, source in sources.items()}, texts)
    return Plan(
        reply,
        "accept",
        changes,
        message=_message("accept", list(sources)),
        events=[InboxAccepted(to, source, vault=desk.vault.id) for to, source in sources.items()],
    )


def _plan_reject(desk: Desk, request: Reject) -> Plan[Gesture]:
    paths = _proposals(desk, request)
    return Plan(
        _gesture(request, paths),
        REJECT,
        [Change(path, desk.existing(path), None) for path in paths],
        message=_message("reject", paths),
        detail=" ".join((request.reason or "").split()) or None,
        events=[InboxRejected(path, vault=desk.vault.id) for path in paths],
    )


def _proposals(desk: Desk, request: Accept | Reject) -> list[str]:
    if bool(request.file) == bool(request.files):
        raise VergerError(Code.INVALID, "Name one proposal as `file`, or several as `files`.")
    files = request.files or [request.file or ""]
    return list(dict.fromkeys(find_proposal(desk, file) for file in files))


def _folder(desk: Desk, note: Parsed, chosen: str | None) -> str:
    if chosen:
        folder = clean_path(chosen)
        if desk.schema.in_inbox(f"{folder}/"):
            raise VergerError(Code.INVALID, "Choose a folder outside the inbox.")
        return folder
    if note.type is None:
        raise VergerError(
            Code.INVALID, f"'{note.name}' has no type. Refile it to one, or pass a folder."
        )
    if own := desk.schema.note_type(note.type).folder:
        return own
    raise VergerError(
        Code.INVALID,
        f"The type '{note.type}' has no folder to accept '{note.name}' into. "
        "Merge it into a note, or merge it by hand and reject it, or pass a folder.",
    )


def _gesture(request: Accept | Reject, paths: list[str]) -> Gesture:
    return Gesture(False, path=paths[0], paths=paths if request.files else None)


def _message(verb: str, paths: list[str]) -> str:
    names = [name_of(path) for path in paths]
    if len(names) == 1:
        return f"vault: {verb} {names[0]}"
    return "\n".join((f"vault: {verb} {len(names)} proposals", "", *names))
