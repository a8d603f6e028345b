"""Merging a remote's files with the vault's. It adds objects to git, and changes nothing else."""

import os
import posixpath
from collections.abc import Callable, Iterator

from dulwich.objects import ObjectID

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.sync import Side
from verger.shared.paths import VAULT_JSON, clean_path, folders_above, is_markdown
from verger.shared.schema import Guard
from verger.triage.git.repository import Repository, is_plain_file
from verger.triage.git.trees import File, Files, Trees, changed
from verger.triage.sync.texts import merge_note
from verger.triage.sync.vault_json import VaultJson, stand_in_base
from verger.triage.writing.context import WriteContext

MESSAGE = "vault: merge incoming changes"


def is_content(path: str, file: File | None) -> bool:
    """Whether this may be checked out: a plain file, at a path that the fence lets through."""
    try:
        return file is not None and file.is_plain and clean_path(path) == path
    except VergerError:
        return False


class Merge:
    """The commit that joins `theirs` to `ours`, with what it changes and where the losers went."""

    def __init__(
        self,
        context: WriteContext,
        repository: Repository,
        ours: ObjectID,
        theirs: ObjectID,
        prefer: Side,
    ) -> None:
        self._context, self._repository, self._prefer = context, repository, prefer
        self._trees = trees = Trees(repository)
        self._vault_json = VaultJson(trees)
        self.ours, self.commit = ours, ours
        self.before: Files = {}
        self.changes: dict[str, File | None] = {}
        self.copies: list[str] = []
        base = trees.common_ancestor(ours, theirs)
        if base == theirs:
            return
        self.before, incoming = trees.files(ours), trees.files(theirs)
        self._refuse_bulk(incoming)
        self._guards = list(self._guards_of(incoming))
        self._files = dict(self.before)
        common = dict(self.before) if base == ours else trees.files(base)
        self._merge(common, dict(incoming), base, theirs)
        self._keep_spellings()
        self._make_room()
        self.changes = changed(self.before, self._files)
        tree = trees.write(ours, self.changes)
        if base == ours and self._files == incoming:
            self.commit = theirs
        else:
            self.commit = repository.add_commit(tree, [ours, theirs], MESSAGE)

    def _merge(
        self, base: Files, theirs: Files, ancestor: ObjectID | None, commit: ObjectID
    ) -> None:
        files = self._files
        if ancestor and ancestor != self.ours:
            sides = [
                (files, self._trees.moves(ancestor, self.ours)),
                (theirs, self._trees.moves(ancestor, commit)),
            ]
            _follow_moves(base, sides if self._prefer == "local" else sides[::-1], self._is_fenced)
        kept = [self._vault_json.fences_to_keep(base, side) for side in (files, theirs)]
        if not ancestor:
            base = stand_in_base(files, theirs)
        if not is_content(VAULT_JSON, theirs.get(VAULT_JSON)):
            # Without it the vault would go out of service.
            base.pop(VAULT_JSON, None)
            theirs.pop(VAULT_JSON, None)
        for path, incoming in changed(base, theirs).items():
            was, local = base.get(path), files.get(path)
            if local == was:
                self._put(path, incoming)
            elif local != incoming:
                self._put(path, self._resolve(path, was, local, incoming))
        if VAULT_JSON in files:
            files[VAULT_JSON] = self._vault_json.with_forbidden(
                files[VAULT_JSON], [*kept[0], *kept[1]]
            )

    def _resolve(
        self, path: str, base: File | None, local: File | None, incoming: File | None
    ) -> File | None:
        """What stands at a path that both sides changed."""
        winner, loser = (local, incoming) if self._prefer == "local" else (incoming, local)
        if not (loser and is_content(path, loser)):
            return winner
        if winner and not winner.is_plain:
            return loser
        if winner and winner.blob == loser.blob:
            return local
        if winner and path == VAULT_JSON:
            if self._vault_json.agree(winner, loser):
                return incoming
            if not self._vault_json.schema(winner):
                winner, loser = loser, winner
        if winner and is_markdown(path):
            read, section = self._trees.read, self._context.schema.append_section
            was = read(base) if base and base.is_plain else b""
            text, clean = merge_note(self._repository.git, section, was, read(winner), read(loser))
            winner = self._trees.add(text, winner.mode)
            if clean:
                return winner
        self._keep_copy(path, loser)
        return winner

    def _keep_spellings(self) -> None:
        """Where the disk ignores case, a file renamed only in case stays under its old name."""
        gone = {
            inode: path
            for path in self.before.keys() - self._files.keys()
            if (inode := self._inode(path))
        }
        for path in self._files.keys() - self.before.keys() if gone else ():
            if old := gone.get(self._inode(path)):
                self._files[old] = self._files.pop(path)

    def _make_room(self) -> None:
        """A file cannot land on a folder or a link, nor below a file or a link."""
        parents = {path.rpartition("/")[0] for path in self._files}
        folders = parents.union(*map(folders_above, parents))
        for path, file in changed(self.before, self._files).items():
            if file is None or path in self.copies:
                continue
            is_clash = path in folders or self._is_below_a_committed_file(path)
            if is_content(path, file) and (is_clash or self._is_obstructed(path)):
                self._keep_copy(path, file)
            elif not is_clash:
                continue
            self._put(path, self.before.get(path))

    def _is_below_a_committed_file(self, path: str) -> bool:
        return any(
            folder in self.before and folder in self._files for folder in folders_above(path)
        )

    def _is_obstructed(self, path: str) -> bool:
        root = self._context.vault.root
        if os.path.lexists(root / path) and not is_plain_file(root / path):
            return True
        above = (root / folder for folder in folders_above(path))
        return any(folder.is_symlink() or folder.is_file() for folder in above)

    def _keep_copy(self, path: str, file: File) -> None:
        """The name follows from the content, so a merge that is run again makes no second copy."""
        folder, name = posixpath.split(path)
        stem, ending = posixpath.splitext(name)
        mark = f" (conflicted copy {file.blob[:8].decode()})"
        name = _cut(stem, limits.NAME_BYTES) + mark + _cut(ending, 16)
        copy = posixpath.join(folder, name)
        has_room = not (self._is_below_a_committed_file(copy) or self._is_obstructed(copy))
        # The inbox lists only notes, and is no place for what agents are kept from.
        if not has_room or (is_markdown(path) and not self._is_fenced(path)):
            copy = posixpath.join(self._context.schema.inbox_dir, name)
        self._files.setdefault(copy, file)
        self.copies.append(copy)

    def _is_fenced(self, path: str) -> bool:
        """By either side's settings."""
        return any(guard is None or guard.fences(path) for guard in self._guards)

    def _guards_of(self, incoming: Files) -> Iterator[Guard | None]:
        yield self._context.vault.rules.guard
        if schema := self._vault_json.schema(incoming.get(VAULT_JSON)):
            yield Guard.of(schema)

    def _refuse_bulk(self, incoming: Files) -> None:
        """The ledger takes both sides of every change in one transaction, from memory."""
        paths = changed(self.before, incoming)
        files = [f for path in paths if (f := incoming.get(path)) and is_content(path, f)]
        if self._trees.sizes(files) > limits.INCOMING_BYTES:
            raise VergerError(
                Code.TOO_LARGE,
                f"One pull or push may bring at most {limits.INCOMING_BYTES // limits.MB} MB of "
                "files. Bring them in several, or copy them into the vault's folder.",
            )

    def _inode(self, path: str) -> int:
        file = self._context.vault.root / path
        is_there = is_content(path, self.before.get(path) or self._files[path]) and file.is_file()
        return file.lstat().st_ino if is_there else 0

    def _put(self, path: str, file: File | None) -> None:
        if file:
            self._files[path] = file
        else:
            self._files.pop(path, None)


def _follow_moves(
    base: Files, sides: list[tuple[Files, dict[str, str]]], is_fenced: Callable[[str], bool]
) -> None:
    """Give a file that one side renamed that name everywhere, so that the other's edits follow.

    If both renamed it, the first side's name stands. But what a side keeps behind a fence never
    follows a rename into the open.
    """
    for (mover, moves), (other, other_moves) in (sides, sides[::-1]):
        for old, new in moves.items():
            source = other_moves.get(old, old)
            is_note = is_content(old, base.get(old)) and is_content(new, mover.get(new))
            if not (is_note and is_content(source, other.get(source))):
                continue
            if is_fenced(source) and not is_fenced(new):
                continue
            if source == new or new not in other:
                base[new], other[new] = base.pop(old), other.pop(source)


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")
