"""Updating links when a note is renamed, moved or merged."""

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
from verger.triage.writing.view import VaultView

_EXAMPLES_IN_WARNING = 5


@dataclass
class LinkUpdater:
    """Updates the links to and from a note that moves from `old` to `new`."""

    view: VaultView
    old: str
    new: str
    guard: Guard = field(default_factory=Guard)
    """Notes of the types that it calls immutable keep their links as they are."""
    changes: list[Change] = field(default_factory=list)
    """The changes to other notes."""
    _unspellable_in: dict[str, None] = field(default_factory=dict)
    _immutable_linkers: list[str] = field(default_factory=list)
    _broken_relative_links: list[str] = field(default_factory=list)

    @property
    def paths(self) -> list[str] | None:
        """The paths of all changed notes, or None if only the moved note changes."""
        return [self.new, *(change.path for change in self.changes)] if self.changes else None

    @property
    def warnings(self) -> tuple[str, ...]:
        problems = {
            "Its relative links no longer lead to their files, as they would with "
            "`--rewrite-links`": self._broken_relative_links,
            f"A wikilink cannot hold the path '{self.new}', so links keep the old name, which only "
            "Verger follows, in": list(self._unspellable_in),
            "Immutable notes keep the old name in their links, which only Verger follows": (
                self._immutable_linkers
            ),
        }
        return _warnings(problems)

    def find_broken_relative_links(self, text: str) -> None:
        """Record, for the warnings, the relative links that break if the text moves unchanged."""
        self._broken_relative_links = list(
            {link.target: None for link in find_links(text) if self._rebased_target(link)}
        )

    def rebase(self, text: str) -> str:
        """Rewrite the text's relative links to reach the same files from the new folder."""
        return rewrite_links(text, self._rebased_target)

    def relink(self, text: str) -> str:
        """Point the links that name the old file at the new one, in other notes and in `text`."""
        view, old, new = self.view, self.old, self.new
        inbound = view.ask(FindInbound(view.vault.id, old)).targets
        name_is_shared = bool(view.ask(FindNameClashes(view.vault.id, new, [], [old, new])).clashes)
        for source in sorted(inbound.keys() - {old, new}):
            if view.read(source) is not None:
                self._relink_other(source, inbound[source], name_is_shared)
        return self._with_new_targets(
            new, text, [*inbound.get(old, ()), *inbound.get(new, ())], name_is_shared
        )

    def _relink_other(self, source: str, targets: Sequence[str], name_is_shared: bool) -> None:
        before = self.view.text(source)
        if (after := self._with_new_targets(source, before, targets, name_is_shared)) == before:
            return
        if self.guard.is_immutable(parse_note(source, before).type):
            self._immutable_linkers.append(source)
        else:
            self.changes.append(Change(source, before.encode(), after.encode()))

    def _with_new_targets(
        self, source: str, text: str, targets: Sequence[str], name_is_shared: bool
    ) -> str:
        def retarget(link: Link) -> str | None:
            # A link by alias or title is left alone: the note keeps both.
            if link.target not in targets or key(name_of(link.target)) != key(name_of(self.old)):
                return None
            target = self._new_target(link, source, name_is_shared)
            if target and not can_point_at(link, target):
                self._unspellable_in[source] = None
            return target

        return rewrite_links(text, retarget)

    def _new_target(self, link: Link, source: str, name_is_shared: bool) -> str | None:
        if not link.wiki:
            return relative(self.new, source)
        if name_is_shared or ("/" in link.target and can_point_at(link, self.new)):
            return self.new[: -len(".md")]
        still_named = "/" not in link.target and name_of(self.old) == name_of(self.new)
        return None if still_named else name_of(self.new)

    def _rebased_target(self, link: Link) -> str | None:
        """A relative link's new target, if it leads to another file and has to change."""
        if _linked_file(self.view, link, self.old) in (None, self.old):
            return None
        meant = _joined(link.target, self.old)
        if meant == _joined(link.target, self.new):
            return None
        target = relative(meant, self.new)
        return f"./{target}" if link.wiki and not target.startswith("../") else target


def broken_link_warnings(
    view: VaultView, moves: Mapping[str, str], texts: Mapping[str, str]
) -> tuple[str, ...]:
    """Warn of the relative links that break when these notes move, all at once and unchanged."""
    broken: dict[str, None] = {}
    for old, new in moves.items():
        for link in find_links(texts[old]):
            meant = _linked_file(view, link, old)
            if meant and (file := moves.get(meant, meant)) not in _candidate_files(link, new):
                broken[f"{link.target} in {new} (write {relative(file, new)})"] = None
    return _warnings({"Relative links no longer lead to their files": list(broken)})


def _linked_file(view: VaultView, link: Link, source: str) -> str | None:
    """The file that a link leads to, if it is a relative one."""
    if link.target.startswith("/") or (link.wiki and not link.target.startswith(".")):
        return None
    return next((path for path in _candidate_files(link, source) if _exists(view, path)), None)


def _candidate_files(link: Link, source: str) -> tuple[str, str]:
    path = _joined(link.target, source)
    return path, f"{path}.md"


def _exists(view: VaultView, path: str) -> bool:
    try:
        return path_on_disk(view.vault.root, path).is_file()
    except (VergerError, OSError):
        return False


def _joined(target: str, source: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), target))


def relative(path: str, source: str) -> str:
    """Spell a path as a relative link from the note at `source`."""
    return posixpath.relpath(f"/{path}", f"/{posixpath.dirname(source)}")


def _warnings(problems: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    return tuple(
        f"{what}: {first_few(cases, _EXAMPLES_IN_WARNING)}."
        for what, cases in problems.items()
        if cases
    )
