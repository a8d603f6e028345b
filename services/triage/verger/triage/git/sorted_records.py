"""Editing a few entries of a git index or tree, without decoding all the others."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from mmap import mmap

Data = bytes | mmap
Reader = Callable[[Data, int], tuple[bytes, int]]
"""Gives the sort key of the record at an offset, and the offset of the next."""

_STRIDE = 128
_REMEMBERED = 64


@dataclass(frozen=True)
class SortedRecords:
    """Records of varying length, back to back in `data` and sorted by key."""

    data: Data
    read: Reader
    count: int
    offsets: list[int]
    """Those of about every `_STRIDE`th record, then the offset at which they end."""

    @classmethod
    def scan(cls, data: Data, read: Reader, start: int = 0, count: int = -1) -> "SortedRecords":
        """Find `count` records or, by default, as many as fill the data."""
        offsets, at, found = [], start, 0
        while found != count and at < len(data):
            if found % _STRIDE == 0:
                offsets.append(at)
            at, found = read(data, at)[1], found + 1
        return cls(data, read, found, [*offsets, at])

    def starting_with(self, prefix: bytes) -> Iterator[tuple[bytes, bytes]]:
        """The key and the bytes of each record whose key has this prefix."""
        at = self._seek(prefix)
        while at < self.offsets[-1]:
            key, end = self.read(self.data, at)
            if not key.startswith(prefix):
                return
            yield key, self.data[at:end]
            at = end

    def get(self, key: bytes) -> bytes | None:
        found, record = next(self.starting_with(key), (None, None))
        return record if found == key else None

    def edited(self, changes: Mapping[bytes, bytes | None]) -> "SortedRecords":
        """The records with these put in or, for None, taken out. What follows them is dropped."""
        if not self.count:
            added = (record for _, record in sorted(changes.items()) if record)
            return self.scan(
                b"".join([self.data[: self.offsets[0]], *added]), self.read, self.offsets[0]
            )
        view, copied, count = memoryview(self.data), 0, self.count
        pieces: list[bytes | memoryview] = []
        places, growth = [], [0]
        for key, record in sorted(changes.items()):
            at, new = self._seek(key, copied), record or b""
            found, end = self.read(self.data, at) if at < self.offsets[-1] else (None, at)
            old = view[at:end] if found == key else b""
            pieces += (view[copied:at], new)
            copied, count = at + len(old), count + bool(new) - bool(old)
            places.append(at)
            growth.append(len(new) - len(old))
        data = b"".join([*pieces, view[copied : self.offsets[-1]]])
        shifts = list(accumulate(growth))
        offsets = {at + shifts[bisect_left(places, at)] for at in self.offsets}
        return SortedRecords(data, self.read, count, sorted({*offsets, len(data)}))

    def _seek(self, key: bytes, start: int = 0) -> int:
        """The offset of the first record from `start` on whose key is not below this one."""
        data, offsets = self.data, self.offsets
        above = bisect_right(
            offsets, key, hi=len(offsets) - 1, key=lambda at: self.read(data, at)[0]
        )
        at = max(offsets[max(above - 1, 0)], start)
        while at < offsets[-1] and (found := self.read(data, at))[0] < key:
            at = found[1]
        return at


class RecentOffsets:
    """Remembers the offsets in the latest large files by their hashes, to save scanning them."""

    def __init__(self) -> None:
        self._known: dict[bytes, tuple[int, list[int]]] = {}

    def scan(
        self, hash: bytes, data: Data, read: Reader, start: int = 0, count: int = -1
    ) -> SortedRecords:
        if known := self._known.get(hash):
            return SortedRecords(data, read, *known)
        records = SortedRecords.scan(data, read, start, count)
        self.remember(hash, records)
        return records

    def remember(self, hash: bytes, records: SortedRecords) -> None:
        if records.count > _STRIDE:
            # Vaults' threads share this, so it is replaced and never changed.
            recent = list(self._known.items())[-_REMEMBERED:]
            self._known = dict([*recent, (hash, (records.count, records.offsets))])
