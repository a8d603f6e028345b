"""How a command knows that a URL is this machine's own server, and may be sent its token.

A port says nothing: a tunnel or another user's program can listen on any. So the server keeps its
address in a file of its private state, and holds a lock on that file for as long as it runs.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from verger.shared.errors import Code, VergerError
from verger.shared.settings import Settings

_LOOPBACK_FOR_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1", "localhost": "127.0.0.1"}


@contextmanager
def sole_server(settings: Settings) -> Iterator[None]:
    """Refuse a second server on one state folder, before it touches the first one's files."""
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (settings.home / ".lock").open("a") as stream:
        if not _lockf(stream.fileno(), os.F_TLOCK):
            where = own_server(settings) or "an address not yet open"
            raise VergerError(
                Code.CONFLICT,
                f"Verger is already serving {settings.home}, at {where}. "
                "Stop it, or give this one another VERGER_HOME.",
            )
        yield


@contextmanager
def announced(settings: Settings) -> Iterator[None]:
    host = _LOOPBACK_FOR_WILDCARD.get(settings.host, settings.host)
    _address_file(settings).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _address_file(settings).open("a") as stream:
        # A second gateway on the same state leaves the first one's address standing.
        if settings.port and _lockf(stream.fileno(), os.F_TLOCK):
            stream.truncate(0)
            stream.write(f"http://{f'[{host}]' if ':' in host else host}:{settings.port}")
            stream.flush()
        yield


def own_server(settings: Settings) -> str | None:
    """The URL of the server that is running on this state, if one is."""
    try:
        with _address_file(settings).open() as stream:
            return None if _lockf(stream.fileno(), os.F_TEST) else stream.read()
    except OSError:
        return None


def owner_token(settings: Settings) -> str | None:
    try:
        return settings.owner_token_file.read_text().strip()
    except FileNotFoundError:
        return None


def _address_file(settings: Settings) -> Path:
    return settings.state("gateway") / "address"


def _lockf(descriptor: int, command: int) -> bool:
    """False if another process holds the lock."""
    try:
        os.lockf(descriptor, command, 0)
    except (BlockingIOError, PermissionError):
        return False
    return True
