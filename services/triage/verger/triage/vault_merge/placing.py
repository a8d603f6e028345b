"""Finding a path in the target for a file that is copied."""

import posixpath
import shlex
from itertools import count

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.notes.file_names import cut_to_bytes
from verger.shared.notes.names import kebab, key
from verger.shared.paths import GLOSSARY, caseless, folders_above, is_markdown
from verger.shared.visibility import Reason
from verger.triage.git.ignoring import kept_out, would_keep_out
from verger.triage.vault_merge.snapshot import SnapshotFile, VaultSnapshot


class Placer:
    """Tracks which paths and names in the target are taken."""

    def __init__(self, target: VaultSnapshot, source: VaultSnapshot) -> None:
        self._target, self._source = target, source
        self._suffix = f"-from-{kebab(source.id)[:30] or 'vault'}"
        self._name_index = target.name_index()
        self._files = {caseless(path) for path in target.files}
        self._folders = {above for path in self._files for above in folders_above(path)}
        readable = [path for path, file in source.files.items() if not file.skipped]
        self._ignored = kept_out(source.root, readable)
        self._ignored_defaults = {self.default_path(source.files[path]) for path in self._ignored}
        self._ignored_in_target = would_keep_out(target.root, self._ignored_defaults)

    def default_path(self, file: SnapshotFile) -> str:
        """The file's own path, moved to the target's folder for its type or to its inbox."""
        ours, theirs = self._target.schema, self._source.schema
        if theirs.in_inbox(file.path):
            return ours.inbox_dir + file.path.removeprefix(theirs.inbox_dir)
        if ours.in_inbox(file.path):
            # A filed note must not turn into a proposal because of its folder's name.
            return ours.inbox_dir + self._suffix + file.path.removeprefix(ours.inbox_dir)
        type = (file.note and file.note.type) or ""
        old = theirs.types[type].folder if type in theirs.types else None
        if old and type in ours.types and file.path.startswith(f"{old}/"):
            moved = ours.folder_for(type) + file.path.removeprefix(old)
            # In another folder, a hidden note might become visible.
            if self._target.is_hidden(file, moved) or not self._source.is_hidden(file):
                return moved
        return file.path

    def obstacle(self, file: SnapshotFile, default_path: str) -> str | None:
        """Why the file cannot go to its default path, or None if it can."""
        if not self._is_free(default_path):
            return f"The target has another '{default_path}'."
        if clashes := self._name_clashes(file):
            return f"The target's '{clashes[0]}' has that name."
        return None

    def alternative_path(self, file: SnapshotFile, default_path: str) -> str:
        """Choose a free path: in the inbox or, for an attachment or a hidden note, in its folder.

        A name that the target uses is changed, or the target's links could resolve to this file.
        """
        folder, name = posixpath.split(default_path)
        is_blocked = not self._files.isdisjoint(folders_above(caseless(default_path)))
        if is_blocked or (is_markdown(default_path) and not self._source.is_hidden(file)):
            folder = self._target.schema.inbox_dir
        stem, suffix = posixpath.splitext(name)
        stem = cut_to_bytes(stem, limits.NAME_BYTES - 40) + self._suffix
        for number in count(1 if self._files_named(name) else 0):
            if number:
                name = f"{stem}{f'-{number}' if number > 1 else ''}{suffix}"
            path = posixpath.join(folder, name)
            there = self._target.files.get(path)
            if not self._is_taken(path) or (there and there.hash == file.hash):
                break
        return path

    def would_commit_ignored(self, file: SnapshotFile, path: str) -> bool:
        """Whether the target would commit, at that path, what the source keeps out of git."""
        if file.path not in self._ignored:
            return False
        if path in self._ignored_defaults:
            return path not in self._ignored_in_target
        return not would_keep_out(self._target.root, [path])

    def is_file_name(self, name: str) -> bool:
        return key(name) in self._name_index.names

    def put(self, file: SnapshotFile, path: str) -> None:
        """Add the file to the target. Raises CONFLICT if it is hidden now and would not be."""
        was, now = self._source.why_hidden(file), self._target.why_hidden(file, path)
        # What the owner forbade must not come to rest on a default that `agentAllowed` can lift.
        if was and (now is None or (was is Reason.FORBIDDEN and now.is_allowable)):
            place = shlex.quote(posixpath.dirname(path) or path)
            raise VergerError(
                Code.CONFLICT,
                f"Nothing was written. Agents may not see '{file.path}' in '{self._source.id}', "
                f"and '{self._target.id}' does not forbid '{path}'. Hide its folder there "
                f"first, with `verger vault privacy {self._target.id} --hide {place}`.",
                path=file.path,
            )
        self._target.files[path] = file.with_path(path)
        self._files.add(caseless(path))
        self._folders.update(folders_above(caseless(path)))

    def _name_clashes(self, file: SnapshotFile) -> list[str]:
        """The target's files that share a name with this one, unless the source has them too."""
        if file.path == GLOSSARY:
            return []
        names = (posixpath.basename(file.path), *(file.note.aliases if file.note else ()))
        return [
            path
            for name in names
            for path in self._files_named(name, is_note=is_markdown(file.path))
            if path not in self._source.files and not self._target.schema.in_inbox(path)
        ]

    def _files_named(self, name: str, *, is_note: bool | None = None) -> list[str]:
        name_index = self._name_index
        is_note = is_markdown(name) if is_note is None else is_note
        tables = (name_index.names, name_index.aliases) if is_note else (name_index.attachments,)
        return [path for table in tables for path in table.get(key(name), ())]

    def _is_taken(self, path: str) -> bool:
        return caseless(path) in self._files or caseless(path) in self._folders

    def _is_free(self, path: str) -> bool:
        return not self._is_taken(path) and self._files.isdisjoint(folders_above(caseless(path)))
