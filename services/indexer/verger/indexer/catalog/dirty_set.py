"""Work that is put off, so that it can be done in turns."""

from collections.abc import Iterator


class DirtySet(set[str]):
    def take(self, count: int) -> Iterator[str]:
        for _ in range(min(count, len(self))):
            yield self.pop()
        if not self:
            self.clear()  # Emptied by `pop`, a set keeps its whole table.
