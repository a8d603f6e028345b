"""Finding a vault by its own id, with no redirect followed."""

from contextlib import suppress

from verger.shared.errors import Code, VergerError
from verger.shared.ids import unknown_vault
from verger.shared.messages.base import Call
from verger.shared.messages.peer import AwaitIndexed
from verger.triage.writing.maintenance import tend
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault


def mounted(triage: Triage, id: str) -> WritableVault:
    registry = triage.registry
    if id in registry.mounts:
        return triage.vaults[registry.mounts[id].uid]
    if id in registry.redirects:
        raise VergerError(
            Code.NOT_FOUND,
            f"'{id}' is only a redirect to '{registry.canonical(id)}'. Name that vault instead.",
        )
    raise unknown_vault(id)


async def await_ready(triage: Triage, vault: WritableVault, call: Call) -> None:
    """Let a vault that has just arrived open and be indexed. Its trouble shows in the list."""
    await tend(triage, vault)
    with suppress(VergerError):
        await vault.ask(AwaitIndexed(vault.id), call)
