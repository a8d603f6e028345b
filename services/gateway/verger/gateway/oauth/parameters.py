"""Reading OAuth's parameters, and the vault that a `resource` names."""

import asyncio
import re
from importlib import import_module
from urllib.parse import parse_qsl

from verger.gateway.oauth.errors import OAuthError
from verger.shared.ids import is_vault_id

_MOST_PARAMETERS = 30


def parse_parameters(text: str) -> dict[str, str]:
    """Parse a query or a form. As OAuth has it, an empty value is absent and a repeat an error."""
    try:
        pairs = parse_qsl(text, errors="strict", max_num_fields=_MOST_PARAMETERS)
    except ValueError as error:
        raise OAuthError("invalid_request", "The parameters are not a URL-encoded form.") from error
    if len(dict(pairs)) < len(pairs):
        raise OAuthError("invalid_request", "A parameter is given twice. Give each once.")
    return dict(pairs)


def vault_named_by(resource: str, server: str) -> str:
    """Give the id of the vault whose MCP address this is, or refuse it."""
    pattern = rf"(?i:{re.escape(server)})/api/vaults/([^/?#]+)/mcp/?(\?[^#]*)?"
    if not (match := re.fullmatch(pattern, resource)) or not is_vault_id(match[1]):
        raise OAuthError(
            "invalid_target",
            f"`resource` must be a vault's MCP address, {server}/api/vaults/VAULT/mcp. "
            "If that is not this server's address, set VERGER_PUBLIC_URL.",
        )
    return match[1]


async def load_validation() -> None:
    """Import Authlib off the event loop. It is large, and many servers never use OAuth."""
    await asyncio.to_thread(import_module, "verger.gateway.oauth.validation")
