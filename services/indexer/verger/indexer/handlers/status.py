"""Lists the vaults, and reports their health."""

from verger.indexer.indexer import Indexer
from verger.indexer.vault import IndexedVault
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.health import CheckIndexer, Health, Sample
from verger.shared.messages.vaults import ListVaults, ResolveVault, VaultIdentity, VaultInfo
from verger.shared.registry import Registry


async def list_vaults(indexer: Indexer, request: ListVaults, call: Call) -> list[VaultInfo]:
    if indexer.problem and not indexer.vaults:
        raise VergerError(Code.UNAVAILABLE, indexer.problem)
    reachable = (vault for uid, vault in indexer.vaults.items() if call.principal.reaches(uid))
    return sorted((info(indexer.registry, vault) for vault in reachable), key=lambda each: each.id)


async def resolve_vault(indexer: Indexer, request: ResolveVault, call: Call) -> VaultIdentity:
    mount = indexer.resolve(request.vault, call)
    return VaultIdentity(mount.id, mount.uid)


async def check(indexer: Indexer, request: CheckIndexer, call: Call) -> Health:
    samples = []
    for vault in indexer.vaults.values():
        gauges = (
            ("verger_notes", "Notes outside the inbox.", vault.catalog.note_count),
            ("verger_inbox_notes", "Proposals that wait in the inbox.", len(vault.catalog.inbox)),
            ("verger_index_lag_seconds", "Age of the oldest change not yet indexed.", vault.lag),
        )
        labels = {"vault": vault.mount.id}
        samples += [Sample(name, help, "gauge", labels, value) for name, help, value in gauges]
    problems = (indexer.problem, *(vault.problem for vault in indexer.vaults.values()))
    return Health(list(filter(None, problems)), samples)


def info(registry: Registry, vault: IndexedVault) -> VaultInfo:
    mount, catalog = vault.mount, vault.catalog
    unsynced = [f"The timed sync fails. {mount.sync_failure}"] if mount.sync_failure else []
    return VaultInfo(
        id=mount.id,
        name=mount.id,
        display_name=registry.display_name(mount, catalog.rules.schema.name),
        path=mount.path,
        note_count=catalog.note_count,
        inbox_count=len(catalog.inbox) + len(catalog.edit_marks),
        record_count=catalog.note_count,
        alias_of=registry.redirects.get(mount.id),
        redirects=sorted(id for id, to in registry.redirects.items() if to == mount.id),
        managed=mount.managed,
        channels=list(mount.channels),
        commit_every=mount.commit_every,
        sync_every=mount.sync_every,
        ready=vault.problem is None,
        warnings=[*vault.warnings, *unsynced],
        indexing=vault.progress,
        embedded=vault.embedded,
    )


HANDLERS = (list_vaults, resolve_vault, check)
