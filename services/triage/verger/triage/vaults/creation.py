"""Creating or adopting a vault. Every refusal comes before the first write."""

import asyncio
import os
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from uuid import uuid4

from verger.shared.errors import Code, VergerError
from verger.shared.ids import vault_id
from verger.shared.messages.base import Call
from verger.shared.messages.manage import CreateManagedVault, Managed
from verger.shared.messages.peer import AwaitIndexed
from verger.shared.messages.vaults import CreateVault, GitOutcome, Mounted
from verger.shared.paths import CONVENTIONS, VAULT_JSON, path_on_disk
from verger.shared.registry import Mount
from verger.shared.schema import Schema, resolve_schema
from verger.triage.git.repository import nested_warning, start_repository
from verger.triage.plans import SETUP, Change, Plan
from verger.triage.storage import disk
from verger.triage.vaults import places, unfinished
from verger.triage.vaults.conventions import conventions
from verger.triage.vaults.unfinished import Begun
from verger.triage.writing.context import WriteContext
from verger.triage.writing.maintenance import tend
from verger.triage.writing.recovery import recover
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault
from verger.triage.writing.writer import record_and_apply, storage_errors

_SCRATCH = ".verger-new-repository"


async def create_vault(triage: Triage, request: CreateVault, call: Call) -> Mounted:
    async with triage.managing:
        vault, reply = await establish(triage, request, call)
    return await _opened(triage, vault, reply, call)


async def create_managed_vault(triage: Triage, request: CreateManagedVault, call: Call) -> Managed:
    plain = CreateVault(request.id, schema=request.schema)
    async with triage.managing:
        vault, reply = await establish(triage, plain, call, tidy_name(request.display_name))
    await _opened(triage, vault, reply, call)
    return Managed(True, vault.id)


def tidy_name(display_name: str | None) -> str | None:
    return " ".join((display_name or "").split()) or None


async def _opened(triage: Triage, vault: WritableVault, reply: Mounted, call: Call) -> Mounted:
    # The first commit is made while the indexer reads.
    await asyncio.gather(tend(triage, vault), _count_notes(vault, reply, call))
    reply.git.committed = vault.counts["commits"] > 0
    reply.git.warning = reply.git.warning or vault.uncommitted
    return reply


async def establish(
    triage: Triage, request: CreateVault, call: Call, display_name: str | None = None
) -> tuple[WritableVault, Mounted]:
    """Set a folder up and mount it, leaving its first commit owed. Hold `triage.managing`."""
    id = vault_id(request.name)
    places.refuse_used_id(triage.registry, id)
    schema = resolve_schema(request.schema, id)
    mount, begun = await asyncio.to_thread(_place, triage, id, request.path)
    unlisted = WritableVault(mount, triage.bus)
    context = WriteContext(unlisted, triage.ledger, call, asyncio.get_running_loop())
    try:
        reply = await unlisted.run(lambda: _set_up(triage, context, schema, request.git, begun))
    finally:
        await unlisted.close()
    mount.guard, mount.display_name = unlisted.rules.guard, display_name
    async with triage.editing_registry(call) as registry:
        registry.mounts[id] = mount
    with suppress(OSError):
        await asyncio.to_thread(unfinished.forget, triage, mount.path)
    vault = triage.vaults[mount.uid]
    vault.counts += unlisted.counts
    return vault, reply


def _place(triage: Triage, id: str, path: str | None) -> tuple[Mount, Begun | None]:
    settings = triage.settings
    folder = places.chosen_folder(settings, path) if path else places.managed_folder(settings, id)
    if os.path.islink(folder):
        folder = places.chosen_folder(settings, str(folder))
    places.refuse_unfit_folder(settings, triage.registry, folder)
    if os.path.exists(folder) and (begun := unfinished.find(triage, str(folder))):
        return Mount(begun.uid, id, str(folder), managed=begun.managed and not path), begun
    # A folder that was there already is the owner's, wherever it lies.
    return Mount(uuid4().hex, id, str(folder), managed=not (path or os.path.exists(folder))), None


def _set_up(
    triage: Triage, context: WriteContext, schema: Schema, git: bool, begun: Begun | None
) -> Mounted:
    vault = context.vault
    with storage_errors():
        if begun:
            vault.lock_folder()
            shutil.rmtree(vault.root / _SCRATCH, ignore_errors=True)
            recover(context)
        if not os.path.lexists(vault.root / VAULT_JSON):
            begun = _furnish(triage, context, schema, git, begun)
        vault.check()
    created, outcome = begun is not None, GitOutcome(bool(begun and begun.starts_repository), False)
    outcome.warning = None if (vault.root / ".git").exists() else nested_warning(vault.root)
    return Mounted(vault.id, str(vault.root), 0, 0, created, outcome, vault.rules.warning)


def _furnish(
    triage: Triage, context: WriteContext, schema: Schema, git: bool, earlier: Begun | None
) -> Begun:
    mount, root = context.vault.mount, context.vault.root
    folders = _folders(root, schema)
    has_repository = (root / ".git").exists()
    is_ours = earlier.starts_repository if earlier and has_repository else not has_repository
    starts = git and is_ours and not nested_warning(root)
    begun = Begun(mount.uid, mount.managed, starts)
    message = f"vault: create {context.vault.id}" if starts or (git and has_repository) else None
    files = {CONVENTIONS: conventions(schema).encode(), VAULT_JSON: schema.to_json()}
    new = [Change(name, None, files[name]) for name in files if not os.path.lexists(root / name)]
    made: list[Path] = []
    with ExitStack() as on_failure:
        unfinished.remember(triage, mount.path, begun)
        if not earlier:
            on_failure.callback(unfinished.forget, triage, mount.path)
        on_failure.callback(disk.remove_folders, made)
        disk.make_folder(root, made)
        context.vault.lock_folder()
        for folder in folders:
            disk.make_folder(folder, made)
        if starts and not has_repository:
            _start_whole_repository(root)
            on_failure.callback(shutil.rmtree, root / ".git")
        record_and_apply(context, Plan(None, SETUP, new, message=message, commit_all=starts))
        on_failure.pop_all()
    disk.fsync_all([folder.parent for folder in made])
    return begun


def _start_whole_repository(root: Path) -> None:
    """Made aside and moved in, so that no crash leaves half a repository."""
    scratch = root / _SCRATCH
    scratch.mkdir()
    try:
        start_repository(scratch)
        (scratch / ".git").rename(root / ".git")
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _folders(root: Path, schema: Schema) -> list[Path]:
    names = {schema.inbox_dir, *(kind.folder for kind in schema.types.values() if kind.folder)}
    if taken := {name.partition("/")[0] for name in names} & {VAULT_JSON, CONVENTIONS}:
        raise VergerError(Code.INVALID, f"A folder cannot be called {taken.pop()}.")
    folders = [path_on_disk(root, name) for name in sorted(names)]
    for folder in folders:
        places.refuse_file(folder)
    return folders


async def _count_notes(vault: WritableVault, reply: Mounted, call: Call) -> None:
    try:
        info = await vault.ask(AwaitIndexed(vault.id), call)
    except VergerError as error:
        reply.warning = f"The vault is mounted, but not yet searchable. {error.message}"
    else:
        reply.note_count, reply.inbox_count = info.note_count, info.inbox_count
        reply.warning = " ".join(info.warnings) or reply.warning
