"""Changing a set of files, all or none. The paths are known to lie in the vault.

Paths are mostly plain strings here: in a write of many files, `Path` costs as much as the disk.
"""

import errno
import fcntl
import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from verger.shared.errors import Code, VergerError
from verger.shared.paths import is_excluded
from verger.shared.state_files import fsync_path
from verger.triage.plans import Change
from verger.triage.storage.linux import copy_attributes, exchange, is_open_for_writing
from verger.triage.streamed import Content, SourceChangedError, Streamed, hash_of

T = TypeVar("T")

_FILES_AT_ONCE = 16
_PAGE_BYTES = 4096
_FORWARD, _BACK = "do", "undo"
_NO_HARD_LINKS = (errno.EPERM, errno.ENOTSUP, errno.ENOSYS)


class ConcurrentEditError(Exception):
    """An outside editor changed the file after it was read."""


class HalfDoneError(Exception):
    """A write failed midway, and so did taking it back."""


def read(file: str | Path, at_most: int = sys.maxsize) -> bytes | None:
    """The file's bytes, or its first `at_most`. None if there is no such file."""
    with _opened(file) as found:
        if found is None:
            return None
        descriptor, size = found
        content = b""
        # Only an empty read tells of the end, since the file may be growing.
        while piece := os.read(descriptor, min(max(size, _PAGE_BYTES), at_most - len(content))):
            content += piece
        return content


def streamed(file: str | Path) -> Streamed | None:
    """As `read`, for a file that may be large."""
    with _opened(file) as found, suppress(FileNotFoundError):
        return found and Streamed.of_file(file)
    return None


def holds(file: str | Path, content: Content | None) -> bool:
    """Whether the file has this content or, for None, does not exist."""
    found = read(file, len(content) + 1) if isinstance(content, bytes) else streamed(file)
    return found == content


@contextmanager
def _opened(file: str | Path) -> Iterator[tuple[int, int] | None]:
    """A regular file's descriptor and size, or None if there is no such file."""
    try:
        # Without O_NONBLOCK, a named pipe would hold the vault's queue for ever.
        descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK)
    except (FileNotFoundError, NotADirectoryError):
        yield None
        return
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            name = os.path.basename(file)
            raise VergerError(Code.CONFLICT, f"'{name}' is a folder or a device, not a file.")
        yield descriptor, status.st_size
    finally:
        os.close(descriptor)


def walk(root: Path, folder: str = "", *, skip_unreadable: bool = True) -> Iterator[str]:
    """The paths of all but folders below a folder of a vault. Follows no symlink that it finds."""
    folders = [os.path.join(folder, "")]
    for inner in folders:
        try:
            with os.scandir(root / inner) as listing:
                items = [item for item in listing if not is_excluded(item.name)]
        except OSError:
            if skip_unreadable:
                continue
            raise
        for item in items:
            if item.is_dir(follow_symlinks=False):
                folders.append(f"{inner}{item.name}/")
            else:
                yield inner + item.name


def lock(folder: Path, name: str) -> int:
    """Become a folder's one writer, until the descriptor is closed or the process ends."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        os.close(descriptor)
        if not isinstance(error, BlockingIOError):
            raise
        raise VergerError(
            Code.UNAVAILABLE, f"Another Verger is writing to {name}. Stop that one first."
        ) from None
    return descriptor


def apply(
    root: Path, entry: int, changes: Sequence[Change], require_root: Callable[[], None]
) -> None:
    """Make the changes durable. After ConcurrentEditError or OSError, none of them has happened."""
    made: list[Path] = []
    swapped: list[Change] = []
    require_root()
    try:
        _apply(root, entry, changes, made, swapped, _FORWARD)
    except (ConcurrentEditError, OSError):
        require_root()
        _roll_back(root, entry, swapped)
        remove_folders(made)
        raise
    finally:
        require_root()


def clean_up(root: Path, entry: int, changes: Sequence[Change]) -> None:
    """Remove an interrupted write's temporary files, and put back any editor's save among them."""
    for change in changes:
        file, temporary = f"{root}/{change.path}", _temporary(root, entry, change, _FORWARD)
        with suppress(VergerError):  # Something other than a file is at the path now.
            if os.path.exists(temporary) and _is_displaced_save(temporary, file, change):
                os.replace(temporary, file)
    for folder in {(root / change.path).parent for change in changes}:
        for leftover in folder.glob(f".verger-{entry}-*.tmp"):
            leftover.unlink()


def make_folder(folder: Path, made: list[Path]) -> None:
    """Make a folder and its missing parents, and add those to `made`."""
    if not folder.is_dir():
        make_folder(folder.parent, made)
        folder.mkdir()
        made.append(folder)
        _inherit_owner(folder, folder.stat(), folder.parent.stat())


def remove_folders(made: list[Path]) -> None:
    for folder in reversed(made):
        with suppress(OSError):
            folder.rmdir()


def create(source: str | Path, target: str | Path) -> None:
    """Rename, raising FileExistsError rather than replacing."""
    try:
        os.link(source, target)
    except OSError as error:
        if error.errno not in _NO_HARD_LINKS:
            raise
        if os.path.lexists(target):
            raise FileExistsError(target) from None
        os.rename(source, target)
    else:
        os.unlink(source)


def _temporary(root: Path, entry: int, change: Change, direction: str) -> str:
    """The name is the same after a crash, so that `clean_up` knows whose file it is."""
    tag = hash_of(os.fsencode(change.path)).hex()[:16]
    folder = os.path.dirname(f"{root}/{change.path}")
    return f"{folder}/.verger-{entry}-{direction}-{tag}.tmp"


def _is_displaced_save(temporary: str, file: str, change: Change) -> bool:
    """Whether the swap was made, and took out something that Verger had not read."""
    is_known = holds(temporary, change.before) or holds(temporary, change.after)
    return not is_known and holds(file, change.after)


def _apply(
    root: Path,
    entry: int,
    changes: Sequence[Change],
    made: list[Path],
    swapped: list[Change],
    direction: str,
) -> None:
    """Write temporary files and swap them in, deletions last, so no moved file is absent."""
    temporaries = {change.path: _temporary(root, entry, change, direction) for change in changes}
    written = {change.path: change for change in changes if change.after is not None}
    try:
        for folder in dict.fromkeys(map(os.path.dirname, written)):
            make_folder(root / folder, made)
        for path, change in written.items():
            _stage(root, change, temporaries[path])
        fsync_all([temporaries[path] for path in written])
        for change in sorted(changes, key=lambda change: change.after is None):
            swap(f"{root}/{change.path}", change, temporaries[change.path])
            swapped.append(change)
    except HalfDoneError:
        temporaries.clear()  # One may be an editor's save, for `clean_up` to put back.
        raise
    finally:
        _for_each(_discard, list(temporaries.values()))
    fsync_all(list({os.path.dirname(file) for file in (*map(str, made), *temporaries.values())}))


def _stage(root: Path, change: Change, temporary: str) -> None:
    """Write a change's new content, with the owner and attributes of the file that it replaces."""
    mode = 0o666 if change.mode is None else change.mode
    with open(temporary, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as stream:
        if isinstance(change.after, Streamed):
            try:
                change.after.copy_to(stream)
            except SourceChangedError:
                raise ConcurrentEditError(change.path) from None
        else:
            stream.write(change.after or b"")
    original = f"{root}/{change.moved_from or change.path}"
    try:
        model = os.stat(original)
        copy_attributes(original, temporary)
    except FileNotFoundError:
        model = os.stat(os.path.dirname(temporary))
    status = os.stat(temporary)
    is_given_away = _inherit_owner(temporary, status, model)
    # The umask takes bits off the mode, and so may a change of owner.
    if change.mode is not None and (is_given_away or stat.S_IMODE(status.st_mode) != mode):
        # Some network and FAT mounts have one mode for all files, and refuse to set any.
        with suppress(PermissionError):
            os.chmod(temporary, mode)


def _inherit_owner(path: str | Path, status: os.stat_result, model: os.stat_result) -> bool:
    """Copy the group, and the owner too if this is root. Tells whether either differed."""
    owner = (model.st_uid if os.geteuid() == 0 else status.st_uid, model.st_gid)
    if differs := owner != (status.st_uid, status.st_gid):
        with suppress(PermissionError):
            os.chown(path, *owner)
    return differs


def _discard(temporary: str) -> None:
    with suppress(OSError):
        os.unlink(temporary)


def swap(file: str, change: Change, temporary: str) -> None:
    """Put one change in place. Afterwards `temporary` names whatever it displaced."""
    try:
        if change.before is None:
            create(temporary, file)
        elif not holds(file, change.before):
            raise ConcurrentEditError(change.path)
        elif change.after is None:
            _remove(file, change, temporary)
        else:
            _replace(file, change, temporary)
    except (FileExistsError, FileNotFoundError):
        raise ConcurrentEditError(change.path) from None


def _remove(file: str, change: Change, aside: str) -> None:
    """Move the file aside and check it there, since an editor may save at any moment."""
    os.rename(file, aside)
    with _after_first_change():
        if not _is_closed_and_holds(aside, change.before):
            create(aside, file)
            raise ConcurrentEditError(change.path)


def _replace(file: str, change: Change, temporary: str) -> None:
    """Exchange the file with the new one, and put it back if an editor has just saved it."""
    if not exchange(temporary, file):
        os.replace(temporary, file)
        return
    with _after_first_change():
        if _is_closed_and_holds(temporary, change.before):
            return
        exchange(temporary, file)
        # The editor may have saved yet again meanwhile. Its newest save must be the one that stays.
        superseded = not _is_closed_and_holds(temporary, change.after)
        while superseded:
            exchange(temporary, file)
            superseded = os.stat(temporary).st_mtime_ns > os.stat(file).st_mtime_ns
    raise ConcurrentEditError(change.path)


@contextmanager
def _after_first_change() -> Iterator[None]:
    """Turn a disk failure into HalfDoneError, since the file has already changed."""
    try:
        yield
    except (FileExistsError, FileNotFoundError):
        raise
    except OSError as error:
        raise HalfDoneError(error.strerror) from error


def _is_closed_and_holds(file: str, content: Content | None) -> bool:
    """Whether the file has this content, and no editor is in the middle of saving it."""
    return not is_open_for_writing(file) and holds(file, content)


def _roll_back(root: Path, entry: int, swapped: list[Change]) -> None:
    for change in reversed(swapped):
        try:
            _apply(root, entry, [change.reversed()], [], [], _BACK)
        except ConcurrentEditError:
            continue  # What an editor has saved over it since is theirs.
        except OSError as error:
            raise HalfDoneError(error.strerror) from error


def fsync_all(paths: Sequence[str | Path]) -> None:
    """Fsync many paths at once, which a file system serves with one flush."""
    _for_each(fsync_path, paths)


def _for_each(call: Callable[[T], None], paths: Sequence[T]) -> None:
    """Make a call that waits for the disk on each path, in several threads if there are many."""

    def call_on(part: Sequence[T]) -> None:
        for path in part:
            call(path)

    if len(paths) < _FILES_AT_ONCE:
        call_on(paths)
    else:
        with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
            list(pool.map(call_on, (paths[n::_FILES_AT_ONCE] for n in range(_FILES_AT_ONCE))))
