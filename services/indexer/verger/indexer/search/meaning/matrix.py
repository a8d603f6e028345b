"""Vectors in memory, and finding the nearest."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verger.indexer.search.meaning.models import Vectors, unit

Rows = NDArray[np.intp]

_EXACT_ROWS = 800
"""Among more rows, so many are first chosen by their signs alone."""
_MOST_NEW_ROWS = 8192
"""The table grows by no more at once, as clearing new memory holds up the event loop."""
_SHORT_CHARS = 60
"""A shorter passage, such as a title, says less about its note."""
_SPARE = 20
"""The mean counts so many further parts as zero, as a few notes say little about what is usual."""


def pack(vector: Vectors) -> bytes:
    """Store a vector as a scale and one byte for each dimension."""
    scale = np.float32(np.abs(vector).max() / 127 or 1)
    return b"".join((scale.tobytes(), np.rint(vector / scale).astype(np.int8).tobytes()))


class Block(NamedTuple):
    """The vectors of one part: first that of the whole, then one for each embedded passage."""

    values: NDArray[np.int8]
    scales: Vectors
    passages: list[int]
    """Each row's place among the part's passages; -1 for the whole."""
    weights: Vectors


def block_of(packed: Mapping[int, bytes], chars: Sequence[int]) -> Block:
    """Build a part's block from its passages' vectors, by their places, and their lengths."""
    values, scales = _unpack(list(packed.values()))
    whole = unit(np.einsum("ij,i->j", values, scales * np.array(chars, np.float32)))
    weights = np.sqrt(
        np.minimum([sum(chars), *chars], _SHORT_CHARS) / _SHORT_CHARS, dtype=np.float32
    )
    # A note of a few words has nothing longer to be judged by, so it loses less.
    weights /= np.sqrt(weights[0])
    return Block(*_unpack([pack(whole), *packed.values()]), [-1, *packed], weights)


def _unpack(packed: list[bytes]) -> tuple[NDArray[np.int8], Vectors]:
    table = np.frombuffer(b"".join(packed), np.int8).reshape(len(packed), len(packed[0]))
    return table[:, 4:], table[:, :4].copy().view(np.float32)[:, 0]


class Matrix:
    """The rows of a part lie together. A removed part's rows go to the next part of its size."""

    def __init__(self, dimensions: int) -> None:
        self.spans: dict[int, tuple[str, int, int]] = {}
        """The path, first row and end row of each part, by its id."""
        self.total = np.zeros(dimensions)
        """The sum of the parts' vectors."""
        self.values = np.zeros((0, dimensions), np.int8)
        self.scales = np.zeros(0, np.float32)
        self.passages = np.zeros(0, np.int16)
        self.weights = np.zeros(0, np.float32)
        self.part_ids = np.zeros(0, np.int64)
        self._signs = [words.copy() for words in _signs(self.values)]
        self._used = 0
        self._free: dict[int, list[int]] = {}
        """The first row of each unused span, by its size."""

    def add(self, path: str, id: int, block: Block) -> None:
        start = self._take_rows(len(block.scales))
        rows = slice(start, start + len(block.scales))
        self.values[rows], self.scales[rows], self.passages[rows], self.weights[rows] = block
        self.part_ids[rows] = id
        for signs, new in zip(self._signs, _signs(block.values), strict=True):
            signs[rows] = new
        self.spans[id] = path, rows.start, rows.stop
        self.total += self.vector(rows.start)

    def remove(self, id: int) -> None:
        _, start, end = self.spans.pop(id)
        self.total -= self.vector(start)
        self.scales[start:end] = 0
        self._free.setdefault(end - start, []).append(start)

    def vector(self, row: int) -> Vectors:
        vector: Vectors = self.values[row] * self.scales[row]
        return vector

    def rows_of(self, ids: Iterable[int]) -> Rows:
        spans = np.array([self.spans[id][1:] for id in ids], np.intp).reshape(-1, 2)
        sizes = spans[:, 1] - spans[:, 0]
        rows: Rows = np.repeat(spans[:, 1] - sizes.cumsum(), sizes) + np.arange(sizes.sum())
        return rows

    def cosines(self, rows: Rows, query: Vectors) -> Vectors:
        products: Vectors = np.einsum("ij,j->i", self.values[rows].astype(np.float32), query)
        return products * self.scales[rows]

    def promising_rows(self, query: Vectors, among: Rows | None) -> Rows:
        """Choose the rows whose signs are most like the query's, ties included."""
        rows = slice(self._used) if among is None else among
        unused = self.scales[rows] == 0
        distances = np.zeros(len(unused), np.uint16)
        if len(unused) > _EXACT_ROWS:
            for signs, wanted in zip(self._signs, _signs(query[None])[:, 0], strict=True):
                distances += np.bitwise_count(signs[rows] ^ wanted)
        distances[unused] = len(query) + 1
        farthest = min(int(np.bincount(distances).cumsum().searchsorted(_EXACT_ROWS)), len(query))
        chosen = np.flatnonzero(distances <= farthest)
        return chosen if among is None else among[chosen]

    def _take_rows(self, count: int) -> int:
        """Find room for so many rows, and return the first."""
        if free := self._free.get(count):
            return free.pop()
        self._used += count
        if self._used > len(self.scales):
            size = self._used + min(self._used // 2, _MOST_NEW_ROWS)
            columns: list[NDArray[Any]] = [self.values, self.scales, self.passages, self.weights]
            for column in (*columns, self.part_ids, *self._signs):
                # In place, a large array is remapped, not copied. No view of one is ever kept.
                column.resize((size, *column.shape[1:]), refcheck=False)
        return self._used - count


def _signs(values: NDArray[np.int8] | Vectors) -> NDArray[np.uint64]:
    """Pack each row's signs into 64-bit words, and give the same word of every row together."""
    bits = np.zeros((len(values), -(-values.shape[1] // 64) * 64), np.bool_)
    bits[:, : values.shape[1]] = values > 0
    return np.packbits(bits, axis=1).view(np.uint64).T


class Nearness(NamedTuple):
    """How near a part is to a query. 0 is as near as the vault's usual text, and 1 the same."""

    best_passage: float
    whole: float


class Meaning:
    """A query's vector, and the matrices that its caller may see."""

    def __init__(
        self, query: Vectors, matrices: Sequence[Matrix], parts: Mapping[str, Sequence[int]]
    ) -> None:
        self._matrices = [each for each in matrices if len(each.total) == len(query)]
        self._query, self.parts = query, parts
        count = sum(len(each.spans) for each in self._matrices) + _SPARE
        totals = sum((each.total for each in self._matrices), np.zeros(len(query)))
        self._mean = (totals / count).astype(np.float32)
        self.usual = float(self._mean @ query)
        """The cosine between the query and the vault's usual text."""

    def nearest(self, limit: int, among: Iterable[str] | None) -> list[tuple[str, int]]:
        """List the path and id of the parts that hold the nearest passages."""
        ids = None if among is None else [id for path in among for id in self.parts.get(path, ())]
        found: dict[int, tuple[float, str]] = {}
        for matrix in self._matrices:
            within = None if ids is None else matrix.rows_of(filter(matrix.spans.get, ids))
            rows = matrix.promising_rows(self._query, within)
            cosines = self._nearness(matrix, rows) * matrix.weights[rows]
            if len(rows) > limit * 5:
                best = cosines >= np.partition(cosines, -limit * 5)[-limit * 5]
                rows, cosines = rows[best], cosines[best]
            for cosine, id in sorted(
                zip(cosines.tolist(), matrix.part_ids[rows].tolist(), strict=True)
            ):
                found[id] = -cosine, matrix.spans[id][0]
        return [(found[id][1], id) for id in sorted(found, key=found.__getitem__)[:limit]]

    def of_parts(self, ids: Sequence[int]) -> dict[int, Nearness]:
        found: dict[int, Nearness] = {}
        for matrix in self._matrices:
            if held := list(filter(matrix.spans.get, ids)):
                rows = matrix.rows_of(held)
                nearness = self._nearness(matrix, rows) * matrix.weights[rows]
                starts = np.flatnonzero(matrix.passages[rows] < 0)
                best = np.maximum.reduceat(nearness, starts).tolist()
                found.update(zip(held, map(Nearness, best, nearness[starts].tolist()), strict=True))
        return found

    def of_passages(self, starts: Mapping[int, int], count: int) -> Vectors:
        """Give the nearness of so many passages, of which each part's start at a given place."""
        found = np.zeros(count, np.float32)
        for matrix in self._matrices:
            held = list(filter(matrix.spans.get, starts))
            rows = matrix.rows_of(held)
            is_whole = matrix.passages[rows] < 0
            places = np.array([starts[id] for id in held], np.intp)[is_whole.cumsum() - 1]
            places += matrix.passages[rows]
            found[places[~is_whole]] = self._nearness(matrix, rows[~is_whole])
        return found

    def nearest_places(self, ids: Sequence[int]) -> dict[int, list[int]]:
        """List the places of each part's passages, the nearest first."""
        found: dict[int, list[int]] = {}
        for matrix in self._matrices:
            rows = matrix.rows_of(filter(matrix.spans.get, ids))
            rows = rows[matrix.passages[rows] >= 0]
            rows = rows[
                np.argsort(-self._nearness(matrix, rows) * matrix.weights[rows], kind="stable")
            ]
            for id, place in np.array([matrix.part_ids[rows], matrix.passages[rows]]).T.tolist():
                found.setdefault(id, []).append(place)
        return found

    def likeness_to(self, weights: Mapping[int, float], ids: Sequence[int]) -> dict[int, float]:
        """Tell how like some weighted parts each of the given parts is, as a whole."""
        direction = np.zeros_like(self._query)
        for matrix in self._matrices:
            for id in filter(matrix.spans.get, weights):
                direction += weights[id] * (matrix.vector(matrix.spans[id][1]) - self._mean)
        direction = unit(direction)
        found: dict[int, float] = {}
        for matrix in self._matrices:
            held = list(filter(matrix.spans.get, ids))
            rows = np.array([matrix.spans[id][1] for id in held], np.intp)
            likeness = matrix.cosines(rows, direction) - self._mean @ direction
            found.update(zip(held, likeness.round(4).tolist(), strict=True))
        return found

    def _nearness(self, matrix: Matrix, rows: Rows) -> Vectors:
        cosines = matrix.cosines(rows, self._query)
        return ((cosines - self.usual) / (1 - self.usual)).round(4)
