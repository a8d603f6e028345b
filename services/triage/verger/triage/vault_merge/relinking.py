"""Rewriting copied notes' links, so that each still leads to the same file in the target."""

import posixpath
from collections.abc import Mapping
from dataclasses import replace

from verger.shared.notes.links import Link, rewrite_links
from verger.shared.notes.markdown import decode_note
from verger.shared.notes.name_index import NameIndex
from verger.shared.notes.relink import Relinker, relative
from verger.shared.paths import is_markdown
from verger.triage.vault_merge.snapshot import SnapshotFile


class MergeRelinker(Relinker):
    """Also follows links by alias and title, since the target may give those to other notes."""

    def __init__(self, source: NameIndex, target: NameIndex, went: Mapping[str, str]) -> None:
        """`went` tells where each of the source's files is in the target."""
        super().__init__(went, ())
        self._source, self._target = source, target

    def relinked(self, file: SnapshotFile, old: str) -> SnapshotFile:
        """The note or canvas that was at `old`, with its broken links rewritten."""
        if old.lower().endswith(".canvas") and (canvas := decode_note(file.read())):
            return replace(file, content=self.rewrite_canvas(canvas, old).encode())
        if not (file.note and any(self._intended(target, old) for target in file.note.links)):
            return file
        text = file.text or ""
        return file.with_text(
            rewrite_links(text, lambda link: self.new_target(link, old), keep_words=True)
        )

    def new_target(self, link: Link, source: str) -> str | None:
        intended = self._intended(link.target, source)
        if intended is None:
            return None
        if not link.wiki:
            return relative(intended, self._moves[source])
        return self._target.link_to(intended) if is_markdown(intended) else intended

    def _intended(self, target: str, old: str) -> str | None:
        """The file that a link in the note at `old` should lead to, or None if it still does."""
        was, new = self._source.resolve(target, old) or "", self._moves[old]
        if not (intended := self._moves.get(was)):
            return None
        # Verger would follow an alias or a stale folder, but other editors go by the path.
        is_renamed = posixpath.basename(was) != posixpath.basename(intended)
        is_moved = was != intended or (target.startswith(".") and old != new)
        holds = not (is_renamed or (is_moved and "/" in target))
        return None if holds and self._target.resolve(target, new) == intended else intended
