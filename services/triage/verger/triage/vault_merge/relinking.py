"""Rewriting copied notes' links, so that each still leads to the same file in the target."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from verger.shared.notes import relink
from verger.shared.notes.links import Link, rewrite_links
from verger.shared.notes.markdown import decode_note
from verger.shared.notes.name_index import NameIndex
from verger.shared.paths import is_markdown
from verger.triage.vault_merge.snapshot import SnapshotFile


@dataclass(frozen=True)
class Relinker:
    before: NameIndex
    after: NameIndex
    went: Mapping[str, str]
    """Where each of the source's files is in the target."""

    @cached_property
    def _cards(self) -> relink.Relinker:
        return relink.Relinker(self.went, ())

    def relinked(self, file: SnapshotFile, old: str, new: str) -> SnapshotFile:
        """A note or canvas, moved from `old` to `new`, with its broken links rewritten."""
        if new.lower().endswith(".canvas") and (canvas := decode_note(file.read())):
            return replace(file, content=self._cards.rewrite_canvas(canvas, old).encode())
        if not file.note:
            return file
        broken = {
            target: intended
            for target in file.note.links
            if (intended := self._intended_target(target, old, new))
        }

        def retarget(link: Link) -> str | None:
            intended = broken.get(link.target)
            if intended is None:
                return None
            if not link.wiki:
                return relink.relative(intended, new)
            return self.after.link_to(intended) if is_markdown(intended) else intended

        return (
            file.with_text(rewrite_links(file.text or "", retarget, keep_words=True))
            if broken
            else file
        )

    def _intended_target(self, target: str, old: str, new: str) -> str | None:
        """The file that the link should lead to, or None if it already does."""
        was = self.before.resolve(target, old) or ""
        if not (intended := self.went.get(was)):
            return None
        # Verger would follow an alias or a stale folder, but other editors go by the path.
        is_renamed = posixpath.basename(was) != posixpath.basename(intended)
        is_moved = was != intended or (target[0] == "." and old != new)
        holds = not (is_renamed or (is_moved and "/" in target))
        return None if holds and self.after.resolve(target, new) == intended else intended
