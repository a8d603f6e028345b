"""Changing a set of files, all or none. The paths are known to lie in the vault."""

import errno
import fcntl
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar

from verger.shared.errors import Code, VergerError
from verger.shared.state_files import fsync_path
from verger.triage.plans import Change
from verger.triage.storage.linux import copy_attributes, exchange, is_open_for_writing
from verger.triage.streamed import Content, SourceChangedError, Streamed, hash_of, opener_of

T = TypeVar("T")

_FSYNCS_AT_ONCE = 16
_FORWARD, _BACK = "do", "undo"
_NO_HARD_LINKS = (errno.EPERM, errno.ENOTSUP, errno.ENOSYS)


class ConcurrentEditError(Exception):
    """An outside editor changed the file after it was read."""


class HalfDoneError(Exception):
    """A write failed midway, and so did taking it back."""


def read(file: Path) -> bytes | None:
    """The file's bytes, or None if there is no such file."""
    return _reading(file, lambda stream: stream.read())


def streamed(file: Path) -> Streamed | None:
    """As `read`, for a file that may be large."""
    return _reading(file, lambda _: Streamed.of_file(file))


def holds(file: Path, content: Content | None) -> bool:
    """Whether the file has this content or, for None, does not exist."""
    return (read(file) if isinstance(content, bytes) else streamed(file)) == content


def _reading(file: Path, use: Callable[[IO[bytes]], T]) -> T | None:
    try:
        with opener_of(file)() as stream:
            if stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
                return use(stream)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except IsADirectoryError:
        pass
    raise VergerError(Code.CONFLICT, f"'{file.name}' is a folder or a device, not a file.")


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
        file, temporary = root / change.path, _temporary(root, entry, change, _FORWARD)
        with suppress(VergerError):  # Something other than a file is at the path now.
            if temporary.exists() and _is_displaced_save(temporary, file, change):
                temporary.replace(file)
    for folder in {(root / change.path).parent for change in changes}:
        for file in folder.glob(f".verger-{entry}-*.tmp"):
            file.unlink()


def make_folder(folder: Path, made: list[Path]) -> None:
    """Make a folder and its missing parents, and add those to `made`."""
    if not folder.is_dir():
        make_folder(folder.parent, made)
        folder.mkdir()
        made.append(folder)
        _inherit_owner(folder, folder.parent.stat())


def remove_folders(made: list[Path]) -> None:
    for folder in reversed(made):
        with suppress(OSError):
            folder.rmdir()


def create(source: Path, target: Path) -> None:
    """Rename, raising FileExistsError rather than replacing."""
    try:
        os.link(source, target)
    except OSError as error:
        if error.errno not in _NO_HARD_LINKS:
            raise
        if os.path.lexists(target):
            raise FileExistsError(target) from None
        source.rename(target)
    else:
        source.unlink()


def _temporary(root: Path, entry: int, change: Change, direction: str) -> Path:
    """The name is the same after a crash, so that `clean_up` knows whose file it is."""
    tag = hash_of(os.fsencode(change.path)).hex()[:16]
    return (root / change.path).with_name(f".verger-{entry}-{direction}-{tag}.tmp")


def _is_displaced_save(temporary: Path, file: Path, change: Change) -> bool:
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
    try:
        for change in changes:
            if change.after is not None:
                make_folder(temporaries[change.path].parent, made)
                _stage(root, change, change.after, temporaries[change.path])
        fsync_all([temporaries[change.path] for change in changes if change.after is not None])
        for change in sorted(changes, key=lambda change: change.after is None):
            swap(root / change.path, change, temporaries[change.path])
            swapped.append(change)
    except HalfDoneError:
        temporaries.clear()  # One may be an editor's save, for `clean_up` to put back.
        raise
    finally:
        for temporary in temporaries.values():
            with suppress(OSError):
                temporary.unlink()
    fsync_all(list({file.parent for file in (*made, *temporaries.values())}))


def _stage(root: Path, change: Change, content: Content, temporary: Path) -> None:
    mode = 0o666 if change.mode is None else change.mode
    with open(temporary, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as stream:
        if isinstance(content, bytes):
            stream.write(content)
        else:
            try:
                content.copy_to(stream)
            except SourceChangedError:
                raise ConcurrentEditError(change.path) from None
    original = root / (change.moved_from or change.path)
    try:
        model = original.stat()
        copy_attributes(original, temporary)
    except FileNotFoundError:
        model = temporary.parent.stat()
    _inherit_owner(temporary, model)
    if change.mode is not None:
        # Some network and FAT mounts have one mode for all files, and refuse to set any.
        with suppress(PermissionError):
            temporary.chmod(change.mode)


def _inherit_owner(path: Path, model: os.stat_result) -> None:
    """Copy the group, and the owner too if this is root, since only root may give a file away."""
    with suppress(PermissionError):
        os.chown(path, model.st_uid if os.geteuid() == 0 else -1, model.st_gid)


def swap(file: Path, change: Change, temporary: Path) -> None:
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


def _remove(file: Path, change: Change, aside: Path) -> None:
    """Move the file aside and check it there, since an editor may save at any moment."""
    file.rename(aside)
    with _after_first_change():
        if not _is_closed_and_holds(aside, change.before):
            create(aside, file)
            raise ConcurrentEditError(change.path)


def _replace(file: Path, change: Change, temporary: Path) -> None:
    """Exchange the file with the new one, and put it back if an editor has just saved it."""
    if not exchange(temporary, file):
        temporary.replace(file)
        return
    with _after_first_change():
        if _is_closed_and_holds(temporary, change.before):
            return
        exchange(temporary, file)
        # The editor may have saved yet again meanwhile. Its newest save must be the one that stays.
        superseded = not _is_closed_and_holds(temporary, change.after)
        while superseded:
            exchange(temporary, file)
            superseded = temporary.stat().st_mtime_ns > file.stat().st_mtime_ns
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


def _is_closed_and_holds(file: Path, content: Content | None) -> bool:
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


def fsync_all(paths: list[Path]) -> None:
    """Fsync many paths at once, which a file system serves with one flush."""
    if len(paths) < _FSYNCS_AT_ONCE:
        for path in paths:
            fsync_path(path)
    else:
        with ThreadPoolExecutor(_FSYNCS_AT_ONCE) as pool:
            list(pool.map(fsync_path, paths))
