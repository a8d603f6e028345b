"""Adding and removing redirects from one vault id to another."""

from msgspec.structs import replace

from verger.shared.errors import Code, VergerError
from verger.shared.ids import unknown_vault
from verger.shared.messages.base import Call
from verger.shared.messages.events import VaultUpdated
from verger.shared.messages.manage import AddRedirect, Moved, RemoveRedirect
from verger.shared.registry import Registry
from verger.triage.writing.state import Triage


async def add_redirect(triage: Triage, request: AddRedirect, call: Call) -> Moved:
    source, target = request.from_, request.to
    async with triage.managing, triage.editing_registry(call) as registry:
        if source == target:
            raise VergerError(Code.INVALID, "A vault cannot redirect to itself. Name another.")
        refuse_unknown(registry, [source, target])
        registry.redirects = with_redirects(registry, [source], target)
    await announce_updated(triage, source, target, actor=call.actor)
    return Moved(True, source, target)


async def remove_redirect(triage: Triage, request: RemoveRedirect, call: Call) -> Moved:
    source = request.from_
    async with triage.managing, triage.editing_registry(call) as registry:
        if source not in registry.redirects:
            raise VergerError(
                Code.NOT_FOUND,
                f"There is no redirect from '{source}'. `verger vault list` shows them all.",
            )
        target = registry.redirects.pop(source)
        if source not in registry.mounts:
            # The ids that redirected to it would now end at no vault.
            registry.redirects |= dict.fromkeys(registry.leading_to(source), target)
    await announce_updated(triage, source, target, actor=call.actor)
    return Moved(True, source, target)


def refuse_unknown(registry: Registry, ids: list[str]) -> None:
    for id in ids:
        if not registry.knows(id):
            raise VergerError(Code.INVALID, unknown_vault(id).message)


def with_redirects(registry: Registry, sources: list[str], target: str) -> dict[str, str]:
    """The registry's redirects, plus one from each source to the target. Refuses a cycle."""
    redirects = registry.redirects | dict.fromkeys(sources, target)
    try:
        replace(registry, redirects=redirects).canonical(target)
    except VergerError as error:
        raise VergerError(
            Code.INVALID,
            f"{error.message} '{target}' already redirects the other way. "
            f"Run `verger vault unalias {target}` first.",
        ) from None
    return redirects


async def announce_updated(triage: Triage, *ids: str, actor: str | None = None) -> None:
    """Publish `vault.updated` for each id."""
    await triage.outbox.announce(*(VaultUpdated(vault=id, actor=actor) for id in ids))
