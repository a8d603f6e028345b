"""Finding each merged file a place in the vault's folder, and each conflict a copy."""

import os
import posixpath
from collections.abc import Callable

from verger.shared import limits
from verger.shared.notes.file_names import cut_to_bytes
from verger.shared.paths import folders_above, is_markdown
from verger.triage.git.objects import GitFile, GitFiles
from verger.triage.git.status import is_plain_file
from verger.triage.git.trees import changed
from verger.triage.sync.sides import can_check_out
from verger.triage.writing.view import VaultView


class MergedFiles:
    """The files of a merge as it goes on. They start as the vault's own."""

    def __init__(
        self, view: VaultView, before: GitFiles, is_hidden: Callable[[str, GitFile], bool]
    ) -> None:
        self._view, self._before, self._is_hidden = view, before, is_hidden
        self.files = dict(before)
        self.copies: list[str] = []
        """Where the losing version of each conflict is kept."""

    def put(self, path: str, file: GitFile | None) -> None:
        if file:
            self.files[path] = file
        else:
            self.files.pop(path, None)

    def keep_copy(self, path: str, file: GitFile) -> None:
        """Keep a version as a conflict copy. Its name follows from its content, so only once."""
        folder, name = posixpath.split(path)
        stem, ending = posixpath.splitext(name)
        mark = f" (conflicted copy {file.blob[:8].decode()})"
        name = cut_to_bytes(stem, limits.NAME_BYTES) + mark + cut_to_bytes(ending, 16)
        copy = posixpath.join(folder, name)
        has_room = not (self._is_below_a_committed_file(copy) or self._is_obstructed(copy))
        # The inbox lists only notes, and is no place for what agents are kept from.
        if not has_room or (is_markdown(path) and not self._is_hidden(path, file)):
            copy = posixpath.join(self._view.schema.inbox_dir, name)
        self.files.setdefault(copy, file)
        self.copies.append(copy)

    def fit_to_disk(self) -> None:
        """Move or drop the new files that the vault's folder cannot hold where they are."""
        self._keep_spellings()
        self._make_room()

    def _keep_spellings(self) -> None:
        """Where the disk ignores case, a file renamed only in case stays under its old name."""
        gone = {
            inode: path
            for path in self._before.keys() - self.files.keys()
            if (inode := self._inode(path))
        }
        for path in self.files.keys() - self._before.keys() if gone else ():
            if old := gone.get(self._inode(path)):
                self.files[old] = self.files.pop(path)

    def _make_room(self) -> None:
        """Make a copy of each file that would land on a folder or a link, or below a file."""
        parents = {path.rpartition("/")[0] for path in self.files}
        folders = parents.union(*map(folders_above, parents))
        for path, file in changed(self._before, self.files).items():
            if file is None or path in self.copies:
                continue
            is_clash = path in folders or self._is_below_a_committed_file(path)
            if can_check_out(path, file) and (is_clash or self._is_obstructed(path)):
                self.keep_copy(path, file)
            elif not is_clash:
                continue
            self.put(path, self._before.get(path))

    def _is_below_a_committed_file(self, path: str) -> bool:
        return any(
            folder in self._before and folder in self.files for folder in folders_above(path)
        )

    def _is_obstructed(self, path: str) -> bool:
        root = self._view.vault.root
        if os.path.lexists(root / path) and not is_plain_file(root / path):
            return True
        above = (root / folder for folder in folders_above(path))
        return any(folder.is_symlink() or folder.is_file() for folder in above)

    def _inode(self, path: str) -> int:
        file = self._view.vault.root / path
        is_there = (
            can_check_out(path, self._before.get(path) or self.files[path]) and file.is_file()
        )
        return file.lstat().st_ino if is_there else 0
