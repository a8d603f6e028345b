"""The files that are hidden from agents, kept up to date so that no request checks them all."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from itertools import chain

from verger.indexer.catalog.dirty_set import DirtySet
from verger.indexer.catalog.entry_table import EntryTable
from verger.indexer.catalog.links import Links
from verger.indexer.disk.entries import Entry
from verger.shared.rules import Guard
from verger.shared.visibility import Hiding, Reason, Visibility


class HiddenFiles:
    """Caches what `Visibility` says of each file."""

    def __init__(
        self, entries: EntryTable, links: Links, inbox: Set[str], guard: Guard | None
    ) -> None:
        self.symlinks: dict[str, str] = {}
        self.visibility = Visibility(guard, self.symlinks)
        self._entries = entries
        self._links = links
        self._inbox = inbox
        self._hidden: dict[str, Reason] = {}
        self._dirty = DirtySet()
        self._version = 0

    @property
    def guard(self) -> Guard:
        return self.visibility.require_settings()

    @property
    def version(self) -> int:
        """Changes whenever the set of hidden files does."""
        self.hidden()
        return self._version

    def tables(self) -> list[dict[str, str] | dict[str, Reason] | set[str]]:
        return [self.symlinks, self._hidden, self._dirty]

    def of_agent(self) -> Callable[[str], bool]:
        """`sees`, for an agent's request. Raises FORBIDDEN while agents are refused."""
        self.visibility.require_settings()
        return self.sees

    def sees(self, path: str) -> bool:
        """Whether agents may read the file at this path, which need not exist."""
        is_note = path in self._entries.stored and path not in self._entries.others
        # What is cached of an attachment is out of date while any of its linkers is.
        if is_note and path not in self._dirty:
            return path not in self._hidden
        return self.hiding(path) is None

    def hiding(self, path: str) -> Hiding | None:
        """The rule that hides a file, and the folder or file at which it applies."""
        return self._hiding(path, chain(self._linkers_seen(path), self._other_linkers_seen(path)))

    def hidden(self) -> Mapping[str, Reason]:
        """Every hidden file, with the rule that hides it."""
        while self.update(len(self._entries) + 1):
            pass
        return self._hidden

    def set_guard(self, guard: Guard | None) -> None:
        if guard != self.visibility.guard:
            self.visibility = Visibility(guard, self.symlinks)
            self._dirty.update(self._entries)

    def replace(self, path: str, new: Entry | None) -> None:
        """Note that a file has changed or gone."""
        self._dirty.add(path)
        old_real = self.symlinks.pop(path, None)
        if new and new.real:
            self.symlinks[path] = new.real
        if self.symlinks.get(path) != old_real:
            self._dirty.update(self._entries)

    def update(self, limit: int) -> bool:
        """Check up to `limit` changed files. Returns whether any are left."""
        relinked = self._links.relinked_attachments
        self._dirty.update(relinked.take(len(relinked)))
        for path in self._dirty.take(limit):
            was_hidden = self._hidden.pop(path, None) is not None
            if path in self._entries and (hiding := self.hiding(path)):
                self._hidden[path] = hiding.reason
            has_changed = was_hidden != (path in self._hidden)
            self._version += has_changed
            # Canvases may show each other, and would queue each other for ever.
            if has_changed or path not in self._entries.others:
                relinked.update(self._links.attachments.get(path, ()))
        return bool(self._dirty or relinked)

    def _hiding(self, path: str, linkers_seen: Iterable[bool]) -> Hiding | None:
        entry = self._entries.get(path)
        note = (entry.note or entry.partial) if entry else None
        return self.visibility.hiding(path, note, linkers_seen)

    def _other_linkers_seen(self, path: str) -> Iterator[bool]:
        """A hidden canvas or skipped note hides its attachments. A visible one opens none."""
        for source in self._links.attachment_linkers.get(path, ()):
            if source in self._entries.others and self._hiding(source, self._linkers_seen(source)):
                yield False

    def _linkers_seen(self, path: str) -> Iterator[bool]:
        """For each note that links to an attachment, whether agents see that note.

        A link in a proposal or a Log is left out, or an agent could open a file by naming it.
        """
        for source in self._links.attachment_linkers.get(path, ()):
            if source not in self._entries or source in self._entries.others:
                continue
            if not self.sees(source):
                yield False
            elif source not in self._inbox:
                in_log = self._entries[source].log_attachments
                if not in_log or set(self._links.targets_meaning(path, source)) - set(in_log):
                    yield True
                    return
