"""Keeping the links of a source's notes pointed at what they meant there."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass

from verger.shared.notes.links import Link, rewrite_links
from verger.shared.notes.name_index import NameIndex
from verger.shared.paths import is_markdown
from verger.triage.notes.relinking import relative
from verger.triage.vault_merge.snapshot import File


@dataclass(frozen=True)
class Relinker:
    before: NameIndex
    after: NameIndex
    went: Mapping[str, str]
    """Where each of the source's files is in the target."""

    def relinked(self, file: File, old: str, new: str) -> File:
        """The note from `old` as it must read at `new`. A link that still holds is left alone."""
        if not (file.note and file.text):
            return file
        astray = {
            target: meant
            for target in file.note.links
            if (meant := self._if_astray(target, old, new))
        }

        def retarget(link: Link) -> str | None:
            meant = astray.get(link.target)
            if meant is None:
                return None
            if not link.wiki:
                return relative(meant, new)
            return self.after.link_to(meant) if is_markdown(meant) else meant

        return file.saying(rewrite_links(file.text, retarget, keep_words=True)) if astray else file

    def _if_astray(self, target: str, old: str, new: str) -> str | None:
        """The file that the link is to mean, unless it does."""
        was = self.before.resolve(target, old) or ""
        if not (meant := self.went.get(was)):
            return None
        # Verger would follow an alias or a stale folder, but other editors go by the path.
        is_renamed = posixpath.basename(was) != posixpath.basename(meant)
        is_moved = was != meant or (target[0] == "." and old != new)
        holds = not (is_renamed or (is_moved and "/" in target))
        return None if holds and self.after.resolve(target, new) == meant else meant
