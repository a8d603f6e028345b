"""Vault ids, which are also folder names, URL segments and subject tokens."""

import re

from verger.shared import limits
from verger.shared.errors import Code, VergerError

_ID = re.compile(rf"[a-z0-9._-]{{1,{limits.VAULT_ID_CHARS}}}")


def is_vault_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None and text not in ("all", ".", "..")


def vault_id(text: str) -> str:
    """Trim and lower-case an id that a person typed. Raises INVALID if it cannot be an id."""
    folded = text.strip().lower()
    if not is_vault_id(folded):
        raise VergerError(
            Code.INVALID,
            f"{text[:200]!r} cannot be a vault id. Use up to {limits.VAULT_ID_CHARS} of a-z, 0-9, "
            "'.', '_' and '-'; 'all', '.' and '..' are reserved.",
        )
    return folded


def unknown_vault(id: str) -> VergerError:
    return VergerError(
        Code.NOT_FOUND, f"No vault is called {id[:200]!r}. `verger vault list` shows them all."
    )
