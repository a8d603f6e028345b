"""From an HTTP request to the struct that its route names."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import unquote_to_bytes

import msgspec
from aiohttp import web
from aiohttp.http import HttpProcessingError

from verger.gateway.route import Route
from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Request


async def read_request(route: Route, http: web.Request) -> Request[Any]:
    # A link to the web app may carry any query: it is the page's own.
    ignored = route.loose_url or (route.method == "GET" and route.public)
    query = {} if ignored else _query(route, http)
    only_query = bool(route.method == "GET" or route.own_body)
    given = query if only_query else await read_object(http)
    fixed = {**query, **http.match_info}
    for field, header in route.headers.items():
        if header in http.headers:
            fixed[field] = _ascii(header, ",".join(http.headers.getall(header)))
    for field, value in fixed.items():
        if given.get(field, value) != value:
            raise _invalid(f"`{field}` is given twice, with different values. Give it once.")
    fields = given | fixed
    try:
        # A query holds only text, which must be read as the numbers and flags that it spells.
        request: Request[Any] = msgspec.convert(fields, route.request, strict=not only_query)
    except msgspec.ValidationError as error:
        raise _invalid(
            f"The request is wrong: {str(error)[:300]}. /api/openapi.json describes its fields."
        ) from error
    return request


async def read_object(http: web.Request) -> dict[str, Any]:
    """The body as a JSON object, whatever its content type claims."""
    text = await read_text(http)
    try:
        body = msgspec.json.decode(text.strip() or "{}")
    except msgspec.DecodeError as error:
        raise _invalid(f"The body is not JSON ({error}). Correct it and send it again.") from error
    except RecursionError as error:
        raise _too_deep() from error
    if not isinstance(body, dict):
        raise _invalid("The body must be a JSON object, in braces.")
    _check_depth(body)
    return body


async def read_text(http: web.Request) -> str:
    try:
        return (await read_bytes(http, limits.BODY_BYTES, limits.BODY_SECONDS)).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise _invalid("The body is not UTF-8. Save it as UTF-8 and send it again.") from error


async def read_bytes(http: web.Request, limit: int, seconds: float) -> bytes:
    if (http.content_length or 0) > limit:
        raise too_large(limit)
    if limit != http.client_max_size:
        http = http.clone(client_max_size=limit)
    try:
        async with body_errors(seconds):
            return await http.read()
    except web.HTTPRequestEntityTooLarge as error:
        raise too_large(limit) from error


@asynccontextmanager
async def body_errors(seconds: float) -> AsyncIterator[None]:
    """Refuse a body that is broken, or that takes longer than this to read."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError as error:
        raise VergerError(
            Code.TOO_SLOW, f"The body took over {seconds} s to arrive. Send it again."
        ) from error
    except (web.RequestPayloadError, HttpProcessingError, ConnectionError) as error:
        raise _invalid("The body is cut short or wrongly encoded. Send it again.") from error


def idempotency_key(http: web.Request) -> str:
    key = _ascii("Idempotency-Key", http.headers.get("Idempotency-Key", ""))
    if len(key) > limits.KEY_CHARS:
        raise _invalid(f"An Idempotency-Key has at most {limits.KEY_CHARS} characters. Use a UUID.")
    return key


def _query(route: Route, http: web.Request) -> dict[str, Any]:
    try:
        unquote_to_bytes(http.raw_path).decode()
    except UnicodeError as error:
        raise _invalid("The URL is not UTF-8. Percent-encode it as UTF-8.") from error
    query = dict(http.query)
    if len(query) < len(http.query):
        raise _invalid("The query names a parameter twice. Give each once.")
    # Ignoring `?dryRun=true` would make the very change that its sender meant to avoid.
    if route.method != "GET" and (stray := query.keys() - route.query):
        raise _invalid(f"`{min(stray)[:100]}` is not read from the query. Put it in the JSON body.")
    return query


def _check_depth(body: dict[str, Any]) -> None:
    level: list[Any] = [body]
    for _ in range(limits.JSON_DEPTH):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if isinstance(inner, (dict, list))
        ]
        if not level:
            return
    raise _too_deep()


def _ascii(header: str, value: str) -> str:
    if not value.isascii():
        raise _invalid(f"The {header} header must be ASCII.")
    return value


def _invalid(message: str) -> VergerError:
    return VergerError(Code.INVALID, message)


def _too_deep() -> VergerError:
    return _invalid(f"The body nests deeper than {limits.JSON_DEPTH} levels. Flatten it.")


def too_large(limit: int) -> VergerError:
    return VergerError(Code.TOO_LARGE, f"A body holds at most {limit // limits.MB} MB. Send less.")
