"""Which version of each file a merge keeps, and where. Nothing here writes.

No version is lost: one that does not stand becomes a conflict copy. What either side hid from
agents stays hidden.
"""

from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

from verger.shared.access import Permission
from verger.shared.errors import VergerError
from verger.shared.messages.sync import Side
from verger.shared.notes import frontmatter
from verger.shared.paths import VAULT_JSON, is_markdown
from verger.shared.rules import Guard
from verger.triage.git.objects import GitFile, GitFiles
from verger.triage.git.trees import Trees, changed
from verger.triage.sync.merged_files import MergedFiles
from verger.triage.sync.move_finder import Evidence, Move, MoveFinder, text_lines
from verger.triage.sync.note_merge import three_way_merge
from verger.triage.sync.sides import (
    MergeSide,
    can_check_out,
    committed_obsidian_settings,
    is_private,
    schema_of,
)
from verger.triage.sync.vault_json import settings_agree, with_both_sides_privacy
from verger.triage.writing.view import VaultView

T = TypeVar("T")

_PRIVATE = "---\nprivate: true\n---\n"


class _MovedFile(NamedTuple):
    """The three versions of a file that a side moved, and the path that it ends at."""

    path: str
    base: GitFile
    local: GitFile
    incoming: GitFile


class Merger:
    """Merges the `incoming` files into the vault's, `before`. `prefer` wins each conflict."""

    def __init__(
        self,
        view: VaultView,
        trees: Trees,
        prefer: Side,
        base: GitFiles,
        before: GitFiles,
        incoming: GitFiles,
    ) -> None:
        self._view, self._trees, self._prefer = view, trees, prefer
        self._local = MergeSide(trees, base, before, view.vault.rules.guard)
        schema = schema_of(trees, incoming.get(VAULT_JSON))
        guard = schema and Guard.of(schema, committed_obsidian_settings(trees, incoming))
        self._remote = MergeSide(trees, base, incoming, guard or self._local.guard)
        self._merged = MergedFiles(view, before, self._is_hidden)
        self._is_owner = view.call.principal.may(Permission.MANAGE)
        settings = (base.get(VAULT_JSON), before.get(VAULT_JSON))
        self.skips_settings = not self._is_owner and incoming.get(VAULT_JSON) not in settings

    def run(self, base: GitFiles) -> MergedFiles:
        """Merge file by file against `base`, which may stand in for a common ancestor's files."""
        merged, base, theirs = self._merged, dict(base), dict(self._remote.files)
        # Without vault.json the vault would go out of service.
        if not (self._is_owner and can_check_out(VAULT_JSON, theirs.get(VAULT_JSON))):
            base.pop(VAULT_JSON, None)
            theirs.pop(VAULT_JSON, None)
        moved = self._take_out_moved(base, merged.files, theirs)
        for path, incoming in changed(base, theirs).items():
            merged.put(
                path, self._merge_file(path, base.get(path), merged.files.get(path), incoming)
            )
        for each in moved:
            file = self._merge_file(*each)
            if file and merged.files.setdefault(each.path, file) != file:
                merged.keep_copy(each.path, file)
        self._keep_hidden()
        merged.fit_to_disk()
        return merged

    def _take_out_moved(self, base: GitFiles, ours: GitFiles, theirs: GitFiles) -> list[_MovedFile]:
        """Remove the moved files from the three maps, so that the rest can be merged by path."""
        local, remote = self._local, self._remote
        contested = [
            path
            for path in (local.changes.keys() | remote.changes.keys()) & local.base.keys()
            if (path in local.changes and path in remote.changes)
            or local.hides(path) != remote.hides(path)
        ]
        finder = MoveFinder(self._trees, local.base, self._view.vault.rules.obsidian.is_template)
        here = finder.find(local.changes, contested, self._view.ledger.last_moved_to)
        there = finder.find(remote.changes, contested)
        here, there = self._trusted(here, there, theirs), self._trusted(there, here, ours)
        old_paths = here.keys() | there.keys()
        our_paths = _present_paths(ours, here, old_paths)
        their_paths = _present_paths(theirs, there, old_paths)
        moved = []
        for old in sorted(old_paths):
            was, our_path, their_path = base.pop(old), our_paths.get(old), their_paths.get(old)
            if not (our_path and their_path):
                # The side that deleted it may have hidden it first, so it comes back as a copy.
                files, kept = (ours, our_path) if our_path else (theirs, their_path or old)
                self._merged.keep_copy(kept, files.pop(kept))
            elif path := self._final_path(old, our_path, their_path):
                moved.append(_MovedFile(path, was, ours.pop(our_path), theirs.pop(their_path)))
            else:
                self._merged.keep_copy(old, (ours if our_path == old else theirs).pop(old))
        return moved

    def _trusted(
        self, moves: dict[str, Move], other_moves: dict[str, Move], other_files: GitFiles
    ) -> dict[str, Move]:
        """A doubtful move counts only where ignoring it could double a note, or expose one."""
        return {
            old: move
            for old, move in moves.items()
            if move.evidence is Evidence.CERTAIN
            or old in other_moves
            or (can_check_out(old, other_files.get(old)) and self._is_hidden(old, other_files[old]))
            or (
                move.evidence is Evidence.MOST_LINES
                and (old not in other_files or self._hides(move.path))
            )
        }

    def _final_path(self, old: str, local: str, incoming: str) -> str | None:
        """Where a moved file ends. None if one side's hidden edit must not follow it there."""
        new = [path for path in self._preferred_first(local, incoming) if path != old]
        if hidden := next(filter(self._hides, new), None):
            return hidden
        if len(new) == 2 or not self._hides(old):
            return new[0]
        stayer, mover = (self._local, self._remote) if local == old else (self._remote, self._local)
        if not mover.hides(old):
            return old  # The side that moved it did not know that the other had hidden it.
        return None if old in stayer.changes else new[0]

    def _merge_file(
        self, path: str, base: GitFile | None, local: GitFile | None, incoming: GitFile | None
    ) -> GitFile | None:
        """What stands at a path. A version that loses a conflict is kept as a copy."""
        if local in (base, incoming) or incoming == base:
            return incoming if local == base else local
        winner, loser = self._preferred_first(local, incoming)
        if winner and base and not loser and can_check_out(path, winner) and self._may_be_moved:
            winner, loser = None, winner
        if not (loser and can_check_out(path, loser)):
            return winner
        if winner and not winner.is_plain:
            return loser
        if winner and winner.blob == loser.blob:
            return local
        if winner and is_markdown(path):
            return self._merge_note(path, base, winner, loser)
        if winner and path == VAULT_JSON:
            if settings_agree(self._trees, winner, loser):
                return incoming
            if not schema_of(self._trees, winner):
                winner, loser = loser, winner
        self._merged.keep_copy(path, loser)
        return winner

    @cached_property
    def _may_be_moved(self) -> bool:
        """Whether a file that the losing side deleted may live on there under another path.

        Bringing it back would then double it. The vault itself can move a file out of git's sight.
        """
        remote = self._remote
        return self._prefer == "remote" or any(changed(remote.base, remote.files).values())

    def _merge_note(
        self, path: str, base: GitFile | None, winner: GitFile, loser: GitFile
    ) -> GitFile:
        """Merge a note's two versions by their lines. If they clash, keep the loser as a copy."""
        trees, section = self._trees, self._view.schema.append_section
        was = trees.read(base) if base and base.is_plain else b""
        merge_texts = partial(three_way_merge, trees.git, section, was)
        text, is_clean = merge_texts(trees.read(winner), trees.read(loser))
        if not is_clean and self._shows_hidden_lines(was, text, trees.read(loser)):
            winner, loser = loser, winner
            text, is_clean = merge_texts(trees.read(winner), trees.read(loser))
        merged = trees.draft(text, winner.mode)
        is_private_note = partial(is_private, trees, path)
        if not is_private_note(merged) and (is_private_note(winner) or is_private_note(loser)):
            with suppress(VergerError, UnicodeError):
                merged = trees.draft(_marked_private(text), winner.mode)
            if not is_private_note(merged):
                merged, loser = (winner, loser) if is_private_note(winner) else (loser, winner)
                is_clean = False
        if not is_clean:
            self._merged.keep_copy(path, loser)
        return merged

    def _shows_hidden_lines(self, base: bytes, merged: bytes, loser: bytes) -> bool:
        """Whether the merged note keeps lines that the losing side moved to a hidden note."""
        _, losing_side = self._preferred_first(self._local, self._remote)
        dropped = text_lines(base) & text_lines(merged) - text_lines(loser)
        return bool(dropped and dropped & losing_side.newly_hidden_lines)

    def _keep_hidden(self) -> None:
        """Keep hidden what either side hid: by vault.json or, for an editor, as copies."""
        merged, sides = self._merged, (self._local, self._remote)
        if self._is_owner and (settings := merged.files.get(VAULT_JSON)):
            obsidian = self._view.vault.rules.obsidian
            merged.put(VAULT_JSON, with_both_sides_privacy(self._trees, settings, sides, obsidian))
            return
        for path in set(self._remote.written) - self._local.files.keys():
            if path in merged.files and self._remote.hides(path) and not self._local.hides(path):
                merged.keep_copy(path, merged.files.pop(path))

    def _preferred_first(self, local: T, incoming: T) -> tuple[T, T]:
        return (local, incoming) if self._prefer == "local" else (incoming, local)

    def _hides(self, path: str) -> bool:
        return self._local.hides(path) or self._remote.hides(path)

    def _is_hidden(self, path: str, file: GitFile) -> bool:
        return self._hides(path) or is_private(self._trees, path, file)


def _present_paths(files: GitFiles, moves: dict[str, Move], old_paths: set[str]) -> dict[str, str]:
    """Where a side has each of these files of the base, if it still has it."""
    taken = {move.path for move in moves.values()}
    stayed = {old: old for old in old_paths - taken if can_check_out(old, files.get(old))}
    return stayed | {old: move.path for old, move in moves.items()}


def _marked_private(content: bytes) -> bytes:
    text = frontmatter.edit(content.decode(), drop=["private"])
    return frontmatter.copy_fields(text, _PRIVATE, frontmatter.read(_PRIVATE).fields).encode()
