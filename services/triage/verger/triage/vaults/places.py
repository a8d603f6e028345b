"""Which folders and ids a vault may have. The functions that take a path read the disk."""

import os
from pathlib import Path

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.vaults import GetPlaces, Places
from verger.shared.registry import Registry
from verger.shared.settings import Settings
from verger.triage.writing.state import Triage


async def get_places(triage: Triage, request: GetPlaces, call: Call) -> Places:
    return Places(str(triage.settings.vaults), [str(root) for root in triage.settings.roots])


def folder_name(id: str) -> str:
    """The folder name for an id. A leading dot gets a `+`, to avoid `.git` and `.trash`."""
    return f"+{id}" if id.startswith(".") else id


def managed_folder(settings: Settings, id: str) -> Path:
    return settings.vaults / folder_name(id)


def chosen_folder(settings: Settings, path: str) -> Path:
    """Resolve a path that a person typed. Raises INVALID unless it lies under `VERGER_ROOTS`."""
    if not path.isprintable():
        raise VergerError(Code.INVALID, "The path holds a control character. Remove it.")
    folder = Path(os.path.realpath(settings.vaults / os.path.expanduser(path.strip())))
    if not any(map(folder.is_relative_to, settings.roots)):
        raise VergerError(
            Code.INVALID,
            f"{folder} is outside the folders where vaults may be: "
            f"{', '.join(map(str, settings.roots))}. Choose one there, or add to VERGER_ROOTS. "
            "Under compose, /vaults is the host's folder that VERGER_VAULTS names in .env.",
        )
    return folder


def refuse_used_id(registry: Registry, id: str) -> None:
    if id in registry.mounts:
        raise VergerError(Code.CONFLICT, f"A vault called '{id}' exists. Choose another name.")
    if id in registry.redirects:
        raise VergerError(
            Code.CONFLICT,
            f"'{id}' exists as a redirect to '{registry.redirects[id]}'. Choose another name, "
            f"or run `verger vault unalias {id}`.",
        )


def check_folder(settings: Settings, registry: Registry, folder: Path) -> None:
    """Refuse a folder that overlaps another vault, Verger's state or git's. It need not exist."""
    for mount in registry.mounts.values():
        if str(folder) == mount.path:
            raise VergerError(Code.CONFLICT, f"{folder} is already mounted as '{mount.id}'.")
        if _overlap(folder, mount.path):
            raise VergerError(
                Code.CONFLICT,
                f"{folder} is inside or around the vault '{mount.id}'. Vaults cannot be nested.",
            )
    if _overlap(folder, settings.home):
        raise VergerError(
            Code.INVALID, f"{folder} is inside or around Verger's own state. Choose another folder."
        )
    if ".git" in folder.parts:
        raise VergerError(Code.INVALID, f"{folder} belongs to git. Choose another folder.")
    refuse_file(folder)


def refuse_file(folder: Path) -> None:
    """Raise INVALID if a file stands where this folder, or one above it, would be."""
    for path in (folder, *folder.parents):
        if os.path.lexists(path) and not os.path.isdir(path):
            raise VergerError(Code.INVALID, f"{path} is a file, not a folder. Move it away.")


def _overlap(one: Path, other: Path | str) -> bool:
    """Whether one folder is or holds the other. As text, since it runs once for every vault."""
    first, second = os.path.join(one, ""), os.path.join(other, "")
    return first.startswith(second) or second.startswith(first)
