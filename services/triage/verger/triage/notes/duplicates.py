"""One note per entity: the checks before a person files a note at a path."""

import os
from collections.abc import Sequence

from verger.shared.errors import Code, VergerError
from verger.shared.messages.peer import FindNameClashes
from verger.shared.paths import path_on_disk
from verger.triage.writing.context import WriteContext


def is_taken(context: WriteContext, path: str) -> bool:
    file = path_on_disk(context.vault.root, path)
    if blocker := next((up for up in file.parents if up.exists() and not up.is_dir()), None):
        raise VergerError(Code.CONFLICT, f"'{blocker.name}' is a file where a folder is needed.")
    return os.path.lexists(context.vault.root / path)


def refuse_duplicate(
    context: WriteContext,
    path: str,
    aliases: Sequence[str],
    *,
    force: bool,
    source: str | None = None,
) -> None:
    """`source` is where the note is now. `force` passes a name or alias, but never a path."""
    if path != source and is_taken(context, path):
        raise VergerError(
            Code.DUPLICATE,
            f"'{path}' already exists. Add to that note, or choose another name.",
            path=path,
        )
    if force:
        return
    sweep = context.ask(
        FindNameClashes(context.vault.id, path, list(aliases), [source] if source else [])
    )
    if sweep.clashes:
        clash = sweep.clashes[0]
        raise VergerError(
            Code.DUPLICATE,
            f"'{clash.path}' already goes by '{clash.name}'. "
            "Merge the two, or use force if they are different things.",
            path=clash.path,
        )
