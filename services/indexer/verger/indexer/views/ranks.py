"""The notes that most links lead to, written or not."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from verger.indexer.catalog.batches import yielding_batches
from verger.indexer.catalog.catalog import Catalog
from verger.shared.notes.name_index import key
from verger.shared.paths import CONVENTIONS


class Ghost(NamedTuple):
    """A note that is linked to but not written."""

    target: str
    sources: list[str]


def ghost_key(target: str) -> str:
    """The same for all targets that one new note would resolve."""
    return key(target.rpartition("/")[2])


async def ghosts_of(catalog: Catalog) -> dict[str, Ghost]:
    """By `ghost_key`. The links in the vault's guide are only examples."""
    ghosts: dict[str, Ghost] = {}
    async for paths in yielding_batches(catalog.links.unresolved, 500):
        for path in paths:
            targets = catalog.links.unresolved.get(path, ()) if path != CONVENTIONS else ()
            for name, target in {ghost_key(target): target for target in targets}.items():
                ghosts.setdefault(name, Ghost(target, [])).sources.append(path)
    return ghosts


async def most_wanted(ghosts: dict[str, Ghost], limit: int) -> list[Ghost]:
    ranked = await highest(ghosts, lambda name: len(ghosts[name].sources), limit)
    return [ghosts[name] for name in ranked]


async def highest(names: Iterable[str], score: Callable[[str], int], limit: int) -> list[str]:
    """Best first, and equals in alphabetical order."""
    best: list[tuple[int, str]] = []
    async for batch in yielding_batches(names, 2000):
        best = sorted(best + [(-score(name), name) for name in batch])[:limit]
    return [name for _, name in best]
