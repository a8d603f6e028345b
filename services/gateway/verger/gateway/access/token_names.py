"""The names of tokens. A name signs Log bullets, so it must not read as markup or as another's."""

import itertools
import re
import unicodedata
from collections.abc import Container

from verger.shared.access import SERVER, Role
from verger.shared.errors import Code, VergerError

OWNER = "owner"
"""The id and the name of the owner's own token."""
MCP_CLIENT = "mcp-client"
"""Signs what a model writes through `verger mcp` when that was given no token."""

_RESERVED = (SERVER.name, MCP_CLIENT)
_NOT_FOR_CLIENTS = (*_RESERVED, "capture")
_STEM_CHARS = 40


def checked_name(text: str, role: Role) -> str:
    """Normalise a name that a person chose, or refuse it."""
    name = unicodedata.normalize("NFC", text.strip())
    plain = all(c in " ._@-" or unicodedata.category(c)[0] in "LMN" for c in name)
    if not plain or not name[:1].isalnum():
        raise VergerError(
            Code.INVALID,
            "A token's name signs what it writes. Start it with a letter or a digit, "
            "and use only those, spaces and . _ @ -",
        )
    if name.casefold() in _RESERVED or (name.casefold() == OWNER and role is not Role.OWNER):
        raise VergerError(Code.INVALID, f"The name {name!r} is reserved. Choose another.")
    return name


def unique_name(client: str, taken: Container[str]) -> str:
    """Name a token after its client: `claude-code`, then `claude-code-2`. `taken` is casefolded."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", client).casefold())
    stem = "-".join(words)[:_STEM_CHARS].rstrip("-") or "client"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken and name not in _NOT_FOR_CLIENTS)
