"""Converting exported conversations to notes. Everything here blocks.

A note that was imported is never changed. When a later export has more of a conversation, or one
is too long for a note, the further turns go to a further note that links to the one before.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from hashlib import sha256

from verger.shared import clock, limits
from verger.shared.errors import VergerError
from verger.shared.messages.imports import ExportFormat, ImportProgress
from verger.shared.notes import frontmatter
from verger.shared.notes.markdown import outline, splice
from verger.shared.notes.names import kebab, name_of
from verger.shared.paths import is_markdown
from verger.shared.schema import Schema
from verger.triage.importing import chats
from verger.triage.importing.archive import CONVERSATIONS, Export
from verger.triage.importing.chats import Conversation, Turn
from verger.triage.importing.inert_turns import inert_turn
from verger.triage.importing.naming import UniquePaths, safe_name
from verger.triage.ledger.receipts import Receipt, latest_receipts
from verger.triage.writing.vault import WritableVault

_FOLDER = "conversations"
_SOURCE = "import:conversations"
"""The receipts of this source have a conversation's id as their path."""

# A character takes up to four bytes, and the frontmatter and later appends need room too.
_NOTE_BYTES = limits.NOTE_BYTES * 3 // 4
_PIECE_CHARS = _NOTE_BYTES // 4
_FILE_ID = re.compile(r"file[-_][A-Za-z0-9]+")
_SUFFIXES = {b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg", b"GIF8": ".gif", b"%PDF": ".pdf"}


def holds_conversations(export: Export) -> bool:
    """Whether this is ChatGPT's or Claude's export. Other tools write a conversations.json too."""
    try:
        return _format(export) is not None
    except VergerError:
        if any(map(is_markdown, export.paths)):
            return False
        raise


def _format(export: Export) -> ExportFormat | None:
    items = (item for path in _lists(export) for item, _ in chats.read_array(export.root / path))
    return next(filter(None, map(chats.format_of, items)), None)


def _lists(export: Export) -> list[str]:
    return sorted(filter(CONVERSATIONS.fullmatch, export.paths))


class ConversationConverter:
    def __init__(
        self, export: Export, converted: Export, vault: WritableVault, schema: Schema
    ) -> None:
        self._export, self._converted = export, converted
        self._format = _format(export) or "chatgpt"
        self._is_kebab = schema.naming == "kebab"
        existing = (each.name for each in vault.root.iterdir() if each.name.lower() == _FOLDER)
        self.folder = min(existing, default=_FOLDER if self._is_kebab else _FOLDER.capitalize())
        earlier = latest_receipts(vault.history)
        self._earlier = {id: each for (source, id), each in earlier.items() if source == _SOURCE}
        used = (receipt.went for receipt in earlier.values())
        self._unique = UniquePaths(used, "-" if self._is_kebab else " ")
        self._files = {
            found[0]: path
            for path in export.paths
            if (found := _FILE_ID.match(posixpath.basename(path)))
        }
        self._attached: dict[str, str] = {}
        """The new path of each file that a conversation shows, by its path in the export."""
        self.receipts: list[Receipt] = []
        self.unchanged = 0

    def run(self, progress: ImportProgress) -> ExportFormat:
        lists = _lists(self._export)
        progress.total = sum((self._export.root / path).stat().st_size for path in lists)
        for path in lists:
            for number, (item, size) in enumerate(chats.read_array(self._export.root / path), 1):
                conversation = chats.read_conversation(item)
                if conversation is None:
                    self._export.leave_out(f"{path} #{number}", "Verger cannot read its form.")
                elif not conversation.turns:
                    self._export.leave_out(f"{path}: {conversation.title}", "It has no messages.")
                else:
                    self._convert(conversation)
                progress.done += size
        for path in sorted(set(self._export.paths) - {*lists, *self._attached}):
            self._export.leave_out(path, "It is not part of any new conversation.")
        return self._format

    def _convert(self, conversation: Conversation) -> None:
        turns, earlier = conversation.turns, self._earlier.get(conversation.id)
        known = earlier.counted["turns"] if earlier else 0
        if earlier and earlier.hash != _digest(turns[:known]):
            # An earlier message was edited, so this is another version of the whole conversation.
            known = 0
        if known == len(turns):
            self.unchanged += 1
            return
        path = earlier.went if earlier else None
        for body in _bodies(map(self._section, turns[known:])):
            path = self._write(conversation, body, follows=path)
        receipt = Receipt(
            _SOURCE, conversation.id, _digest(turns), path or "", {"turns": len(turns)}
        )
        self._earlier[conversation.id] = receipt
        self.receipts.append(receipt)

    def _write(self, conversation: Conversation, body: str, follows: str | None) -> str:
        started = (conversation.started or clock.now()).date()
        name = f"{started} {safe_name(conversation.title)}"
        if self._is_kebab:
            name = f"{started}-{kebab(safe_name(conversation.title)) or 'untitled'}"
        path = self._unique.take(self.folder, name, ".md")
        # Of all that is active in Obsidian, only a Templater command works in frontmatter too.
        title = conversation.title[:300].replace("<%", "< %")
        properties = {
            "type": "conversation",
            "title": f"{title} (continued)" if follows else title,
            "date": str(started),
            "updated": str((conversation.updated or clock.now()).date()),
            "source": f"{self._format}-export",
            "conversation": conversation.id[:300].replace("<%", "< %"),
        }
        if follows:
            properties["follows"] = f"[[{name_of(follows)}]]"
        text = f"{frontmatter.edit('', properties)}\n{body}"
        self._converted.new_file(path).write_bytes(text.encode())
        return path

    def _section(self, turn: Turn) -> Iterator[str]:
        """The turn under its speaker's heading, in pieces that each fit a note."""
        files = [self._attach(id, name) for id, name in turn.files]
        for start in range(0, len(turn.text) or 1, _PIECE_CHARS):
            text = _safe(turn.text[start : start + _PIECE_CHARS])
            yield "\n\n".join(filter(None, [f"## {turn.speaker}", *files, text])) + "\n"
            files = []

    def _attach(self, id: str, name: str) -> str:
        """Bring in a file that came with a turn, and return the line that shows it."""
        source = self._files.get(id)
        if source is None:
            return _safe(f"Attached, and not in the export: {safe_name(name)}")
        if source not in self._attached:
            file = self._export.root / source
            with file.open("rb") as stream:
                head = stream.read(4)
            # Newer exports call every file `.dat`. None may become a note or a canvas.
            suffix = next((end for magic, end in _SUFFIXES.items() if head.startswith(magic)), "")
            suffix = suffix or posixpath.splitext(name)[1] or file.suffix
            suffix = f".{kebab(suffix)[:10] or 'dat'}"
            suffix = ".txt" if suffix in (".md", ".canvas", ".base") else suffix
            self._attached[source] = f"{self.folder}/attachments/{id[:100]}{suffix}"
            file.rename(self._converted.new_file(self._attached[source]))
        return f"![[{posixpath.basename(self._attached[source])}]]"


def _bodies(sections: Iterator[Iterator[str]]) -> Iterator[str]:
    """Join the turns into as few notes as the size limit allows."""
    pieces: list[str] = []
    size = 0
    for piece in (piece for section in sections for piece in section):
        length = len(piece.encode()) + 1
        if pieces and size + length > _NOTE_BYTES:
            yield "\n".join(pieces)
            pieces, size = [], 0
        pieces.append(piece)
        size += length
    yield "\n".join(pieces)


def _safe(text: str) -> str:
    """Escaping HTML can uncover a fence or a heading, so this goes on until nothing changes."""
    text = _contained(text) if text else ""
    while (inert := inert_turn(text)) != text:
        text = _contained(inert)
    return text


def _contained(text: str) -> str:
    """Keep a turn under its speaker: lower its headings, and close a block that it leaves open."""
    end = "\n\n## End"
    blocks = outline(text + end)
    if blocks[-1].start != len(text) + 2:
        fence = re.match("`{3,}|~{3,}", text[blocks[-1].start :].lstrip())
        return _contained(f"{text}\n{fence[0]}") if fence else chats.fenced(text)
    headings = (block for block in blocks[:-1] if block.kind in ("H1", "H2"))
    return splice(text, ((start, stop, _lowered(text[start:stop])) for _, start, stop in headings))


def _lowered(heading: str) -> str:
    lines = heading.strip().split("\n")
    words = " ".join(lines[:-1]) if lines[1:] else lines[0].lstrip("#").strip()
    return f"### {words}\n"


def _digest(turns: Sequence[Turn]) -> bytes:
    hash = sha256()
    for turn in turns:
        hash.update(f"{turn.speaker}\0{turn.text}\0".encode())
    return hash.digest()
