"""Moving the tokens and sessions that 0.1.0 kept as JSON into the database."""

from pathlib import Path

from verger.gateway.access.database import AccessDatabase, upsert
from verger.gateway.access.tokens import Token
from verger.shared.access import Role
from verger.shared.messages.base import Message
from verger.shared.messages.vaults import VaultIdentity
from verger.shared.state_files import fsync_path, load_json

_VERSION = 1


class _Token(Message):
    id: str
    name: str
    role: Role
    hash: str
    created: str
    vault: str = ""
    vault_uid: str | None = None


class _TokenFile(Message):
    tokens: list[_Token]


class _Session(Message):
    token_hash: str
    expires: float


class _SessionFile(Message):
    sessions: dict[str, _Session]


def import_json_files(folder: Path, database: AccessDatabase) -> None:
    """Copy the files' rows, then delete the files. After a crash, the next start repeats it."""
    files = folder / "tokens.json", folder / "sessions.json"
    tokens = load_json(files[0], _TokenFile, _VERSION)
    sessions = load_json(files[1], _SessionFile, _VERSION)
    if tokens is None and sessions is None:
        return
    statements = [_converted(old).upsert() for old in (tokens.tokens if tokens else ())]
    statements += [
        upsert("sessions", hash=hash, token_hash=old.token_hash, expires=old.expires)
        for hash, old in (sessions.sessions.items() if sessions else ())
    ]
    database.write_blocking(*statements)
    for file in files:
        file.unlink(missing_ok=True)
    # A file that came back after a power cut would bring revoked tokens back with it.
    fsync_path(folder)


def _converted(old: _Token) -> Token:
    vaults = (VaultIdentity(old.vault, old.vault_uid),) if old.vault_uid else None
    return Token(old.name, old.role, old.hash, vaults, id=old.id, created=old.created)
