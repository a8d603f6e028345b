"""Merging a remote's files with the vault's. Nothing here writes."""

import os
import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.sync import Side
from verger.shared.paths import VAULT_JSON, clean_path, folders_above, is_markdown
from verger.shared.schema import Guard
from verger.triage.git.objects import GitFile, GitFiles, ObjectID
from verger.triage.git.status import is_plain_file
from verger.triage.git.trees import Trees, changed
from verger.triage.sync.texts import three_way_merge
from verger.triage.sync.vault_json import VaultJson, stand_in_base
from verger.triage.writing.view import VaultView


@dataclass(frozen=True)
class TreeMerge:
    """The outcome of merging another commit into `ours`."""

    ours: ObjectID
    before: GitFiles = field(default_factory=dict)
    """The files of `ours`."""
    changes: dict[str, GitFile | None] = field(default_factory=dict)
    copies: list[str] = field(default_factory=list)
    """Where the losing version of each conflict is kept."""
    new_blobs: list[bytes] = field(default_factory=list)
    """The merged contents, which git does not have yet."""
    is_up_to_date: bool = False
    is_fast_forward: bool = False


def can_check_out(path: str, file: GitFile | None) -> bool:
    """Whether this is a plain file, at a path that a vault may hold."""
    try:
        return file is not None and file.is_plain and clean_path(path) == path
    except VergerError:
        return False


def merge_trees(
    view: VaultView, trees: Trees, ours: ObjectID, theirs: ObjectID, prefer: Side
) -> TreeMerge:
    """Work out the files that joining `theirs` to `ours` gives."""
    base = trees.common_ancestor(ours, theirs)
    if base == theirs:
        return TreeMerge(ours, is_up_to_date=True)
    before, incoming = trees.files(ours), trees.files(theirs)
    _refuse_too_large(trees, changed(before, incoming))
    merger = _Merger(view, trees, prefer, before, incoming)
    files = merger.run(base, ours, theirs)
    is_fast_forward = base == ours and files == incoming
    changes = changed(before, files)
    return TreeMerge(ours, before, changes, merger.copies, trees.drafts(), False, is_fast_forward)


def _refuse_too_large(trees: Trees, changes: dict[str, GitFile | None]) -> None:
    """Bound a merge, since the ledger takes both sides of every change from memory."""
    files = [file for path, file in changes.items() if file and can_check_out(path, file)]
    if trees.total_size(files) > limits.INCOMING_BYTES:
        raise VergerError(
            Code.TOO_LARGE,
            f"One pull or push may bring at most {limits.INCOMING_BYTES // limits.MB} MB of "
            "files. Bring them in several, or copy them into the vault's folder.",
        )


class _Merger:
    def __init__(
        self,
        view: VaultView,
        trees: Trees,
        prefer: Side,
        before: GitFiles,
        incoming: GitFiles,
    ) -> None:
        self._view, self._trees, self._prefer = view, trees, prefer
        self._before, self._incoming, self._files = before, incoming, dict(before)
        self._vault_json = VaultJson(trees)
        self._guards = list(self._guards_of(incoming))
        self.copies: list[str] = []

    def run(self, base: ObjectID | None, ours: ObjectID, theirs: ObjectID) -> GitFiles:
        common = dict(self._before) if base == ours else self._trees.files(base)
        self._merge(common, dict(self._incoming), base, ours, theirs)
        self._keep_spellings()
        self._make_room()
        return self._files

    def _merge(
        self,
        base: GitFiles,
        theirs: GitFiles,
        ancestor: ObjectID | None,
        ours: ObjectID,
        commit: ObjectID,
    ) -> None:
        files = self._files
        if ancestor and ancestor != ours:
            sides = [
                (files, self._trees.moves(ancestor, ours)),
                (theirs, self._trees.moves(ancestor, commit)),
            ]
            _follow_moves(base, sides if self._prefer == "local" else sides[::-1], self._is_hidden)
        kept = [self._vault_json.forbidden_to_keep(base, side) for side in (files, theirs)]
        if not ancestor:
            base = stand_in_base(files, theirs)
        if not can_check_out(VAULT_JSON, theirs.get(VAULT_JSON)):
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
        self, path: str, base: GitFile | None, local: GitFile | None, incoming: GitFile | None
    ) -> GitFile | None:
        """What stands at a path that both sides changed."""
        winner, loser = (local, incoming) if self._prefer == "local" else (incoming, local)
        if not (loser and can_check_out(path, loser)):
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
            read, section = self._trees.read, self._view.schema.append_section
            was = read(base) if base and base.is_plain else b""
            text, clean = three_way_merge(self._trees.git, section, was, read(winner), read(loser))
            winner = self._trees.draft(text, winner.mode)
            if clean:
                return winner
        self._keep_copy(path, loser)
        return winner

    def _keep_spellings(self) -> None:
        """Where the disk ignores case, a file renamed only in case stays under its old name."""
        gone = {
            inode: path
            for path in self._before.keys() - self._files.keys()
            if (inode := self._inode(path))
        }
        for path in self._files.keys() - self._before.keys() if gone else ():
            if old := gone.get(self._inode(path)):
                self._files[old] = self._files.pop(path)

    def _make_room(self) -> None:
        """A file cannot land on a folder or a link, nor below a file or a link."""
        parents = {path.rpartition("/")[0] for path in self._files}
        folders = parents.union(*map(folders_above, parents))
        for path, file in changed(self._before, self._files).items():
            if file is None or path in self.copies:
                continue
            is_clash = path in folders or self._is_below_a_committed_file(path)
            if can_check_out(path, file) and (is_clash or self._is_obstructed(path)):
                self._keep_copy(path, file)
            elif not is_clash:
                continue
            self._put(path, self._before.get(path))

    def _is_below_a_committed_file(self, path: str) -> bool:
        return any(
            folder in self._before and folder in self._files for folder in folders_above(path)
        )

    def _is_obstructed(self, path: str) -> bool:
        root = self._view.vault.root
        if os.path.lexists(root / path) and not is_plain_file(root / path):
            return True
        above = (root / folder for folder in folders_above(path))
        return any(folder.is_symlink() or folder.is_file() for folder in above)

    def _keep_copy(self, path: str, file: GitFile) -> None:
        """The name follows from the content, so a merge that is run again makes no second copy."""
        folder, name = posixpath.split(path)
        stem, ending = posixpath.splitext(name)
        mark = f" (conflicted copy {file.blob[:8].decode()})"
        name = _cut(stem, limits.NAME_BYTES) + mark + _cut(ending, 16)
        copy = posixpath.join(folder, name)
        has_room = not (self._is_below_a_committed_file(copy) or self._is_obstructed(copy))
        # The inbox lists only notes, and is no place for what agents are kept from.
        if not has_room or (is_markdown(path) and not self._is_hidden(path)):
            copy = posixpath.join(self._view.schema.inbox_dir, name)
        self._files.setdefault(copy, file)
        self.copies.append(copy)

    def _is_hidden(self, path: str) -> bool:
        """By either side's settings."""
        return any(guard is None or guard.fences(path) for guard in self._guards)

    def _guards_of(self, incoming: GitFiles) -> Iterator[Guard | None]:
        yield self._view.vault.rules.guard
        if schema := self._vault_json.schema(incoming.get(VAULT_JSON)):
            yield Guard.of(schema)

    def _inode(self, path: str) -> int:
        file = self._view.vault.root / path
        is_there = (
            can_check_out(path, self._before.get(path) or self._files[path]) and file.is_file()
        )
        return file.lstat().st_ino if is_there else 0

    def _put(self, path: str, file: GitFile | None) -> None:
        if file:
            self._files[path] = file
        else:
            self._files.pop(path, None)


def _follow_moves(
    base: GitFiles, sides: list[tuple[GitFiles, dict[str, str]]], is_hidden: Callable[[str], bool]
) -> None:
    """Give a file that one side renamed that name everywhere, so that the other's edits follow.

    If both renamed it, the first side's name stands. But a file that one side hides from agents
    never follows a rename into the open.
    """
    for (mover, moves), (other, other_moves) in (sides, sides[::-1]):
        for old, new in moves.items():
            source = other_moves.get(old, old)
            is_note = can_check_out(old, base.get(old)) and can_check_out(new, mover.get(new))
            if not (is_note and can_check_out(source, other.get(source))):
                continue
            if is_hidden(source) and not is_hidden(new):
                continue
            if source == new or new not in other:
                base[new], other[new] = base.pop(old), other.pop(source)


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")
