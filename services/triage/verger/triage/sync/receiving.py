"""The vault as a remote to push to.

Git's own receive-pack would move the branch without the ledger, so this reads the push itself,
and answers once the files are in the folder.
"""

import asyncio
import os

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.events import VaultSynced
from verger.shared.messages.sync import GitBytes, ReceivePack
from verger.triage.git.objects import NO_OBJECT, ObjectID
from verger.triage.git.program import GitError
from verger.triage.git.protocol import PushRequest, RefUpdate, parse_push, push_report, store_pack
from verger.triage.git.trees import Trees
from verger.triage.plans import Operation
from verger.triage.sync.checkout import Checkout, printable_paths
from verger.triage.sync.incoming import apply_incoming
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault
from verger.triage.writing.writer import Writer

_NAMED_PATHS = 20
_SETTINGS_SKIPPED = "Your change to vault.json was not applied: only an owner may change it.\n"


async def receive_pack(triage: Triage, request: ReceivePack, call: Call) -> GitBytes:
    vault = triage.resolve(request.vault, call)
    async with triage.uploads.take(request.body) as body:
        push = await asyncio.to_thread(parse_push, body.path)
        if not push.updates:
            return GitBytes(b"")  # Git's probe before a large request.
        refusals, remarks = {}, ""
        for update in push.updates:
            try:
                await asyncio.to_thread(_store_and_check, vault, update, push)
                remarks += _remarks(await _merge(triage, vault, request.vault, call, update.new))
            except VergerError as error:
                refusals[update] = error.message
    return GitBytes(push_report(push, refusals, remarks))


def _store_and_check(vault: WritableVault, update: RefUpdate, push: PushRequest) -> None:
    """Store the pack's objects, and check that they may be merged into the vault's branch."""
    with vault.repository() as repository:
        branch = os.fsdecode(repository.branch).removeprefix("refs/heads/")
        # Git sends no push to a branch that is ahead. This name, never listed, is never ahead.
        if update.ref not in (repository.branch, os.fsencode(f"refs/for/{branch}")):
            raise GitError(f"A vault takes pushes only to its branch '{branch}'.")
        if update.new == NO_OBJECT:
            raise GitError("A vault's branch cannot be deleted.")
        store_pack(repository, push, update.new)
        trees = Trees(repository)
        if update.old != NO_OBJECT and not trees.descends_from(update.new, update.old):
            raise GitError("A vault takes no forced push. Pull, then push again.")
        if repository.head and not trees.common_ancestor(repository.head, update.new):
            raise GitError("That history has nothing in common with this vault's. Clone it afresh.")


async def _merge(
    triage: Triage, vault: WritableVault, id: str, call: Call, commit: ObjectID
) -> Checkout:
    """Merge a pushed commit, unless `id` has come to mean another vault while it waited."""
    async with vault.writing(call):
        if triage.resolve(id, call) is not vault:
            raise VergerError(Code.CONFLICT, "The vault has just been merged into another.")
        checkout = await Writer(vault, call).run(
            lambda writer: apply_incoming(writer, commit, "remote", Operation.PUSH)
        )
    if checkout.moves_branch:
        counts = len(checkout.pulled), 0, len(checkout.merge.copies)
        await triage.outbox.announce(
            VaultSynced("received", *counts, vault=vault.id, actor=call.actor)
        )
    return checkout


def _remarks(checkout: Checkout) -> str:
    """What git prints to whoever pushed."""
    lists = {
        "Conflict. The other version is kept as": checkout.merge.copies,
        "Kept in git, but not checked out on the server:": checkout.held,
    }
    return (_SETTINGS_SKIPPED if checkout.merge.skips_settings else "") + "".join(
        f"{what} {path!r}\n"
        for what, paths in lists.items()
        for path in printable_paths(paths)[:_NAMED_PATHS]
    )
