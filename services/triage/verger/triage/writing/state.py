"""What triage's handlers share: the registry, the mounted vaults and the ledger."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from weakref import WeakValueDictionary

import msgspec
import structlog

from verger.shared.bus import Bus
from verger.shared.errors import VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.events import VaultMounted, VaultUnmounted
from verger.shared.messages.peer import ReloadRegistry
from verger.shared.registry import Mount, Registry
from verger.shared.settings import Settings
from verger.shared.state_files import save_json
from verger.shared.tasks import Tasks
from verger.triage.ledger.ledger import Ledger
from verger.triage.storage.errors import home_disk_errors
from verger.triage.storage.uploads import Uploads
from verger.triage.writing.outbox import Outbox
from verger.triage.writing.vault import WritableVault

log = structlog.get_logger()


class Triage:
    def __init__(self, settings: Settings, bus: Bus, ledger: Ledger, registry: Registry) -> None:
        self.settings, self.bus, self.ledger = settings, bus, ledger
        self.registry = registry
        """Only `editing_registry` changes it."""
        self.vaults = {mount.uid: self.open_vault(mount) for mount in registry.mounts.values()}
        """By uid."""
        self.outbox = Outbox(ledger, bus)
        self.uploads = Uploads(settings.state("triage") / "uploads")
        self.tasks = Tasks()
        self.managing = asyncio.Lock()
        """Management requests run one at a time. Take it before any `vault.writing`."""
        self.keys_in_use: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self.after_writing: list[Callable[[WritableVault], Awaitable[None]]] = []
        """Called at the end of each `vault.writing`, still under its lock. They must not raise."""
        self._editing = asyncio.Lock()

    def open_vault(self, mount: Mount) -> WritableVault:
        """A vault to write to. Close it afterwards, unless it is one of `vaults`."""
        return WritableVault(mount, self.bus, self.ledger, self._after_writing)

    def resolve(self, id: str, call: Call) -> WritableVault:
        """The vault that a note or agent request means, redirects followed."""
        return self.vaults[self.registry.resolve(id, call).uid]

    @asynccontextmanager
    async def editing_registry(self, call: Call) -> AsyncIterator[Registry]:
        """Change a copy of the registry. It is saved, and the vaults and the indexer follow it."""
        async with self._editing:
            # A deep copy, many times faster than `copy.deepcopy`.
            registry = msgspec.json.decode(msgspec.json.encode(self.registry), type=Registry)
            yield registry
            with home_disk_errors("The registry cannot be saved"):
                await asyncio.to_thread(save_json, self.settings.registry_file, registry)
            before = {uid: vault.id for uid, vault in self.vaults.items()}
            for vault in self._follow(registry):
                await vault.close()
            after = {uid: vault.id for uid, vault in self.vaults.items()}
        try:
            await self.bus.ask(ReloadRegistry(), call)
        except VergerError as error:
            log.info("the indexer will read the registry later", reason=error.message)
        await self.outbox.announce(
            *(
                VaultUnmounted(vault=id, actor=call.actor)
                for _, id in before.items() - after.items()
            ),
            *(VaultMounted(vault=id, actor=call.actor) for _, id in after.items() - before.items()),
        )

    async def _after_writing(self, vault: WritableVault, call: Call) -> None:
        self.outbox.wake()
        for hook in self.after_writing:
            await hook(vault)
        # A registry that cannot be saved must not hide that the write happened.
        with suppress(VergerError):
            await self._save_guard(vault, call)

    async def _save_guard(self, vault: WritableVault, call: Call) -> None:
        """Store the agent rules last read, for the day that vault.json is malformed."""
        if vault.rules.guard != vault.mount.guard and vault.uid in self.vaults:
            async with self.editing_registry(call) as registry:
                for mount in registry.mounts.values():
                    if mount.uid == vault.uid:
                        mount.guard = vault.rules.guard

    def _follow(self, registry: Registry) -> list[WritableVault]:
        """Match the vaults to a registry, and return those that it no longer has."""
        gone, self.vaults, self.registry = dict(self.vaults), {}, registry
        for mount in registry.mounts.values():
            vault = gone.pop(mount.uid) if mount.uid in gone else self.open_vault(mount)
            vault.mount = mount
            self.vaults[mount.uid] = vault
        return list(gone.values())
