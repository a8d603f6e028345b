"""Git's index lock, signed, so that after a crash Verger can tell its own locks from others'."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from verger.triage.git.program import GitError
from verger.triage.storage.disk import create, read

SCRATCH = "verger-scratch-"
"""The prefix of Verger's temporary files in a git folder."""

_SIGNATURE = b"verger "


@contextmanager
def index_lock(control: Path, common: Path, branch_lock: Path) -> Iterator[None]:
    """Hold the index lock. It names the branch lock that is taken inside it, for `release`."""
    lock, draft = control / "index.lock", control / f"{SCRATCH}lock"
    refuse_locked(control, branch_lock)
    draft.write_bytes(_SIGNATURE + os.fsencode(branch_lock.name))
    try:
        create(draft, lock)
    except FileExistsError:
        draft.unlink()
        raise _locked(lock) from None
    try:
        yield
    except OSError:
        # dulwich leaves the lock of a file that it could not flush.
        _release_inner(common, [branch_lock])
        raise
    finally:
        lock.unlink(missing_ok=True)


def refuse_locked(control: Path, branch_lock: Path) -> None:
    for lock in (control / "index.lock", branch_lock):
        if lock.exists():
            raise _locked(lock)


def release(control: Path, common: Path) -> None:
    """Remove the locks and scratch files of a crashed Verger. Hold the vault's folder first."""
    for scratch in control.glob(f"{SCRATCH}*"):
        scratch.unlink()
    signed = read(control / "index.lock") or b""
    if signed.startswith(_SIGNATURE):
        branch = os.fsdecode(signed.removeprefix(_SIGNATURE))
        branch_locks = (lock for lock in common.glob("refs/heads/**/*.lock") if lock.name == branch)
        _release_inner(common, branch_locks)
        (control / "index.lock").unlink()


def _release_inner(common: Path, branch_locks: Iterable[Path]) -> None:
    # Only dulwich locks objects.
    for lock in (*common.glob("objects/??/*.lock"), *branch_locks):
        lock.unlink(missing_ok=True)


def _locked(lock: Path) -> GitError:
    return GitError(
        f"Git's {lock.name} exists. If no git command is running in the vault, delete that file."
    )
