"""Finds the notes that are linked to but not written, and ranks them."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from verger.indexer.catalog.batches import yielding_batches
from verger.indexer.catalog.catalog import Catalog
from verger.shared.notes.name_index import key
from verger.shared.paths import CONVENTIONS


class MissingNote(NamedTuple):
    """A note that is linked to but not written."""

    target: str
    sources: list[str]


def missing_key(target: str) -> str:
    """The key shared by all link targets that one new note would resolve."""
    return key(target.rpartition("/")[2])


async def missing_notes(catalog: Catalog) -> dict[str, MissingNote]:
    """Collect them by `missing_key`, leaving out the example links in the vault's guide."""
    missing: dict[str, MissingNote] = {}
    async for paths in yielding_batches(catalog.links.unresolved, 500):
        for path in paths:
            targets = catalog.links.unresolved.get(path, ()) if path != CONVENTIONS else ()
            for name, target in {missing_key(target): target for target in targets}.items():
                missing.setdefault(name, MissingNote(target, [])).sources.append(path)
    return missing


async def most_linked(missing: dict[str, MissingNote], limit: int) -> list[MissingNote]:
    ranked = await highest(missing, lambda name: len(missing[name].sources), limit)
    return [missing[name] for name in ranked]


async def highest(names: Iterable[str], score: Callable[[str], int], limit: int) -> list[str]:
    """The `limit` names with the highest scores, best first. Ties are in alphabetical order."""
    best: list[tuple[int, str]] = []
    async for batch in yielding_batches(names, 2000):
        best = sorted(best + [(-score(name), name) for name in batch])[:limit]
    return [name for _, name in best]
