"""Reading a git blob as a stream, so that its size does not matter."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from verger.triage.git.program import GitError, environment

# Git would otherwise map a whole pack, and load any blob under 512 MB in one piece.
_IN_PIECES = {
    "core.bigFileThreshold": "1m",
    "core.packedGitWindowSize": "1m",
    "core.packedGitLimit": "8m",
}


@contextmanager
def open_blob(root: Path, id: str) -> Iterator[IO[bytes]]:
    """Raises GitError, when the block ends, if the repository lacks the blob."""
    with subprocess.Popen(
        ["git", "cat-file", "blob", id],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment(_IN_PIECES) | {"GIT_DIR": str(root / ".git")},
    ) as process:
        assert process.stdout
        yield process.stdout
    if process.returncode:
        raise GitError(f"The repository has no object {id}.")
