"""The tool's two writes, `append_log` and `propose`. Their rules apply to every caller."""

from verger.shared import clock, limits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.agents import AppendLog, Propose, ToolReply
from verger.shared.messages.base import Call
from verger.shared.messages.peer import FindNameClashes, Locate, NameClashes
from verger.shared.notes import frontmatter
from verger.shared.notes.draft import draft, require_size
from verger.shared.notes.links import find_links, rewrite_links
from verger.shared.notes.log import append_entry
from verger.shared.notes.names import name_of
from verger.shared.paths import VAULT_JSON, is_conflict_copy, real_path
from verger.shared.schema import Guard
from verger.triage.notes.duplicates import is_taken
from verger.triage.notes.inbox import REJECT
from verger.triage.plans import Change, Plan
from verger.triage.writing.context import WriteContext
from verger.triage.writing.state import Triage
from verger.triage.writing.writer import write

APPEND = "append"

_LAST_REJECTION = """
    SELECT detail FROM changes CROSS JOIN entries ON id = entry
    WHERE path = ? AND vault = ? AND operation = ? AND state = 'done' AND undone_by IS NULL
        AND detail IS NOT NULL
    ORDER BY entry DESC LIMIT 1
"""


async def append_log(triage: Triage, request: AppendLog, call: Call) -> ToolReply:
    return await write(triage, request, call, _plan_append)


async def propose(triage: Triage, request: Propose, call: Call) -> ToolReply:
    return await write(triage, request, call, _plan_proposal)


def _plan_append(context: WriteContext, request: AppendLog) -> Plan[ToolReply]:
    guard = _guard(context)
    path, entry = _resolve_note_and_links(context, request.note, " ".join(request.entry.split()))
    before = _read_appendable(context, guard, path, request.note)
    section = context.schema.append_section
    appended = append_entry(before, section, entry, context.call.actor, clock.today())
    if appended is None:
        return Plan(ToolReply(f"The {section} of {path} already has that entry today.", path))
    if request.dry_run:
        return Plan(ToolReply(f"Would append to {path}: {appended.bullet}", path))
    reply = ToolReply(f"Appended to {path}: {appended.bullet}", path, wrote=True)
    change = Change(path, before.encode(), appended.text.encode())
    return Plan(reply, APPEND, [change], detail=appended.bullet)


def _read_appendable(context: WriteContext, guard: Guard, path: str, asked: str) -> str:
    """Read a note that agents may append to. The disk is checked: the index may lag behind it."""
    paths = (path, real_path(context.vault.root, path))
    if any(map(guard.hides, paths)):
        raise VergerError(Code.NOT_FOUND, f"No note is called '{asked}'. Search, or propose it.")
    if any(map(guard.fences, paths)):
        raise VergerError(Code.FORBIDDEN, f"Agents may not write to {path}. Choose another note.")
    if is_conflict_copy(path):
        raise VergerError(Code.CONFLICT, f"{path} is a conflict copy. Append to the original.")
    text = context.text(path)
    if guard.is_immutable(type := frontmatter.read(text).type):
        raise VergerError(
            Code.IMMUTABLE,
            f"{path} is a {type}, which is immutable. Propose a new note that links to it.",
            path=path,
        )
    return text


def _plan_proposal(context: WriteContext, request: Propose) -> Plan[ToolReply]:
    guard, schema, actor = _guard(context), context.schema, context.call.actor
    note = draft(
        schema, request.name, request.type, request.content, actor, clock.today(), strict=True
    )
    path = f"{schema.inbox_dir}/{note.file_name}"
    if guard.fences(path) or guard.fences(real_path(context.vault.root, path)):
        raise VergerError(Code.FORBIDDEN, f"Agents may not write to {path}.")
    names = context.ask(FindNameClashes(context.vault.id, path, list(note.aliases), as_agent=True))
    _refuse_duplicate_or_full_inbox(context, path, names)
    _, text = _resolve_note_and_links(context, None, note.text)
    require_size(text)
    advice = _advice(context, path, names)
    if request.dry_run:
        return Plan(ToolReply(f"Would propose {path}.{advice}", path))
    reply = ToolReply(f"Proposed {path}. A person will review it.{advice}", path, wrote=True)
    return Plan(reply, "propose", [Change(path, None, text.encode())])


def _refuse_duplicate_or_full_inbox(context: WriteContext, path: str, names: NameClashes) -> None:
    clashes = [(clash.path, clash.name) for clash in names.clashes]
    if clashes or is_taken(context, path):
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


def _advice(context: WriteContext, path: str, names: NameClashes) -> str:
    rejections = context.ledger.query(_LAST_REJECTION, (path, context.vault.uid, REJECT))
    lines = [f"\nA person rejected this name before: {row['detail']}" for row in rejections]
    if names.similar:
        lines.append("\nIf one of these is the same thing, use append_log on it from now on:")
        lines += [f"\n- {note.path} ({note.reason})" for note in names.similar]
    return "".join(lines)


def _resolve_note_and_links(context: WriteContext, note: str | None, text: str) -> tuple[str, str]:
    """Find the note's path, and rewrite the text's links by alias or title to use file names."""
    targets = list({link.target: None for link in find_links(text) if link.wiki})
    if note is None and not targets:
        return "", text
    found = context.ask(Locate(context.vault.id, note, targets))
    if found.targets:
        text = rewrite_links(
            text, lambda link: found.targets.get(link.target) if link.wiki else None, True
        )
    return found.path or "", text


def _guard(context: WriteContext) -> Guard:
    if context.vault.rules.guard is None:
        raise VergerError(
            Code.FORBIDDEN, f"Agents are refused until a person mends this vault's {VAULT_JSON}."
        )
    return context.vault.rules.guard
