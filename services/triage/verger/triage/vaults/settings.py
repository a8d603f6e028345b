"""Editing a mounted vault's vault.json: what agents see, and the fitted schema."""

import asyncio
import dataclasses
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import msgspec
from msgspec.structs import asdict, replace

from verger.shared.errors import Code, VergerError
from verger.shared.json_edit import set_keys
from verger.shared.messages.base import Call, R
from verger.shared.messages.hidden import Hidden
from verger.shared.messages.peer import FindHidden
from verger.shared.messages.vault_settings import (
    ChangePrivacy,
    FindFit,
    FitSchema,
    GetPrivacy,
    Paths,
    Privacy,
    PrivacyChanged,
    SchemaFitted,
)
from verger.shared.messages.writes import DRY_RUN, NOTHING_CHANGED
from verger.shared.notes.parse import Parsed, parse_note
from verger.shared.paths import CONVENTIONS, GLOSSARY, VAULT_JSON, clean_path, is_markdown
from verger.shared.rules import Guard, load_rules
from verger.shared.schema import Schema, parse_schema, path_pattern
from verger.shared.visibility import Hiding, Reason, Visibility
from verger.shared.wording import first_few
from verger.triage.notes.change_set import ChangeSet
from verger.triage.notes.relinking import LinkUpdater
from verger.triage.plans import Change, Operation, Plan
from verger.triage.vaults.conventions import conventions
from verger.triage.vaults.own_inbox import sort_inbox
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import write


async def get_privacy(triage: Triage, request: GetPrivacy, call: Call) -> Privacy:
    vault = triage.resolve(request.vault, call)
    return await _privacy(vault, await vault.ask(FindHidden(vault.id), call))


async def change_privacy(triage: Triage, request: ChangePrivacy, call: Call) -> PrivacyChanged:
    reply = await write(triage, request, call, _plan_privacy)
    vault = triage.resolve(request.vault, call)
    try:
        hidden = await vault.ask(FindHidden(vault.id), call)
    except VergerError as error:
        return replace(reply, warnings=[f"It is saved, but cannot be listed. {error.message}"])
    unmatched = (
        path for path in _paths(request.hide) if not any(map(_covering(path), hidden.paths))
    )
    warnings = [f"'{path}' matches no file yet. Check its spelling." for path in unmatched]
    return replace(reply, **asdict(await _privacy(vault, hidden)), warnings=warnings)


async def fit_schema(triage: Triage, request: FitSchema, call: Call) -> SchemaFitted:
    vault = triage.resolve(request.vault, call)
    rules = await asyncio.to_thread(load_rules, vault.root, vault.id, None)
    inbox = await asyncio.to_thread(sort_inbox, vault, vault.history)
    proposals = inbox.proposals if inbox.own_notes else None
    fit = await triage.bus.ask(FindFit(str(vault.root), rules.schema, proposals), call)

    def plan(view: VaultView, _: FitSchema) -> Plan[SchemaFitted]:
        if _read_settings(view)[1] != rules.schema:
            raise VergerError(Code.CONFLICT, f"{VAULT_JSON} has just changed. Try again.")
        reason = DRY_RUN if request.dry_run else NOTHING_CHANGED
        settings = fit.schema.to_settings()
        reply = SchemaFitted(False, reason=reason, schema=settings, changes=fit.changes)
        if request.dry_run:
            return Plan(reply)
        edit = _plan_edit(view, fit.schema, reply, "fit schema")
        files = _follow_schema(view, rules.schema, fit.schema)
        changes = [*edit.changes, *files.changes()]
        return dataclasses.replace(edit, changes=changes, records=files.records)

    return await write(triage, request, call, plan)


def _follow_schema(view: VaultView, old: Schema, new: Schema) -> ChangeSet:
    """Move the proposals if the inbox moves, and renew the conventions unless they were edited."""
    files = ChangeSet(view)
    if new != old and view.read(CONVENTIONS) == conventions(old).encode():
        files.write(CONVENTIONS, conventions(new))
    if new.inbox_dir != old.inbox_dir:
        proposals = sort_inbox(view.vault, view.ledger).proposals
        moves = {path: new.inbox_dir + path.removeprefix(old.inbox_dir) for path in proposals}
        links = LinkUpdater(files, moves)
        links.update_own()
        links.update_others()
        for path, to in moves.items():
            files.move(path, to)
    return files


async def _privacy(vault: WritableVault, hidden: Hidden) -> Privacy:
    rules = await asyncio.to_thread(load_rules, vault.root, vault.id, vault.rules.guard)
    schema, paths = rules.agent_schema, [group.path for group in hidden.groups]
    command = f"`verger vault privacy {vault.id}`"
    summary = f"No note is hidden from agents. To hide some, use {command}."
    if paths:
        summary = f"Hidden from agents: {first_few(paths, 5)}. To change that, use {command}."
    return Privacy(
        summary, paths, hidden.groups, list(schema.agent_forbidden), list(schema.agent_allowed)
    )


def _plan_privacy(view: VaultView, request: ChangePrivacy) -> Plan[PrivacyChanged]:
    hide, allow = _paths(request.hide), _paths(request.allow)
    if not (hide or allow):
        raise VergerError(Code.INVALID, "Give a path in `hide` or in `allow`.")
    if both := next((path for path in hide if _is_among(path, allow)), None):
        raise VergerError(Code.INVALID, f"'{both}' is in both `hide` and `allow`. Choose one.")
    if _is_among(VAULT_JSON, allow) or _is_among(CONVENTIONS, allow) or _is_among(GLOSSARY, allow):
        raise VergerError(
            Code.INVALID,
            f"Agents already read {CONVENTIONS} and {GLOSSARY}, and never read {VAULT_JSON}.",
        )
    _, old = _read_settings(view)
    forbidden = [entry for entry in old.agent_forbidden if not _is_among(entry, allow)]
    allowed = [entry for entry in old.agent_allowed if not _is_among(entry, hide)]
    forbidden += [path for path in hide if not _is_among(path, forbidden)]
    schema = replace(old, agent_forbidden=tuple(forbidden), agent_allowed=tuple(allowed))
    for path in allow:
        # To undo a `hide` is not to open the daily notes in that folder too.
        was_only_forbidden = _is_among(path, old.agent_forbidden) and not _hiding(
            view, schema, path
        )
        if not (was_only_forbidden or _is_among(path, schema.agent_allowed)):
            schema = replace(schema, agent_allowed=(*schema.agent_allowed, path))
    for path in allow:
        if hiding := _hiding(view, schema, path):
            is_listed = hiding.reason is Reason.FORBIDDEN
            cause = f"Allow '{hiding.place}' instead." if is_listed else hiding.reason.sentence
            raise VergerError(Code.CONFLICT, f"'{path}' would stay hidden. {cause}", path=path)
    reply = PrivacyChanged(
        False,
        reason=NOTHING_CHANGED,
        summary="",
        hidden=[],
        hidden_groups=[],
        forbidden=list(schema.agent_forbidden),
        allowed=list(schema.agent_allowed),
        warnings=[],
    )
    return _plan_edit(view, schema, reply, "change privacy")


def _plan_edit(view: VaultView, schema: Schema, reply: R, summary: str) -> Plan[R]:
    """Write only the keys that differ, so that the rest of the file stays as it was typed."""
    before, old = _read_settings(view)
    was, now = msgspec.to_builtins(old), msgspec.to_builtins(schema)
    after = set_keys(before, {key: value for key, value in now.items() if value != was[key]})
    if after == before:
        return Plan(reply)
    parse_schema(after, view.vault.id)
    changes = [Change(VAULT_JSON, before, after)]
    return Plan(reply, Operation.SETTINGS, changes, message=f"vault: {summary}", summary=summary)


def _read_settings(view: VaultView) -> tuple[bytes, Schema]:
    data = view.existing(VAULT_JSON)
    try:
        return data, parse_schema(data, view.vault.id)
    except VergerError as error:
        raise VergerError(Code.CONFLICT, f"Fix {VAULT_JSON} first. {error.message}") from None


def _hiding(view: VaultView, schema: Schema, path: str) -> Hiding | None:
    """Why a file, or an ordinary note in a folder, would be hidden under this schema."""
    visibility = Visibility(Guard.of(schema, view.vault.rules.obsidian), {})
    file, note = next(_files_meant(view, path), (f"{path}/note.md", None))
    return visibility.hiding(file, note)


def _files_meant(view: VaultView, path: str) -> Iterator[tuple[str, Parsed | None]]:
    root = view.vault.root
    for file in () if (root / path).is_dir() else (path, f"{path}.md"):
        if (root / file).is_file():
            note = None
            with suppress(VergerError):
                note = parse_note(file, view.text(file)) if is_markdown(file) else None
            yield file, note


def _paths(given: Paths | None) -> list[str]:
    texts = [given] if isinstance(given, str) else given or []
    return list(dict.fromkeys(clean_path(text.strip().replace("\\", "/")) for text in texts))


def _is_among(path: str, entries: Iterable[str]) -> bool:
    return path_pattern(path).removesuffix(".md") in (
        path_pattern(entry).removesuffix(".md") for entry in entries
    )


def _covering(entry: str) -> Callable[[str], bool]:
    return Guard(forbidden=(path_pattern(entry),)).forbids
