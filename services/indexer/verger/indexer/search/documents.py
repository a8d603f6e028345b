"""A file as the search index holds it."""

import re
import zlib
from collections import Counter
from functools import cached_property
from hashlib import blake2b

import msgspec
import tantivy

from verger.indexer.disk.entries import Reading
from verger.indexer.search.snippets import BREAK
from verger.indexer.search.words import PLAIN, STEMMED, for_index
from verger.shared.paths import CONVENTIONS, is_conflict_copy

SCHEMA = (
    tantivy.SchemaBuilder()
    .add_integer_field("id", indexed=True, fast=True)
    .add_boolean_field("counted", indexed=True)  # always true: see `FullTextIndex._counted`
    .add_bytes_field("entry", stored=True)  # with the checksum of its body
    .add_text_field("names", tokenizer_name="plain", index_option="basic")
    .add_text_field("title", tokenizer_name="plain", index_option="basic")
    .add_text_field("text", tokenizer_name="stemmed", index_option="freq")
    .build()
)
ANALYZERS = {"plain": PLAIN, "stemmed": STEMMED}

# A hit shows its title anyway, so the text that snippets are cut from leaves it out.
_TITLE_LINE = re.compile(rf"\n# [^\n{BREAK}]*")


def id_of(path: str) -> int:
    return int.from_bytes(blake2b(path.encode(), digest_size=8).digest(), signed=True)


class Document:
    def __init__(self, reading: Reading) -> None:
        self.path, self.entry, text = reading
        self.id = id_of(self.path)
        self.fields = {"names": "", "title": "", "text": ""}
        self.body = b""
        if note := self.entry and self.entry.note:
            names = for_index(" ".join((note.name, *note.aliases)))
            title = for_index(note.title)
            if not is_conflict_copy(self.path):
                self.fields |= {"names": names, "title": title}
            # The generated guide names every type and status, and would answer to them all.
            if self.path != CONVENTIONS:
                values = (
                    value if isinstance(value, str) else ", ".join(value)
                    for value in note.frontmatter.values()
                )
                body = BREAK.join((text[note.body :], *values))
                self.body = _TITLE_LINE.sub("", f"\n{body}", count=1).encode()
                self.fields["text"] = f"{names} {title} {for_index(body)}"

    @cached_property
    def terms(self) -> dict[str, Counter[str]]:
        """What tantivy will make of each field."""
        return {
            name: Counter((STEMMED if name == "text" else PLAIN).analyze(text))
            for name, text in self.fields.items()
        }

    def for_tantivy(self) -> tantivy.Document:
        document = tantivy.Document()
        document.add_integer("id", self.id)
        document.add_boolean("counted", True)
        document.add_bytes("entry", msgspec.msgpack.encode((self.entry, zlib.crc32(self.body))))
        for name, text in self.fields.items():
            document.add_text(name, text)
        return document
