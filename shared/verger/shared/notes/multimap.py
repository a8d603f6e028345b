"""A map from each key to its paths."""

from bisect import bisect_left, insort
from collections.abc import Collection, Hashable, Sequence
from typing import TypeVar

K = TypeVar("K", bound=Hashable)

_FEW = 16


class Multimap(dict[str, Sequence[str]]):
    """No key is left without a path."""

    def replace_keys(self, path: str, old: Collection[str], new: Collection[str]) -> None:
        """Move a path from the keys that it had to those that it has. Neither may repeat."""
        if old:
            old, new = set(old).difference(new), set(new).difference(old)
        for key in old:
            remove_from(self, key, path)
        for key in new:
            add_to(self, key, path)


def add_to(table: dict[K, Sequence[str]], key: K, value: str) -> None:
    """A few values are held as a tuple, in half the memory of a list and a fifth of a set's.

    More are held as a sorted list, so that one can be found without reading them all.
    """
    held = table.get(key, ())
    if isinstance(held, list):
        insort(held, value)
    else:
        table[key] = (*held, value) if len(held) < _FEW else sorted((*held, value))


def remove_from(table: dict[K, Sequence[str]], key: K, value: str) -> None:
    held = table[key]
    if len(held) == 1:
        del table[key]
    elif isinstance(held, list):
        del held[held.index(value, bisect_left(held, value))]
    else:
        at = held.index(value)
        table[key] = (*held[:at], *held[at + 1 :])
