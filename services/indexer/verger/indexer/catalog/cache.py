"""Saves a catalog to one file and loads it again, so that a restart parses and resolves nothing.

The file may be out of date: the rescan that follows finds what has changed. It is a pickle, since
that keeps one copy of a path that many tables share. Only the catalog's own classes are loaded.
"""

import pickle
import zlib
from collections.abc import Iterator
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import structlog

from verger.indexer.catalog.catalog import Catalog, Table
from verger.indexer.disk.entries import Entry, ReadSettings
from verger.shared.heap import freeze_heap
from verger.shared.notes.parse import PARSER_VERSION, Parsed
from verger.shared.obsidian import ObsidianSettings
from verger.shared.rules import Guard, Rules
from verger.shared.schema import NoteType, Schema
from verger.shared.visibility import Reason

_FIELDS = Entry.__struct_fields__ + Parsed.__struct_fields__ + Schema.__struct_fields__
# Raise the first number when a table changes its shape or its meaning.
_FORMAT = f"7 {PARSER_VERSION} {version('verger')} {_FIELDS}\n".encode()
_CLASSES = (Entry, Parsed, Reason, ReadSettings, Rules, Schema, NoteType, Guard, ObsidianSettings)
_ITEMS = 1000
"""A table is pickled in slices of this size, between which other threads can run."""
_CHECKSUM_BYTES = 4

log = structlog.get_logger()


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return {(each.__module__, each.__name__): each for each in _CLASSES}[module, name]


def save_catalog(file: Path, head: tuple[Rules, ReadSettings], tables: list[Table]) -> None:
    """Blocks. The tables must not change meanwhile. A failure costs only time at the next start."""
    temporary = file.with_suffix(".tmp")
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with temporary.open("w+b") as stream:
            stream.write(_FORMAT)
            pickler = pickle.Pickler(stream, pickle.HIGHEST_PROTOCOL)
            # Early releases of Python 3.11 would pickle an enum as a call of `getattr`.
            pickler.dispatch_table = {Reason: lambda reason: (Reason, (reason.value,))}
            pickler.dump(head)
            for number, table in enumerate(tables):
                for part in _slices(table):
                    pickler.dump((number, part))
            pickler.dump(None)
            stream.write(_checksum(stream, stream.tell()))
        temporary.replace(file)
    except OSError as error:
        log.warning("the catalog was not cached", reason=error.strerror)


def load_catalog(file: Path, catalog: Catalog) -> None:
    """Fill an empty catalog, unless the file is absent, damaged or in another format. Blocks."""
    try:
        stream = file.open("rb")
    except OSError:
        return
    with stream:
        size = max(0, stream.seek(0, 2) - _CHECKSUM_BYTES)
        is_sound = _checksum(stream, size) == stream.read()
        stream.seek(0)
        if not is_sound or stream.readline(len(_FORMAT)) != _FORMAT:
            log.info("rebuilding a catalog", cache=file.parent.name)
            return
        unpickler, tables = _Unpickler(stream), catalog.tables()
        rules, catalog.read_settings = unpickler.load()
        catalog.set_rules(rules)
        for number, part in iter(unpickler.load, None):
            tables[number].update(part)
            freeze_heap()
    catalog.lookalikes_due.update(catalog.notes)


def _slices(table: Table) -> Iterator[Any]:
    keys = iter(table)
    while part := list(islice(keys, _ITEMS)):
        yield {key: table[key] for key in part} if isinstance(table, dict) else part


def _checksum(stream: BinaryIO, size: int) -> bytes:
    """The checksum of the first `size` bytes. It leaves the stream just after them."""
    stream.seek(0)
    checksum = 0
    while data := stream.read(min(size - stream.tell(), 1 << 20)):
        checksum = zlib.crc32(data, checksum)
    return checksum.to_bytes(_CHECKSUM_BYTES)
