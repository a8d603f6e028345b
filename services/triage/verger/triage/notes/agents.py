"""The tool's two writes, `append_log` and `propose`. Their rules apply to every caller."""

from functools import partial

from verger.shared import clock, limits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.agents import AppendLog, Propose, ToolReply
from verger.shared.messages.base import Call
from verger.shared.messages.peer import FindNameClashes, Locate, Located, NameClashes
from verger.shared.notes.draft import draft, require_size
from verger.shared.notes.links import find_links, rewrite_links
from verger.shared.notes.log import append_entry
from verger.shared.notes.names import name_of
from verger.shared.notes.parse import parse_note
from verger.shared.paths import real_path
from verger.shared.visibility import Visibility
from verger.triage.notes.duplicates import is_taken
from verger.triage.plans import Change, Operation, Plan
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import write


async def append_log(triage: Triage, request: AppendLog, call: Call) -> ToolReply:
    return await write(triage, request, call, _plan_append)


async def propose(triage: Triage, request: Propose, call: Call) -> ToolReply:
    return await write(triage, request, call, _plan_proposal)


def _plan_append(view: VaultView, request: AppendLog) -> Plan[ToolReply]:
    entry = " ".join(request.entry.split())
    found = view.ask(Locate(view.vault.id, request.note, _wikilink_targets(entry)))
    path, entry = found.path or "", _linked_by_file_name(entry, found)
    before = _read_writable(view, _agent_visibility(view, found), path)
    section = view.schema.append_section
    appended = append_entry(before, section, entry, view.call.actor, clock.now())
    if appended is None:
        return Plan(ToolReply(f"The {section} of {path} already has that entry today.", path))
    if request.dry_run:
        return Plan(ToolReply(f"Would append to {path}: {appended.bullet}", path))
    reply = ToolReply(f"Appended to {path}: {appended.bullet}", path, wrote=True)
    change = Change(path, before.encode(), appended.text.encode())
    return Plan(reply, Operation.APPEND, [change], bullet=appended.bullet)


def _agent_visibility(view: VaultView, found: Located) -> Visibility:
    return Visibility(view.vault.rules.guard, found.symlinks, partial(real_path, view.vault.root))


def _read_writable(view: VaultView, visibility: Visibility, path: str) -> str:
    """Read a note that agents may write to. The disk is checked: the index may lag behind it."""
    # The path is checked first, so that no error about its content reveals a hidden file.
    visibility.require_write(path, None)
    text = view.text(path)
    visibility.require_write(path, parse_note(path, text))
    return text


def _plan_proposal(view: VaultView, request: Propose) -> Plan[ToolReply]:
    schema, actor = view.schema, view.call.actor
    found = view.ask(Locate(view.vault.id, None, _wikilink_targets(request.content)))
    note = draft(
        schema, request.name, request.type, request.content, actor, clock.today(), strict=True
    )
    path = f"{schema.inbox_dir}/{note.file_name}"
    if not _agent_visibility(view, found).can_write(path, None):
        raise VergerError(Code.FORBIDDEN, f"Agents may not write to {path}.")
    names = view.ask(FindNameClashes(view.vault.id, path, list(note.aliases), as_agent=True))
    _refuse_duplicate_or_full_inbox(view, path, names)
    text = _linked_by_file_name(note.text, found)
    require_size(text)
    advice = _advice(view, path, names)
    if request.dry_run:
        return Plan(ToolReply(f"Would propose {path}.{advice}", path))
    reply = ToolReply(f"Proposed {path}. A person will review it.{advice}", path, wrote=True)
    return Plan(reply, Operation.PROPOSE, [Change(path, None, text.encode())])


def _refuse_duplicate_or_full_inbox(view: VaultView, path: str, names: NameClashes) -> None:
    clashes = [(clash.path, clash.name) for clash in names.clashes]
    if clashes or is_taken(view, path):
        other, name = clashes[0] if clashes else (path, name_of(path))
        raise VergerError(
            Code.DUPLICATE,
            f"'{name}' already exists as {other}. Use append_log to add to that note.",
            path=other,
        )
    if names.inbox_count >= limits.INBOX_PROPOSALS:
        raise VergerError(
            Code.LIMIT_REACHED,
            f"{limits.INBOX_PROPOSALS} proposals are waiting, and the inbox is full. "
            "Ask a person to review them; append_log still works.",
        )


def _advice(view: VaultView, path: str, names: NameClashes) -> str:
    reason = view.ledger.last_rejection_reason(path)
    lines = [f"\nA person rejected this name before: {reason}"] if reason else []
    if names.similar:
        lines.append("\nIf one of these is the same thing, use append_log on it from now on:")
        lines += [f"\n- {note.path} ({note.reason})" for note in names.similar]
    return "".join(lines)


def _wikilink_targets(text: str) -> list[str]:
    return list({link.target: None for link in find_links(text) if link.wiki})


def _linked_by_file_name(text: str, found: Located) -> str:
    """Rewrite the links by alias or title to use file names, which Obsidian follows."""
    if not found.targets:
        return text
    return rewrite_links(
        text, lambda link: found.targets.get(link.target) if link.wiki else None, True
    )
