"""Keeping a repository's objects in packs, rather than in a file and an fsync each."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from verger.shared.limits import MB
from verger.triage.git.program import Git, GitError

_LARGEST_PACKED = MB
_PACK_BYTES = 16 * MB
# Git's own estimate: one of its 256 folders stands for all, and 6,700 loose objects are too many.
_SAMPLE, _TOO_MANY_IN_SAMPLE = ".git/objects/17", 27


def pack_files(git: Git, paths: Iterable[str]) -> None:
    """Store files' bytes as blobs, so that staging them finds nothing left to write."""
    batch = bytearray()
    for content in _contents(f"{git.root}/{path}" for path in paths):
        batch += b"blob\ndata %d\n%b\n" % (len(content), content)
        if len(batch) >= _PACK_BYTES:
            _import(git, batch)
            batch.clear()
    _import(git, batch)


def repack(root: Path) -> None:
    """Pack loose objects if there are many. It only saves space, so a failure is ignored."""
    with suppress(GitError, OSError):
        if len(list((root / _SAMPLE).iterdir())) >= _TOO_MANY_IN_SAMPLE:
            Git(root)("repack", "-d", "-q", "--no-write-bitmap-index")


def _contents(files: Iterable[str]) -> Iterator[bytes]:
    for file in files:
        with suppress(OSError):  # Staging will name a file that cannot be read.
            found = os.lstat(file)
            if stat.S_ISREG(found.st_mode) and found.st_size <= _LARGEST_PACKED:
                with open(file, "rb", buffering=0) as stream:
                    yield stream.read(found.st_size)


def _import(git: Git, batch: bytearray) -> None:
    git("fast-import", "--quiet", "--depth=0", input=bytes(batch), config={"pack.compression": "1"})
