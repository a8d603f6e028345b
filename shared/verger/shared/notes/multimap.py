"""A map from each key to a list of paths."""

from collections.abc import Collection


class Multimap(dict[str, list[str]]):
    """It holds lists, since sets would take several times the memory. No list is empty."""

    def replace_keys(self, path: str, old: Collection[str], new: Collection[str]) -> None:
        """Move a path from the keys that it had to those that it has. Neither may repeat."""
        if old:
            old, new = set(old).difference(new), set(new).difference(old)
        for key in old:
            self[key].remove(path)
            if not self[key]:
                del self[key]
        for key in new:
            if key in self:
                self[key].append(path)
            else:
                self[key] = [path]
