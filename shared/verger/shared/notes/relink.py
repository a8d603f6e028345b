"""Rewriting links so that they lead to the same files after some notes have moved.

Only a link that spells a file's name or path is changed, as in Obsidian. One that Verger follows
by alias, by title or by another spelling is left, since the moved note keeps its old name as an
alias.
"""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from verger.shared.notes.links import Link, can_point_at, rewrite_links
from verger.shared.notes.name_index import best_match, spelled_as
from verger.shared.notes.names import name_of
from verger.shared.paths import caseless, is_markdown

_CANVAS_FIELD = re.compile(r'("(file|text)"\s*:\s*)("(?>(?:[^"\\]++|\\.)*)")')


class _Files:
    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        for path in dict.fromkeys(paths):
            self._by_name[caseless(name_of(path))].append(path)

    def follow(self, target: str, source: str) -> str | None:
        """The file whose name or path a link in the note at `source` spells."""
        named = self._by_name.get(caseless(name_of(target)), [])
        found = spelled_as(named, target, source, nearby_first=is_markdown(target))
        return best_match(found or spelled_as(named, f"{target}.md", source), source)

    def has_unique_name(self, path: str) -> bool:
        return len(self._by_name[caseless(name_of(path))]) == 1


class Relinker:
    """`moves` maps old paths to new. `files` must hold every file that shares a name with one of
    those paths, or with a target that a moved note links to.
    """

    def __init__(self, moves: Mapping[str, str], files: Iterable[str]) -> None:
        self._moves = moves
        paths = [*moves, *files]
        self._before = _Files(paths)
        self._after = _Files(moves.get(path, path) for path in paths)
        self._targets: dict[tuple[object, ...], str | None] = {}
        self.rewritten_links = 0
        self.unspellable_in: dict[str, None] = {}
        """The notes with a link whose syntax cannot hold its new target."""

    def new_target(self, link: Link, source: str) -> str | None:
        """What a link in the note that was at `source` must become; None if it still works."""
        if source in self._moves:
            return self._new_target(link, source)
        # Thousands of notes in one folder may have the same link.
        case = (link.target, link.wiki, link.quote, source.rpartition("/")[0])
        if case not in self._targets:
            self._targets[case] = self._new_target(link, source)
        return self._targets[case]

    def _new_target(self, link: Link, source: str) -> str | None:
        old = self._before.follow(link.target, source)
        if old is None:
            return None
        new, place = self._moves.get(old, old), self._moves.get(source, source)
        keeps_suffix = is_markdown(link.target) or not is_markdown(new)
        path = new if keeps_suffix else new[: -len(".md")]
        if _is_relative(link, source, old):
            if _is_relative(link, place, new):
                return None
            target = relative(path, place)
            return f"./{target}" if link.wiki and not target.startswith("../") else target
        if self._after.follow(link.target, place) == new:
            return None
        wants_path = "/" in link.target and can_point_at(link, path)
        if wants_path or not self._after.has_unique_name(new):
            return f"/{path}" if link.target.startswith("/") else path
        return posixpath.basename(path)

    def rewrite(self, text: str, source: str) -> str:
        """Update every link in the text of the note that was at `source`."""

        def retarget(link: Link) -> str | None:
            target = self.new_target(link, source)
            self.rewritten_links += target is not None
            if target and not can_point_at(link, target):
                self.unspellable_in[source] = None
            return target

        return rewrite_links(text, retarget)

    def rewrite_canvas(self, text: str, source: str) -> str:
        """Update a canvas's file cards and the links in its text cards. Its layout is kept."""

        def updated(found: re.Match[str]) -> str:
            try:
                old = json.loads(found[3])
            except ValueError:
                return found[0]
            if found[2] == "text":
                new = self.rewrite(old, source)
            else:
                new = self._moves.get(old, old)
                self.rewritten_links += new != old
            return found[0] if new == old else found[1] + json.dumps(new, ensure_ascii=False)

        return _CANVAS_FIELD.sub(updated, text)


def relative(path: str, source: str) -> str:
    """Spell a path as a relative link from the note at `source`."""
    return posixpath.relpath(f"/{path}", f"/{posixpath.dirname(source)}")


def _is_relative(link: Link, source: str, file: str) -> bool:
    """Whether the link gives the way from its own note's folder to the file."""
    if link.wiki and not link.target.startswith("."):
        return False
    path = posixpath.normpath(posixpath.join(posixpath.dirname(source), link.target))
    return file in (path, f"{path}.md")
