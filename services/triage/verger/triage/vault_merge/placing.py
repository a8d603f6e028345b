"""Finding a path in the target for a file that is copied."""

import posixpath
from itertools import count

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.notes.names import kebab, key
from verger.shared.paths import GLOSSARY, caseless, folders_above, is_markdown
from verger.triage.git.ignoring import kept_out, would_keep_out
from verger.triage.vault_merge.snapshot import File, VaultSnapshot


class Placer:
    def __init__(self, target: VaultSnapshot, source: VaultSnapshot) -> None:
        self._target, self._source = target, source
        self._claims = target.claims()
        self._files = {caseless(path) for path in target.files}
        self._folders = {above for path in self._files for above in folders_above(path)}
        readable = [path for path, file in source.files.items() if not file.skipped]
        self._private = kept_out(source.root, readable)
        self._homes = {self.home(source.files[path]) for path in self._private}
        self._private_homes = would_keep_out(target.root, self._homes)

    def home(self, file: File) -> str:
        """Its own path, in the folder that the target has for its type or for the inbox."""
        ours, theirs = self._target.schema, self._source.schema
        if theirs.in_inbox(file.path):
            return ours.inbox_dir + file.path.removeprefix(theirs.inbox_dir)
        type = (file.note and file.note.type) or ""
        old = theirs.types[type].folder if type in theirs.types else None
        if old and type in ours.types and file.path.startswith(f"{old}/"):
            moved = ours.folder_for(type) + file.path.removeprefix(old)
            # In another folder, a forbidden note might be in the open.
            if self._target.hides(moved) or not self._source.hides(file.path):
                return moved
        return file.path

    def obstacle(self, file: File, home: str) -> str | None:
        """Why the file cannot simply go to its home."""
        if not self._is_free(home):
            return f"The target has another '{home}'."
        if rivals := self._rivals(file):
            return f"The target's '{rivals[0]}' has that name."
        type = file.note and file.note.type
        if type and type not in self._target.schema.types:
            return f"The target has no type '{type}'."
        return None

    def aside(self, file: File, home: str) -> str:
        """A path in the inbox or, for an attachment or a forbidden note, beside its home.

        Where the name is taken it gets another, or the target's own links might come to mean it.
        """
        folder, name = posixpath.split(home)
        is_blocked = not self._files.isdisjoint(folders_above(caseless(home)))
        if is_blocked or (is_markdown(home) and not self._source.hides(file.path)):
            folder = self._target.schema.inbox_dir
        stem, suffix = posixpath.splitext(name)
        stem = stem.encode()[: limits.NAME_BYTES - 40].decode(errors="ignore")
        stem += f"-from-{kebab(self._source.id)[:30] or 'vault'}"
        for number in count(1 if self._claimants(name) else 0):
            if number:
                name = f"{stem}{f'-{number}' if number > 1 else ''}{suffix}"
            path = posixpath.join(folder, name)
            there = self._target.files.get(path)
            if not self._is_taken(path) or (there and there.hash == file.hash):
                break
        return path

    def would_publish(self, file: File, path: str) -> bool:
        """Whether the target would commit, at that path, what the source keeps out of git."""
        if file.path not in self._private:
            return False
        if path in self._homes:
            return path not in self._private_homes
        return not would_keep_out(self._target.root, [path])

    def is_file_name(self, name: str) -> bool:
        return key(name) in self._claims.names

    def put(self, file: File, path: str) -> None:
        """Raises CONFLICT if agents would see there what they may not see now."""
        if self._source.hides(file.path) and not self._target.hides(path):
            raise VergerError(
                Code.CONFLICT,
                f"Nothing was merged. Agents may not see '{file.path}' in '{self._source.id}', but "
                f"would see it as '{path}' in '{self._target.id}'. Add its folder to "
                "agentForbidden in the target's vault.json.",
                path=file.path,
            )
        self._target.files[path] = file.at(path)
        self._files.add(caseless(path))
        self._folders.update(folders_above(caseless(path)))

    def _rivals(self, file: File) -> list[str]:
        """A clash that the source already lives with is none of the merge's making."""
        if file.path == GLOSSARY:
            return []
        names = (posixpath.basename(file.path), *(file.note.aliases if file.note else ()))
        return [
            path
            for name in names
            for path in self._claimants(name, is_note=is_markdown(file.path))
            if path not in self._source.files and not self._target.schema.in_inbox(path)
        ]

    def _claimants(self, name: str, *, is_note: bool | None = None) -> list[str]:
        claims = self._claims
        is_note = is_markdown(name) if is_note is None else is_note
        tables = (claims.names, claims.aliases) if is_note else (claims.attachments,)
        return [path for table in tables for path in table.get(key(name), ())]

    def _is_taken(self, path: str) -> bool:
        return caseless(path) in self._files or caseless(path) in self._folders

    def _is_free(self, path: str) -> bool:
        return not self._is_taken(path) and self._files.isdisjoint(folders_above(caseless(path)))
