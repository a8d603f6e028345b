"""File operations that Python has only on Linux. Elsewhere they do nothing."""

import ctypes
import errno
import fcntl
import os
import signal
import sys
from contextlib import suppress

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2
_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP)

_renameat2 = getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None)


def exchange(one: str, other: str) -> bool:
    """Have two files trade names in one step. Returns False where that cannot be done."""
    if _renameat2 is None:
        return False
    first, second = os.fsencode(one), os.fsencode(other)
    if _renameat2(_AT_FDCWD, first, _AT_FDCWD, second, _RENAME_EXCHANGE) == 0:
        return True
    if (number := ctypes.get_errno()) in _UNSUPPORTED:
        return False
    raise OSError(number, os.strerror(number))


def copy_attributes(source: str, target: str) -> None:
    """Copy the extended attributes that may be copied. Tags and access lists are among them."""
    if sys.platform == "linux":
        with suppress(OSError):
            for name in os.listxattr(source):
                with suppress(OSError):
                    os.setxattr(target, name, os.getxattr(source, name))


def is_open_for_writing(file: str) -> bool:
    """Find out by asking for a read lease, which only the file's owner may do."""
    if sys.platform != "linux":
        return False
    descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK)
    try:
        # A writer that comes during the lease is announced by SIGIO, which would end the process.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    finally:
        os.close(descriptor)
    return False
