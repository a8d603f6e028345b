"""Keeping links true when a note's text moves to another path."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from verger.shared.errors import VergerError
from verger.shared.messages.peer import FindInbound, FindNameClashes
from verger.shared.notes.links import Link, can_point_at, find_links, rewrite_links
from verger.shared.notes.names import key, name_of
from verger.shared.notes.parse import parse_note
from verger.shared.paths import path_on_disk
from verger.shared.schema import Guard
from verger.shared.wording import first_few
from verger.triage.plans import Change
from verger.triage.writing.context import WriteContext

_NAMED = 5


@dataclass
class Move:
    """A note's text on its way from `old` to `new`."""

    context: WriteContext
    old: str
    new: str
    guard: Guard = field(default_factory=Guard)
    """Notes of the types that it calls immutable keep their links as they are."""
    linkers: list[Change] = field(default_factory=list)
    """The changes to other notes."""
    _stuck: dict[str, None] = field(default_factory=dict)
    _spared: list[str] = field(default_factory=list)
    _stranded: list[str] = field(default_factory=list)

    @property
    def paths(self) -> list[str] | None:
        """Every note that is written, if there are several."""
        return [self.new, *(change.path for change in self.linkers)] if self.linkers else None

    @property
    def warnings(self) -> tuple[str, ...]:
        problems = {
            "Its relative links no longer lead to their files, as they would with "
            "`--rewrite-links`": self._stranded,
            f"A wikilink cannot hold the path '{self.new}', so links keep the old name, which only "
            "Verger follows, in": list(self._stuck),
            "Immutable notes keep the old name in their links, which only Verger follows": (
                self._spared
            ),
        }
        return _sentences(problems)

    def strand(self, text: str) -> None:
        """Take note of the relative links in a text that is to move as it is."""
        self._stranded = list({link.target: None for link in find_links(text) if self._hop(link)})

    def rebase(self, text: str) -> str:
        """The text, with its relative links leading from the new folder to the same files."""
        return rewrite_links(text, self._hop)

    def relink(self, text: str) -> str:
        """Point the links that name the old file at the new one, in other notes and in `text`."""
        context, old, new = self.context, self.old, self.new
        inbound = context.ask(FindInbound(context.vault.id, old)).targets
        contested = bool(
            context.ask(FindNameClashes(context.vault.id, new, [], [old, new])).clashes
        )
        for source in sorted(inbound.keys() - {old, new}):
            if context.read(source) is not None:
                self._relink_other(source, inbound[source], contested)
        return self._pointed(new, text, [*inbound.get(old, ()), *inbound.get(new, ())], contested)

    def _relink_other(self, source: str, targets: Sequence[str], contested: bool) -> None:
        before = self.context.text(source)
        if (after := self._pointed(source, before, targets, contested)) == before:
            return
        if self.guard.is_immutable(parse_note(source, before).type):
            self._spared.append(source)
        else:
            self.linkers.append(Change(source, before.encode(), after.encode()))

    def _pointed(self, source: str, text: str, targets: Sequence[str], contested: bool) -> str:
        def retarget(link: Link) -> str | None:
            # A link by alias or title is left alone: the note keeps both.
            if link.target not in targets or key(name_of(link.target)) != key(name_of(self.old)):
                return None
            target = self._spelling(link, source, contested)
            if target and not can_point_at(link, target):
                self._stuck[source] = None
            return target

        return rewrite_links(text, retarget)

    def _spelling(self, link: Link, source: str, contested: bool) -> str | None:
        if not link.wiki:
            return relative(self.new, source)
        if contested or ("/" in link.target and can_point_at(link, self.new)):
            return self.new[: -len(".md")]
        still_named = "/" not in link.target and name_of(self.old) == name_of(self.new)
        return None if still_named else name_of(self.new)

    def _hop(self, link: Link) -> str | None:
        """A relative link's new target, if it leads to another file and has to change."""
        if _file_meant(self.context, link, self.old) in (None, self.old):
            return None
        meant = _followed(link.target, self.old)
        if meant == _followed(link.target, self.new):
            return None
        target = relative(meant, self.new)
        return f"./{target}" if link.wiki and not target.startswith("../") else target


def broken_by(
    context: WriteContext, moves: Mapping[str, str], texts: Mapping[str, str]
) -> tuple[str, ...]:
    """Warn of the relative links that break when these notes move, all at once and unchanged."""
    broken: dict[str, None] = {}
    for old, new in moves.items():
        for link in find_links(texts[old]):
            meant = _file_meant(context, link, old)
            if meant and (file := moves.get(meant, meant)) not in _files(link, new):
                broken[f"{link.target} in {new} (write {relative(file, new)})"] = None
    return _sentences({"Relative links no longer lead to their files": list(broken)})


def _file_meant(context: WriteContext, link: Link, source: str) -> str | None:
    """The file that a link leads to, if it is a relative one."""
    if link.target.startswith("/") or (link.wiki and not link.target.startswith(".")):
        return None
    return next((path for path in _files(link, source) if _exists(context, path)), None)


def _files(link: Link, source: str) -> tuple[str, str]:
    path = _followed(link.target, source)
    return path, f"{path}.md"


def _exists(context: WriteContext, path: str) -> bool:
    try:
        return path_on_disk(context.vault.root, path).is_file()
    except (VergerError, OSError):
        return False


def _followed(target: str, source: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), target))


def relative(path: str, source: str) -> str:
    """How a relative link in the note at `source` spells a path."""
    return posixpath.relpath(f"/{path}", f"/{posixpath.dirname(source)}")


def _sentences(problems: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    return tuple(
        f"{what}: {first_few(cases, _NAMED)}." for what, cases in problems.items() if cases
    )
