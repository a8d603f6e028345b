"""Builds the link graph around one note, or among the best-linked notes."""

import heapq
from collections.abc import Iterator

from verger.indexer.catalog.batches import yielding_batches
from verger.indexer.catalog.catalog import Catalog
from verger.indexer.catalog.missing_notes import highest, missing_key, missing_notes, most_linked
from verger.indexer.indexer import Indexer
from verger.shared.messages.base import Call
from verger.shared.messages.views import GetGraph, Graph, Node
from verger.shared.notes.names import name_of
from verger.shared.paths import CONVENTIONS, note_path

NodeId = tuple[str, bool]
"""A path or an unresolved target, and whether it is the latter."""


async def get_graph(indexer: Indexer, request: GetGraph, call: Call) -> Graph:
    vault = indexer.vault(request.vault, call)
    catalog = vault.catalog
    # One more than was asked for shows whether any were left out.
    if request.path is None:
        nodes = await _best_linked(catalog, request.limit + 1)
    else:
        path, _ = await vault.read(note_path(request.path))
        nodes = await _around(catalog, path, request.depth, request.limit + 1)
    return await _build_graph(catalog, nodes[: request.limit], truncated=len(nodes) > request.limit)


async def _best_linked(catalog: Catalog, limit: int) -> list[NodeId]:
    def degree(path: str) -> int:
        tables = (catalog.links.inbound, catalog.links.outbound, catalog.links.unresolved)
        return sum([len(table.get(path, ())) for table in tables])

    paths = await highest(filter(CONVENTIONS.__ne__, catalog.notes), degree, limit)
    ghosts = await most_linked(await missing_notes(catalog), limit)
    ranked = heapq.merge(
        ((-degree(path), False, path) for path in paths),
        ((-len(ghost.sources), True, ghost.target) for ghost in ghosts),
    )
    return [(id, is_ghost) for _, is_ghost, id in ranked][:limit]


async def _around(catalog: Catalog, centre: str, depth: int, limit: int) -> list[NodeId]:
    """List the nodes within `depth` links of a note, nearest first."""
    found = {(centre, False): (centre, False)}
    frontier = [centre]
    for _ in range(depth):
        inner, frontier = frontier, []
        async for paths in yielding_batches(inner, 100):
            for node in (node for path in paths for node in _neighbours(catalog, path, limit)):
                if _identity(node) not in found:
                    found[_identity(node)] = node
                    frontier += [] if node[1] else [node[0]]
                if len(found) == limit:
                    return list(found.values())
    return list(found.values())


def _neighbours(catalog: Catalog, path: str, limit: int) -> Iterator[NodeId]:
    yield from _targets(catalog, path)
    for source in sorted(catalog.links.inbound.get(path, [])[:limit]):
        yield source, False


def _targets(catalog: Catalog, path: str) -> Iterator[NodeId]:
    yield from ((target, False) for target in catalog.links.outbound.get(path, ()))
    yield from ((target, True) for target in catalog.links.unresolved.get(path, ()))


def _identity(node: NodeId) -> NodeId:
    return (missing_key(node[0]), True) if node[1] else node


async def _build_graph(catalog: Catalog, nodes: list[NodeId], *, truncated: bool) -> Graph:
    graph = Graph([], [], truncated)
    positions = {_identity(node): at for at, node in enumerate(nodes)}
    async for batch in yielding_batches(enumerate(nodes), 200):
        for at, (id, is_ghost) in batch:
            # A link may also lead to a file that was skipped.
            note = None if is_ghost else catalog.notes.get(id)
            title, kind = (note.title, note.type) if note else (name_of(id), None)
            graph.nodes.append(Node(id, title, kind, is_ghost))
            ends = dict.fromkeys(map(_identity, _targets(catalog, id))) if note else ()
            graph.edges += [(at, positions[end]) for end in ends if end in positions]
    return graph
