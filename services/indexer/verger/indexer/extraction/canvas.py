"""Reading a JSON Canvas, as Obsidian saves it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import msgspec

from verger.indexer.extraction.extracted import Extracted, from_sections
from verger.shared.notes.links import find_links, is_attachment

_HEADING_MARK = re.compile(r"^#{1,6}[ \t]+", re.MULTILINE)
_NOT_IN_A_NAME = re.compile(r"[#*`\[\]|^<>%]")
_LINE_WITH_A_WORD = re.compile(r"^[^\w\n]*+\w.*", re.MULTILINE)
_NAME_CHARS = 60


class _Node(msgspec.Struct):
    """A card or a group. A card that shows a file is left out, since that file may be hidden."""

    id: str | int = ""
    type: str = ""
    x: float = 0
    y: float = 0
    text: str | None = None
    url: str | None = None
    label: str | None = None
    file: str = ""

    @property
    def words(self) -> str:
        return _HEADING_MARK.sub("", self.text or self.url or self.label or "").strip()

    @property
    def name(self) -> str:
        found = _LINE_WITH_A_WORD.search(self.words)
        first_line = _NOT_IN_A_NAME.sub("", found[0] if found else "")
        return " ".join(first_line.split())[:_NAME_CHARS].strip() or "untitled"


class _Edge(msgspec.Struct, rename="camel"):
    from_node: str | int = ""
    to_node: str | int = ""
    label: str | None = None


class _Canvas(msgspec.Struct):
    nodes: list[_Node] = []
    edges: list[_Edge] = []


def extract(data: bytes) -> Extracted:
    try:
        canvas = msgspec.json.decode(data.decode("utf-8-sig").strip() or "{}", type=_Canvas)
    except (ValueError, RecursionError) as error:
        return Extracted(problem=f"It is not a valid canvas ({error}). Save it again in Obsidian.")
    extracted = from_sections(_sections(canvas))
    linked = (link.target for node in canvas.nodes for link in find_links(node.text or ""))
    targets = dict.fromkeys((*linked, *(node.file for node in canvas.nodes)))
    extracted.files = tuple(filter(is_attachment, targets))
    return extracted


def _sections(canvas: _Canvas) -> Iterator[tuple[str, str]]:
    """The cards from top to bottom, each followed by the labels of the arrows that leave it."""
    nodes = sorted((node for node in canvas.nodes if node.words), key=lambda each: (each.y, each.x))
    names = {node.id: node.name for node in nodes}
    arrows = defaultdict(list)
    for edge in canvas.edges:
        if edge.label:
            arrows[edge.from_node].append(f"{edge.label} → {names.get(edge.to_node, 'a file')}")
    headings: Counter[str] = Counter()
    for node in nodes:
        heading = f"{'Group' if node.type == 'group' else 'Card'}: {node.name}"
        headings[heading] += 1
        number = f" ({headings[heading]})" if headings[heading] > 1 else ""
        yield heading + number, "\n\n".join([node.words, *arrows.pop(node.id, ())])
