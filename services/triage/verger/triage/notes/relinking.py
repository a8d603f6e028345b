"""Updating links across the vault when notes are renamed, moved or merged."""

import os
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from verger.shared.errors import VergerError
from verger.shared.messages.moves import FindLinkers
from verger.shared.notes.edits import is_found_once
from verger.shared.notes.links import Link, find_links
from verger.shared.notes.parse import parse_note
from verger.shared.notes.relink import Relinker
from verger.shared.wording import count, first_few
from verger.triage.ledger.edits import EditRow, RelinkedEdit, waiting_edits
from verger.triage.notes.change_set import ChangeSet
from verger.triage.writing.view import VaultView

_EXAMPLES_IN_WARNING = 5


def rewrites_links(view: VaultView, asked: bool | None = None) -> bool:
    """Whether a move updates links. By default it does in a vault that Obsidian may open."""
    if asked is not None:
        return asked
    return view.schema.naming == "free" or view.vault.rules.obsidian.present


class LinkUpdater:
    """The links that are affected when notes move. `moves` maps their old paths to the new."""

    def __init__(self, files: ChangeSet, moves: Mapping[str, str]) -> None:
        self._files, self._moves = files, moves
        self._own_links = {path: find_links(self._text_of(path) or "") for path in moves}
        targets = {link.target for links in self._own_links.values() for link in links}
        paths = [*moves, *moves.values()]
        found = files.view.ask(FindLinkers(files.view.vault.id, paths, sorted(targets)))
        self._relinker = Relinker(moves, [*found.namesakes, *self._files_beside()])
        self._linkers = [path for path in found.notes if path not in moves]
        self._canvases = found.canvases
        self._immutable_linkers: list[str] = []
        self.changed: list[str] = []
        """The other files whose links were updated."""

    def update_own(self) -> None:
        """Update the links in the moved notes."""
        for path in self._moves:
            if (text := self._text_of(path)) is not None:
                self._write(path, self._relinker.rewrite(text, path))

    def update_others(self, *, spare_immutable: bool = False) -> None:
        """Update the links in the other notes, and in canvases."""
        guard = self._files.view.guard
        for path, text in self._rewritten():
            if spare_immutable and guard.is_immutable(parse_note(path, text).type):
                self._immutable_linkers.append(path)
            else:
                self._write(path, text)
                self.changed.append(path)

    def broken_own_links(self) -> Iterable[tuple[str, Link, str]]:
        """List the moved notes' links that break if left: the note, the link, its new target."""
        for path, links in self._own_links.items():
            for link in links:
                if target := self._relinker.new_target(link, path):
                    yield path, link, target

    def warn_of_old_links(self) -> tuple[str, ...]:
        """Count the links in other files that Obsidian will not follow if they are left."""
        before = self._relinker.rewritten_links
        paths = [path for path, _ in self._rewritten()]
        links = count(self._relinker.rewritten_links - before, "link")
        advice = (
            f"Obsidian will not follow {links} to the old name. `--rewrite-links` updates those in"
        )
        return list_warnings({advice: paths})

    def warnings(self) -> tuple[str, ...]:
        """Name the notes whose links could not be updated."""
        return list_warnings(
            {
                "A wikilink cannot hold the new path, so links keep the old name, which only "
                "Verger follows, in": list(self._relinker.unspellable_in),
                "Immutable notes keep the old name in their links, which only Verger follows": (
                    self._immutable_linkers
                ),
            }
        )

    def _write(self, path: str, text: str) -> None:
        """Change a note's links, and those in its waiting edits, which would else go stale."""
        for edit in self._waiting_edits.get(path, ()):
            before = self._files.text(path)
            if is_found_once(before, edit.old) and not is_found_once(text, edit.old):
                old, new = (self._relinker.rewrite(each, path) for each in (edit.old, edit.new))
                if is_found_once(text, old):
                    self._files.records.append(RelinkedEdit(edit.id, old, new))
        self._files.write(path, text)

    @cached_property
    def _waiting_edits(self) -> dict[str, list[EditRow]]:
        by_path: dict[str, list[EditRow]] = {}
        for edit in waiting_edits(self._files.view.ledger):
            by_path.setdefault(edit.path, []).append(edit)
        return by_path

    def _files_beside(self) -> Iterable[str]:
        """The files that the moved notes' relative links reach, which may not be indexed yet."""
        for path, links in self._own_links.items():
            for link in links:
                file = posixpath.normpath(posixpath.join(posixpath.dirname(path), link.target))
                is_inside = not file.startswith(("/", "../"))
                if is_inside and os.path.isfile(self._files.view.vault.root / file):
                    yield file

    def _rewritten(self) -> Iterable[tuple[str, str]]:
        relinker = self._relinker
        for paths, rewrite in (
            (self._linkers, relinker.rewrite),
            (self._canvases, relinker.rewrite_canvas),
        ):
            for path in paths:
                text = self._text_of(path)
                if text is not None and (updated := rewrite(text, path)) != text:
                    yield path, updated

    def _text_of(self, path: str) -> str | None:
        """None for a file that has gone or cannot be edited, which must not block the move."""
        try:
            return self._files.text(path)
        except VergerError:
            return None


def list_warnings(problems: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    """Make a sentence of each problem that has cases, naming the first few."""
    return tuple(
        f"{what}: {first_few(cases, _EXAMPLES_IN_WARNING)}."
        for what, cases in problems.items()
        if cases
    )
