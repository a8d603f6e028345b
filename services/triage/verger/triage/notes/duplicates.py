"""Refusing a new note whose path, name or alias another note already has."""

import os
from collections.abc import Sequence

from verger.shared.errors import Code, VergerError
from verger.shared.messages.peer import FindNameClashes
from verger.shared.notes.file_names import require_portable
from verger.shared.paths import folders_above, path_on_disk
from verger.triage.writing.view import VaultView


def is_taken(view: VaultView, path: str) -> bool:
    """Whether a file exists at the path. Raises CONFLICT if a file blocks one of its folders."""
    file = path_on_disk(view.vault.root, path)
    if blocker := next((up for up in file.parents if up.exists() and not up.is_dir()), None):
        raise VergerError(
            Code.CONFLICT,
            f"'{path}' cannot be written: '{blocker.name}' is a file, not a folder. "
            "Choose another folder.",
        )
    return os.path.lexists(view.vault.root / path)


def require_portable_path(view: VaultView, path: str, source: str = "") -> None:
    """Refuse a path that adds a name which Windows cannot hold. `source` is the present path."""
    for part in (path, *folders_above(path)):
        name = part.rpartition("/")[2]
        if name != source.rpartition("/")[2] and not os.path.lexists(view.vault.root / part):
            require_portable(name)


def refuse_duplicate(
    view: VaultView,
    path: str,
    aliases: Sequence[str],
    *,
    force: bool,
    source: str | None = None,
) -> None:
    """Raise DUPLICATE if another note has this path, its name or one of the aliases.

    `source` is the note's present path, if it is being moved. With `force`, only the path counts.
    """
    if path != source and is_taken(view, path):
        raise VergerError(
            Code.DUPLICATE,
            f"'{path}' already exists. Add to that note, or choose another name.",
            path=path,
        )
    require_portable_path(view, path, source or "")
    if force:
        return
    found = view.ask(
        FindNameClashes(view.vault.id, path, list(aliases), [source] if source else [])
    )
    if found.clashes:
        clash = found.clashes[0]
        raise VergerError(
            Code.DUPLICATE,
            f"'{clash.path}' already has the name or alias '{clash.name}'. "
            "Merge the two, or use force if they are different things.",
            path=clash.path,
        )
