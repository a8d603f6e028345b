"""The registry of vaults: triage writes it, and the indexer reads it."""

from pathlib import Path

from verger.shared.errors import Code, VergerError
from verger.shared.ids import unknown_vault
from verger.shared.messages.base import Call, Message
from verger.shared.rules import Guard
from verger.shared.state_files import load_json

VERSION = 2
"""Version 2 only adds fields, which release 0.1 would drop if it wrote the file."""


class Mount(Message):
    uid: str
    """Permanent, unlike the id: tokens, the ledger and caches go by it."""
    id: str
    path: str
    managed: bool = False
    display_name: str | None = None
    former_ids: tuple[str, ...] = ()
    """The ids that it had before it was renamed."""
    guard: Guard | None = None
    """The last good agent rules, which stay in force while vault.json is malformed."""
    channels: tuple[str, ...] = ()
    """The names of the open sync channels. Their addresses are triage's secret."""
    commit_every: int = 0
    sync_every: int = 0
    sync_every_given: bool = False
    """Whether the owner chose `sync_every`, so that setting a remote does not change it."""
    sync_failure: str | None = None
    """Why the timer's last sync failed, until one succeeds."""

    @property
    def is_synced_on_a_timer(self) -> bool:
        return bool(self.channels and self.sync_every)


class Deleted(Message):
    mount: Mount
    """Its `path` is where the folder is now."""
    time: str
    redirects: list[str]
    """The ids that redirected to it."""
    merged: bool = False
    """Whether a merge deleted it, and so left a redirect at its id."""


class PendingCreation(Message, tag="creation"):
    """Without this record, a half-made vault would be adopted as the owner's, with no commit."""

    uid: str
    managed: bool
    starts_repository: bool


class PendingMove(Message, tag="move"):
    source: str


PendingFolder = PendingCreation | PendingMove


class Registry(Message):
    version: int
    mounts: dict[str, Mount]
    """By id."""
    redirects: dict[str, str]
    trash: list[Deleted] = []  # noqa: RUF012 - msgspec copies it
    """Oldest first."""
    pending: dict[str, PendingFolder] = {}  # noqa: RUF012 - msgspec copies it
    """The folders that are being created or moved, by their new paths."""

    @classmethod
    def load(cls, file: Path) -> "Registry":
        registry = load_json(file, cls, VERSION) or cls(VERSION, {}, {})
        registry.version = VERSION
        return registry

    def knows(self, id: str) -> bool:
        """Whether the id is a mounted vault's or a redirect's."""
        return id in self.mounts or id in self.redirects

    def with_deleted(self) -> list[Mount]:
        """Every vault that is mounted or in the trash."""
        return [*self.mounts.values(), *(deleted.mount for deleted in self.trash)]

    def leading_to(self, id: str) -> list[str]:
        """The ids that redirect straight to this one."""
        return sorted(source for source, target in self.redirects.items() if target == id)

    def display_name(self, mount: Mount, name_in_vault_json: str) -> str:
        """The name that people see. A vault.json that only repeats an old id gives none."""
        old_ids = (*mount.former_ids, *self.leading_to(mount.id))
        # Release 0.1 stored the new id as the display name at a rename.
        if mount.display_name and not (old_ids and mount.display_name in (mount.id, *old_ids)):
            return mount.display_name
        return mount.id if name_in_vault_json in old_ids else name_in_vault_json

    def canonical(self, id: str) -> str:
        """Follow redirects to the id at their end."""
        seen = {id}
        while id in self.redirects:
            id = self.redirects[id]
            if id in seen:
                raise VergerError(Code.INVALID, f'Alias cycle detected at vault id "{id}".')
            seen.add(id)
        return id

    def resolve(self, id: str, call: Call) -> Mount:
        """The vault that a note or agent request means, if the caller may reach it."""
        mount = self.mounts.get(self.canonical(id))
        caller = call.principal
        if not caller.reaches(mount.uid if mount else None):
            own = ", ".join(
                f"{m.id!r}, whose id now leads elsewhere" if m.id in self.redirects else repr(m.id)
                for m in self.mounts.values()
                if caller.reaches(m.uid)
            )
            raise VergerError(
                Code.FORBIDDEN,
                f"The token {caller.name!r} is for another vault ({own or 'no longer mounted'}), "
                f"not for {id!r}. Check the address, or ask the owner for a token.",
            )
        if mount is None:
            raise unknown_vault(id)
        return mount
