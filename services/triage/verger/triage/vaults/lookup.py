"""Finding a vault by its own id, with no redirect followed."""

from contextlib import suppress

from verger.shared.errors import Code, VergerError
from verger.shared.ids import unknown_vault
from verger.shared.messages.base import Call
from verger.shared.messages.peer import AwaitIndexed
from verger.triage.writing.maintenance import maintain
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault


def mounted(triage: Triage, id: str) -> WritableVault:
    """The vault with exactly this id. Raises NOT_FOUND, also for an id that is only a redirect."""
    registry = triage.registry
    if id in registry.mounts:
        return triage.vaults[registry.mounts[id].uid]
    if id in registry.redirects:
        raise VergerError(
            Code.NOT_FOUND,
            f"'{id}' is only a redirect to '{registry.canonical(id)}'. Name that vault instead.",
        )
    raise unknown_vault(id)


async def await_ready(vault: WritableVault, call: Call) -> None:
    """Wait until a newly mounted vault is open and indexed. A failure shows in the vault list."""
    await maintain(vault)
    with suppress(VergerError):
        await vault.ask(AwaitIndexed(vault.id), call)
