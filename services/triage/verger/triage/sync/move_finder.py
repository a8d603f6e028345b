"""Telling where one side of a merge moved a file. Git records no moves.

Git's own guess goes by the share of equal bytes, which misses a short note that was retitled and
takes one blank note for another. This goes by a note's own lines: those that no template or
neighbouring note has.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from verger.shared.notes import frontmatter
from verger.shared.notes.markdown import decode_note
from verger.shared.notes.names import key, name_of
from verger.shared.paths import is_conflict_copy, is_markdown
from verger.triage.git.objects import GitFile, GitFiles
from verger.triage.git.trees import Trees

_COMPARED_NOTES = 200
_CERTAIN_CHARS = 120
"""With less in common, a note under a new name and title could be a second one from a template."""
_PLACEHOLDER = re.compile(r"[\W_]*+(?:todo|tbd|tbc|n/a)?[\W_]*+|.*:[*_]{0,2}", re.IGNORECASE)
_FOLDER_NOTES = ("index.md", "readme.md")


class Evidence(IntEnum):
    """How much speaks for a move."""

    SOME_LINES = 1
    MOST_LINES = 2
    CERTAIN = 3


class Move(NamedTuple):
    path: str
    evidence: Evidence = Evidence.CERTAIN


class MoveFinder:
    """Finds moves of the files in `base`. A file's traits are what is compared: see `_traits`."""

    def __init__(self, trees: Trees, base: GitFiles, is_template: Callable[[str], bool]) -> None:
        self._trees, self._base, self._is_template = trees, base, is_template
        self._folder_lines: dict[str, Counter[str]] = {}
        self._lines: dict[tuple[str, GitFile], set[str]] = {}

    def find(
        self,
        changes: dict[str, GitFile | None],
        contested: Collection[str],
        recorded: Callable[[str], str | None] = lambda path: None,
    ) -> dict[str, Move]:
        """The moves among a side's changes, by old path. Empty if no `contested` file has left.

        `recorded` gives a move that is known for a fact.
        """
        if not any(self._has_left(path, changes[path]) for path in contested if path in changes):
            return {}
        gone = [
            path for path in changes if path in self._base and self._has_left(path, changes[path])
        ]
        arrived = {
            path: file
            for path, file in changes.items()
            if file and not is_conflict_copy(path) and (path not in self._base or path in gone)
        }
        moves = {}
        for old in gone:
            if (new := recorded(old)) and new != old and arrived.pop(new, None):
                moves[old] = Move(new)
        holders: defaultdict[str, list[str]] = defaultdict(list)
        for path, file in arrived.items():
            for trait in self._traits(path, file):
                holders[trait].append(path)
        guesses = [
            (old, move)
            for old in gone
            if old not in moves and (move := self._best_match(old, holders, arrived))
        ]
        # Of two guesses at one new file, the better one takes it.
        guesses.sort(key=lambda guess: -guess[1].evidence)
        moves |= {old: move for old, move in guesses if arrived.pop(move.path, None)}
        return moves

    def _has_left(self, path: str, now: GitFile | None) -> bool:
        """Whether the file was deleted, or something unlike it has taken its path."""
        if now is None:
            return True
        own = self._own_traits(path)
        # Any note at this path would have that title.
        text = {line for line in own if not line.startswith("# ")}
        return not (text or own) & self._traits(path, now)

    def _best_match(
        self, old: str, holders: dict[str, list[str]], arrived: GitFiles
    ) -> Move | None:
        """The one new file that has the most of what sets the old one apart."""
        own, shared = self._own_traits(old), Counter[str]()
        for trait in own:
            for path in holders.get(trait, ()):
                if path in arrived and path != old:
                    shared[path] += len(trait)
        (new, chars), (_, runner_up) = [*shared.most_common(2), ("", 0), ("", 0)][:2]
        if chars == runner_up:
            return None
        if 2 * chars < sum(map(len, own)):
            return Move(new, Evidence.SOME_LINES)
        titles = [
            {line for line in self._traits(path, file) if line.startswith("# ")}
            for path, file in ((old, self._base[old]), (new, arrived[new]))
        ]
        keeps_a_name = name_of(old) == name_of(new) or titles[0] == titles[1]
        return (
            Move(new) if keeps_a_name or chars >= _CERTAIN_CHARS else Move(new, Evidence.MOST_LINES)
        )

    def _own_traits(self, path: str) -> set[str]:
        """What sets a file of the base apart from its neighbours and from templates."""
        traits = self._traits(path, self._base[path])
        if not is_markdown(path):
            return traits
        folder = posixpath.dirname(path)
        compared = self._by_folder[folder][:_COMPARED_NOTES]
        if folder not in self._folder_lines:
            self._folder_lines[folder] = self._count_lines({*compared, *self._templates})
        counts, itself = self._folder_lines[folder], path in compared or path in self._templates
        name = key(name_of(path))
        return {
            line
            for line in traits
            if counts[line] <= itself and (not line.startswith("# ") or key(line) == name)
        }

    def _traits(self, path: str, file: GitFile) -> set[str]:
        """A note's title and lines of text. For a file with none, its exact content."""
        if (path, file) not in self._lines:
            name = posixpath.basename(path).lower()
            lines = (
                text_lines(self._trees.read(file)) if is_markdown(path) else {file.blob.decode()}
            )
            if not lines and name not in _FOLDER_NOTES:
                lines = {f"{name} {file.blob.decode()}"}
            self._lines[path, file] = lines
        return self._lines[path, file]

    def _count_lines(self, paths: Iterable[str]) -> Counter[str]:
        return Counter(line for path in paths for line in self._traits(path, self._base[path]))

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        folders = defaultdict(list)
        for path, file in self._base.items():
            if file.is_plain and is_markdown(path) and not is_conflict_copy(path):
                folders[posixpath.dirname(path)].append(path)
        return folders

    @cached_property
    def _templates(self) -> list[str]:
        notes = (path for paths in self._by_folder.values() for path in paths)
        found = [path for path in notes if "template" in path.lower() or self._is_template(path)]
        return found[:_COMPARED_NOTES]


def text_lines(content: bytes) -> set[str]:
    """A note's title and lines of text, without properties, subheadings and empty fields."""
    text = decode_note(content) or ""
    lines = map(str.strip, text[frontmatter.read(text).body :].splitlines())
    return {line for line in lines if not (line.startswith("##") or _PLACEHOLDER.fullmatch(line))}
