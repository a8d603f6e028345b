"""A file as the full-text index holds it."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from hashlib import blake2b
from typing import Self

import msgspec
import tantivy

from verger.indexer.disk.entries import Reading
from verger.indexer.search.dates import days_in_other_forms
from verger.indexer.search.parts import Part, extracted_parts, note_parts
from verger.indexer.search.passages import TASK, URL
from verger.indexer.search.words import PLAIN, PREPARED, for_index
from verger.shared.paths import CONVENTIONS, is_conflict_copy

SCHEMA = (
    tantivy.SchemaBuilder()
    .add_integer_field("id", indexed=True, fast=True)
    .add_integer_field("file", indexed=True, fast=True)
    .add_text_field("names", tokenizer_name="plain", index_option="basic")
    .add_text_field("title", tokenizer_name="plain", index_option="basic")
    .add_text_field("text", tokenizer_name="prepared", index_option="freq")
    .add_text_field("urls", tokenizer_name="plain", index_option="basic")
    # `EVERY_PART`, the states of its tasks, and a hash of each line, to recognise boilerplate.
    .add_text_field("marks", tokenizer_name="whitespace", index_option="basic")
    .build()
)
ANALYZERS = {"plain": PLAIN, "prepared": PREPARED}
EVERY_PART = "part"

_BOXES = (" [ ]", " [x]", " [X]", " [/]")


def file_id(path: str) -> int:
    return _hash(path.encode())


class Document:
    """A file's names and parts. With no `version`, it stands for a file to be removed."""

    def __init__(
        self,
        path: str,
        version: str = "",
        names: str = "",
        title: str = "",
        parts: Iterable[Part] = (),
    ) -> None:
        self.path, self.version, self.names, self.title = path, version, names, title
        self.file_id = file_id(path)
        self.parts = {_hash(msgspec.msgpack.encode((path, names, title, p))): p for p in parts}
        """By an id that follows from the content, so that an unchanged part is left alone."""
        self._fields: dict[int, dict[str, str]] = {}
        self._terms: dict[int, dict[str, Counter[str]]] = {}

    @classmethod
    def of_reading(cls, reading: Reading) -> Self:
        path, entry, text = reading
        if not (entry and (note := entry.note or entry.extract)):
            return cls(path)
        if entry.extract:
            return cls(path, entry.etag, note.name, note.title, extracted_parts(text))
        # The generated guide names every type and status, and would answer to them all.
        parts = [Part("")] if path == CONVENTIONS else note_parts(note, text)
        if is_conflict_copy(path):
            return cls(path, entry.etag, parts=parts)
        return cls(path, entry.etag, " ".join((note.name, *note.aliases)), note.title, parts)

    def prepare_fields(self) -> None:
        """Do now what is slow about indexing the document."""
        self._fields = {id: self.fields(id) for id in self.parts}

    def fields(self, id: int) -> dict[str, str]:
        """Give the text of each tantivy field, for one part."""
        if id in self._fields:
            return self._fields[id]
        part = self.parts[id]
        values = (line.partition(": ")[2] for line in part.properties.split("\n"))
        text = "\n".join((part.text, *values))
        urls = " ".join(URL.findall(text)) if "://" in text else ""
        days = " ".join(days_in_other_forms(self.names, text))
        names, title = for_index(self.names), for_index(self.title)
        is_first = id == next(iter(self.parts))
        lines = filter(
            None, map(bytes.strip, f"{part.text}\n{part.properties}".encode().split(b"\n"))
        )
        boxes = TASK.findall(text) if any(map(text.__contains__, _BOXES)) else ()
        tasks = ("done" if box in "xX" else "open" for box in boxes)
        return {
            "names": names if is_first else "",
            "title": title if is_first else "",
            "text": f"{names} {title} {for_index(URL.sub('', text) if urls else text)}"
            + (days and f" {for_index(days)}"),
            "urls": urls and for_index(urls),
            "marks": " ".join((EVERY_PART, *tasks, *map(str, map(zlib.crc32, lines)))),
        }

    def for_tantivy(self, id: int) -> tantivy.Document:
        document = tantivy.Document()
        document.add_integer("id", id)
        document.add_integer("file", self.file_id)
        for name, text in self.fields(id).items():
            if text:
                document.add_text(name, text)
        return document

    @property
    def terms(self) -> dict[int, dict[str, Counter[str]]]:
        """Count the terms that tantivy will make of each field of each part."""
        if len(self._terms) < len(self.parts):
            self._terms = {id: self._terms.get(id) or self._count_terms(id) for id in self.parts}
        return self._terms

    def reuse_terms(self, older: "Document") -> None:
        """Take what an older version has counted, as an append changes few of a note's parts."""
        self._terms = {id: older._terms[id] for id in self.parts if id in older._terms}

    def _count_terms(self, id: int) -> dict[str, Counter[str]]:
        analyze: dict[str, Callable[[str], list[str]]] = {
            "text": PREPARED.analyze,
            "marks": str.split,
        }
        return {
            name: Counter(analyze.get(name, PLAIN.analyze)(text))
            for name, text in self.fields(id).items()
        }


def _hash(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)
