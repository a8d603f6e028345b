"""A set of paths that need work, which is done a batch at a time."""

from collections.abc import Iterator


class DirtySet(set[str]):
    def take(self, count: int) -> Iterator[str]:
        for _ in range(min(count, len(self))):
            yield self.pop()
        if not self:
            self.clear()  # Emptied by `pop`, a set keeps its whole table.
