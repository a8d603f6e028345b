"""Fetching the metadata of a client whose id is a URL, without opening a way into the network.

A stranger chooses the URL. So the address is checked as each socket is made, after any DNS lookup,
and no redirect or proxy is followed. Only IPv4 is used: a home's own IPv6 addresses look public.
"""

import asyncio
import re
import socket
import ssl
from ipaddress import ip_address

import aiohttp
import msgspec

from verger.gateway.oauth.clients import ClientMetadata, parse_metadata
from verger.gateway.oauth.errors import OAuthError
from verger.shared.limits import KB

DOCUMENT_BYTES = 16 * KB
FETCH_SECONDS = 5

_URL = re.compile(r"https://[\w.-]{1,253}(:[0-9]{1,5})?(/(?!\.\.?(/|$))[\w.~%@+=:-]+)+/?", re.ASCII)
_QUERY = re.compile(r"\?[\w.~%&=+-]*$", re.ASCII)
_URL_CHARS = 500


def is_document_url(client_id: str) -> bool:
    return len(client_id) <= _URL_CHARS and bool(_URL.fullmatch(_QUERY.sub("", client_id)))


def is_public(address: str) -> bool:
    ip = ip_address(address)
    return ip.version == 4 and ip.is_global and not ip.is_multicast


async def fetch_metadata(url: str) -> ClientMetadata:
    try:
        document = msgspec.json.decode(await _download(url))
    except (aiohttp.ClientError, OSError, ValueError, RecursionError) as error:
        # One sentence for every cause, so that the reply tells nothing about the network.
        raise OAuthError(
            "invalid_client",
            f"The client's description cannot be read from {url}. It must be JSON of at most "
            f"{DOCUMENT_BYTES // KB} KB, at a public HTTPS address that does not redirect.",
        ) from error
    if not isinstance(document, dict) or document.get("client_id") != url:
        raise OAuthError("invalid_client", f"The description at {url} is of another client.")
    return parse_metadata(document)


async def _download(url: str) -> bytes:
    connector = aiohttp.TCPConnector(
        family=socket.AF_INET,
        socket_factory=_public_socket,
        ssl=await asyncio.to_thread(ssl.create_default_context),
    )
    async with (
        asyncio.timeout(FETCH_SECONDS),
        aiohttp.ClientSession(connector=connector, auto_decompress=False) as session,
        session.get(url, allow_redirects=False, headers={"Accept-Encoding": "identity"}) as reply,
    ):
        body = b""
        async for chunk in reply.content.iter_chunked(DOCUMENT_BYTES):
            body += chunk
            if reply.status != 200 or len(body) > DOCUMENT_BYTES:
                raise ValueError("not a small, successful reply")
        return body


def _public_socket(address: aiohttp.AddrInfoType) -> socket.socket:
    family, kind, protocol, _, (host, *_) = address
    if not is_public(host):
        raise PermissionError(f"{host} is not a public address")
    return socket.socket(family, kind, protocol)
