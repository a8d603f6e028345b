"""Holds a catalog's entries, packed into bytes once there are many."""

from collections.abc import Iterator, Mapping, Set, ValuesView
from functools import lru_cache
from itertools import filterfalse
from typing import Any

import msgspec

from verger.indexer.disk.entries import Entry
from verger.shared.notes.parse import Parsed

Stored = Entry | bytes

_UNPACKED = 10_000
"""With more files all are packed. That takes a third of the memory, and microseconds to read."""

_pack = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Entry).decode
_decode_recent = lru_cache(maxsize=1024)(_decode)


def _unpack(stored: Stored) -> Entry:
    return _decode_recent(stored) if isinstance(stored, bytes) else stored


class EntryTable(Mapping[str, Entry]):
    """Every file by its path."""

    def __init__(self) -> None:
        self.stored: dict[str, Stored] = {}
        self.modified: dict[str, float] = {}
        """Each entry's `modified`, for those who need it of every file."""
        self.others: set[str] = set()
        """The files that are not notes."""
        self.extracts: set[str] = set()
        """Those of them whose text has been read."""

    def tables(self) -> list[dict[str, Any] | set[str]]:
        return [self.stored, self.modified, self.others, self.extracts]

    def copy(self) -> "EntryTable":
        """A copy that a thread can read while the event loop changes this one."""
        copy = EntryTable()
        copy.stored, copy.modified = self.stored.copy(), self.modified.copy()
        copy.others, copy.extracts = self.others.copy(), self.extracts.copy()
        return copy

    def put(self, path: str, entry: Entry | None) -> None:
        if entry and len(self.stored) == _UNPACKED and path not in self.stored:
            self.stored.update(
                {key: _pack(each) for key, each in self.stored.items() if isinstance(each, Entry)}
            )
        self.others.discard(path)
        self.extracts.discard(path)
        if entry:
            self.stored[path] = entry if len(self.stored) < _UNPACKED else _pack(entry)
            self.modified[path] = entry.modified
            if entry.note is None:
                self.others.add(path)
            if entry.extract:
                self.extracts.add(path)
        else:
            self.stored.pop(path, None)
            self.modified.pop(path, None)

    def values(self) -> ValuesView[Entry]:
        """Those of a copy, so that any thread may go through them."""
        return ValuesView(self.copy())

    def get(self, path: str) -> Entry | None:  # type: ignore[override]
        """Spares a missing path the exception that `Mapping.get` would catch."""
        stored = self.stored.get(path)
        return None if stored is None else _unpack(stored)

    def __getitem__(self, path: str) -> Entry:
        return _unpack(self.stored[path])

    def __contains__(self, path: object) -> bool:
        return path in self.stored

    def __iter__(self) -> Iterator[str]:
        return iter(self.stored)

    def __len__(self) -> int:
        return len(self.stored)


class NoteTable(Mapping[str, Parsed]):
    """The notes among the entries, and the other files that are named in `also`."""

    def __init__(self, entries: EntryTable, also: Set[str] = frozenset()) -> None:
        self._stored, self._others, self._also = entries.stored, entries.others, also
        self._entries = entries

    def copy(self) -> "NoteTable":
        return NoteTable(self._entries.copy(), set(self._also))

    def __getitem__(self, path: str) -> Parsed:
        entry = _unpack(self._stored[path])
        if parsed := entry.note or (path in self._also and entry.extract):
            return parsed
        raise KeyError(path)

    def __contains__(self, path: object) -> bool:
        return path in self._stored and (path not in self._others or path in self._also)

    def __iter__(self) -> Iterator[str]:
        return filterfalse((self._others - self._also).__contains__, self._stored)

    def __len__(self) -> int:
        return len(self._stored) - len(self._others) + len(self._also)


class Head(msgspec.Struct, gc=False, array_like=True):
    """The first fields of an `Entry`, which can be unpacked alone."""

    path: str
    stamp: int
    etag: str


_decode_head = msgspec.msgpack.Decoder(Head).decode


def heads(entries: EntryTable) -> Iterator[Head | Entry]:
    """Every file's path, stamp and etag. Any thread may call it."""
    # Listed first and in one step, as the event loop may change the table meanwhile.
    stored = list(entries.stored.values())
    return (_decode_head(each) if isinstance(each, bytes) else each for each in stored)
