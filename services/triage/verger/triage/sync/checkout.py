"""What a merge changes in the vault's folder. Nothing here writes."""

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass

from verger.shared import limits
from verger.shared.paths import VAULT_JSON, is_markdown, printable
from verger.triage.git.objects import GitFile, GitFiles, ObjectID
from verger.triage.git.repository import Repository
from verger.triage.git.status import held_paths
from verger.triage.git.trees import Trees
from verger.triage.plans import Change
from verger.triage.streamed import Content
from verger.triage.sync.move_finder import text_lines
from verger.triage.sync.sides import can_check_out
from verger.triage.sync.tree_merge import TreeMerge
from verger.triage.writing.view import VaultView

_LARGEST_TEXT = 8 * limits.MB


@dataclass(frozen=True)
class Checkout:
    """A merge, with its paths sorted into those for the folder and those for git alone."""

    merge: TreeMerge
    commit: ObjectID
    """The commit that holds the merge."""
    replaced: GitFiles
    """The committed files that are in the folder now, at the paths that change."""
    paths: list[str]
    """The paths that change in the folder."""
    held: list[str]
    """The paths that git gets, and the folder does not."""

    @property
    def moves_branch(self) -> bool:
        return self.commit != self.merge.ours

    @property
    def pulled(self) -> list[str]:
        """The paths that change, less the conflict copies."""
        return sorted(set(self.paths).difference(self.merge.copies))


def printable_paths(paths: Iterable[str]) -> list[str]:
    """Paths from git as a reply lists them: sorted, once each, and valid UTF-8."""
    return sorted(set(map(printable, paths)))


def plan_checkout(
    repository: Repository, merge: TreeMerge, commit: ObjectID, lfs: set[str]
) -> Checkout:
    """Sort a merge's changes into those for the folder and those for git alone.

    Git holds only pointers to the `lfs` files, which must not replace the files themselves.
    """
    was_held = held_paths(repository.git) if merge.changes else {}
    replaced = {
        path: file
        for path in merge.changes
        if (file := merge.before.get(path))
        and can_check_out(path, file)
        and path not in was_held
        and path not in lfs
    }
    root = repository.git.root
    # A file that git ignores is neither replaced nor committed.
    ignored = {path for path in merge.changes.keys() - replaced if os.path.lexists(root / path)}
    if ignored:
        # Git is asked last, so that a file which was saved just now does not pass for ignored.
        ignored.difference_update(repository.pending())
    ignored |= lfs
    paths, held = [], []
    for path, file in merge.changes.items():
        is_wanted = path not in ignored and can_check_out(path, file)
        if is_wanted or path in replaced:
            paths.append(path)
        if file and not is_wanted:
            held.append(path)
    return Checkout(merge, commit, replaced, paths, held)


def file_changes(view: VaultView, trees: Trees, checkout: Checkout) -> list[Change]:
    """A checkout as changes for the writer."""
    merge, paths = checkout.merge, set(checkout.paths)
    moves = trees.moves(merge.ours, checkout.commit) if paths else {}
    sources = {new: old for old, new in moves.items() if old in paths}

    files = (side.get(path) for path in paths for side in (checkout.replaced, merge.changes))
    sizes = trees.sizes({file for file in files if file and file.is_plain})

    def content(path: str, file: GitFile) -> Content:
        """A note's bytes. Any other file stays in git, which spares memory and the ledger."""
        is_note = is_markdown(path) and sizes[file] <= limits.NOTE_BYTES
        return trees.read(file) if is_note else trees.streamed(file, sizes[file])

    def change(path: str, old: GitFile | None, new: GitFile | None) -> Change:
        before = content(path, old) if old else None
        # Git may convert line endings. Any other difference is an edit, which the writer detects.
        if old and 0 < sizes[old] <= _LARGEST_TEXT and (found := view.read(path)):
            is_converted = found != before and found.replace(b"\r\n", b"\n") == before
            before = found if is_converted else before
        if not (new and new.is_plain):
            return Change(path, before, None)
        after = content(path, new)
        # Two blank notes are alike, and yet one is not the other renamed.
        is_moved = path in sources and (not isinstance(after, bytes) or text_lines(after))
        mode = 0o755 if new.mode & stat.S_IXUSR else None
        return Change(path, before, after, sources[path] if is_moved else None, mode)

    # New privacy settings must be in force before the notes that they hide arrive.
    ordered = sorted(paths, key=lambda path: (path != VAULT_JSON, path))
    return [change(path, checkout.replaced.get(path), merge.changes[path]) for path in ordered]
