"""The HTTP client. It is the standard library's, which starts fast and follows no redirect."""

import os
import select
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import partial
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import IO, Any, Self, TypeVar
from urllib.parse import SplitResult, quote, urlencode, urlsplit

import msgspec

from verger.cli.local_server import own_server, owner_token
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Request, Write, reply_type
from verger.shared.settings import LOOPBACK, Settings

T = TypeVar("T")

CONNECT_SECONDS = 5
# Longer than the server's own deadline, so that its explanation arrives first.
GRACE_SECONDS = 15
# A router or a laptop's sleep can end an idle connection without a word.
KEPT_SECONDS = 15


def ask(route: str, request: Request[T], **more: str) -> T:
    """Send a request by a route such as `GET /api/vaults/{vault}/search`."""
    return Client.from_env().ask(route, request, **more)


class Client:
    def __init__(self, url: str, token: str | None) -> None:
        self.url = url.strip().rstrip("/")
        self._address = _parse(self.url)
        self._token = token.strip() if token else None
        if self._token and not (self._token.isascii() and self._token.isprintable()):
            raise VergerError(Code.INVALID, "VERGER_TOKEN holds stray characters. Copy it again.")

    @classmethod
    def from_env(cls) -> Self:
        settings = Settings.from_env()
        own = own_server(settings)
        url = settings.url.strip().rstrip("/")
        named = url.replace("//localhost:", "//127.0.0.1:")
        if own and (named == own or not os.environ.get("VERGER_URL")):
            return cls(own, settings.token or owner_token(settings))
        return cls(url, settings.token)

    @property
    def is_local(self) -> bool:
        return self._address.hostname in LOOPBACK

    def ask(self, route: str, request: Request[T], **more: str) -> T:
        fields = msgspec.to_builtins(request) | more
        reply: type[T] = reply_type(type(request))
        if isinstance(request, Write):
            return self.write(route, reply, fields, request.timeout)
        headers = _idempotency_key() if request.writes else {}
        return self.call(route, reply, fields, headers, request.timeout)

    def write(
        self, route: str, type_: type[T], fields: Mapping[str, Any], timeout: float, **headers: str
    ) -> T:
        """Send a write to one vault, and send it once more if its outcome is unknown."""
        send = partial(self.call, route, type_, fields, headers | _idempotency_key(), timeout)
        try:
            return send()
        except VergerError as error:
            if error.code is not Code.OUTCOME_UNKNOWN:
                raise
            # The ledger knows the key, so a write that did happen is not made twice.
            with suppress(VergerError):
                return send()
            raise

    def upload(
        self, route: str, request: Request[T], file: IO[bytes], size: int, **headers: str
    ) -> T:
        """Send a file as the raw body, and the request's fields as the query."""
        headers |= {"Content-Type": "application/octet-stream", "Content-Length": str(size)}
        reply: type[T] = reply_type(type(request))
        return self.call(route, reply, msgspec.to_builtins(request), headers, request.timeout, file)

    def call(
        self,
        route: str,
        type_: type[T],
        fields: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float = 10,
        file: IO[bytes] | None = None,
    ) -> T:
        with self.open(route, fields or {}, headers or {}, timeout, file) as response:
            try:
                return msgspec.json.decode(response.read() or b"{}", type=type_)
            except msgspec.DecodeError as error:
                raise self._not_verger(str(error)) from error

    @contextmanager
    def open(
        self,
        route: str,
        fields: Mapping[str, Any],
        headers: Mapping[str, str],
        timeout: float,
        file: IO[bytes] | None = None,
    ) -> Iterator[HTTPResponse]:
        """A successful response, its body still unread."""
        method, target, body = _encode(route, fields, as_query=file is not None)
        sent = {"Content-Type": "application/json", **headers}
        if self._token:
            sent["Authorization"] = f"Bearer {self._token}"
        with self._connection() as connection:
            connection.sock.settimeout(timeout + GRACE_SECONDS)
            try:
                # A server that refuses a large body closes early, and its reply says why.
                with suppress(*([ConnectionError] if file else [])):
                    connection.request(method, self._address.path + target, file or body, sent)
                response = connection.getresponse()
                if response.status >= 300:
                    raise self._refusal(response)
                yield response
            except (OSError, HTTPException) as error:
                lost = f"The server at {self.url} stopped answering ({error})."
                if method == "GET":
                    raise VergerError(Code.UNAVAILABLE, f"{lost} Try again.") from error
                raise VergerError(
                    Code.OUTCOME_UNKNOWN, f"{lost} Check whether the change was made."
                ) from error

    def _connection(self) -> AbstractContextManager[HTTPConnection]:
        return closing(self._connect())

    def _connect(self) -> HTTPConnection:
        kind = HTTPSConnection if self._address.scheme == "https" else HTTPConnection
        try:
            connection = kind(self._address.netloc, timeout=CONNECT_SECONDS, blocksize=2**18)
            connection.connect()
        except (OSError, HTTPException) as error:
            raise VergerError(
                Code.UNAVAILABLE,
                f"No server answers at {self.url} ({error}). Run `verger serve` or set VERGER_URL.",
            ) from error
        return connection

    def _refusal(self, response: HTTPResponse) -> VergerError:
        try:
            error = VergerError.from_body(msgspec.json.decode(response.read(), type=dict))
        except (msgspec.DecodeError, KeyError, ValueError):
            return self._not_verger(f"HTTP {response.status}")
        if error.code is Code.UNAUTHORIZED:
            return VergerError(
                Code.UNAUTHORIZED,
                f"The server at {self.url} needs a valid token. Set VERGER_TOKEN; "
                "`verger token show` prints the owner's on the server's own machine.",
            )
        return error

    def _not_verger(self, detail: str) -> VergerError:
        return VergerError(
            Code.UNAVAILABLE,
            f"The reply from {self.url} is not Verger's ({detail}). Check VERGER_URL.",
        )


class KeptClient(Client):
    """Uses a connection again, which spares a remote server's handshakes."""

    _kept: HTTPConnection | None = None
    _kept_at = 0.0

    @property
    def is_connected(self) -> bool:
        sock = self._kept and self._kept.sock
        # With no request under way, only the end of the connection can arrive.
        is_open = sock and not select.select([sock], [], [], 0)[0]
        return bool(is_open) and time.time() - self._kept_at < KEPT_SECONDS

    @contextmanager
    def _connection(self) -> Iterator[HTTPConnection]:
        if not (self._kept and self.is_connected):
            self._kept = self._connect()
        try:
            yield self._kept
        except BaseException:
            self._kept.close()
            raise
        self._kept_at = time.time()


def _idempotency_key() -> dict[str, str]:
    return {"Idempotency-Key": os.urandom(16).hex()}


def _parse(url: str) -> SplitResult:
    wrong = VergerError(
        Code.INVALID,
        "VERGER_URL must look like http://host:7777, with any token in VERGER_TOKEN instead.",
    )
    try:
        address = urlsplit(url)
        usable = address.hostname and address.port != 0 and address.username is None
    except ValueError:
        raise wrong from None
    if not usable or address.scheme not in ("http", "https"):
        raise wrong
    return address


def _encode(
    route: str, fields: Mapping[str, Any], *, as_query: bool
) -> tuple[str, str, bytes | None]:
    """Fields that the route names go into it; the rest are the query of a GET, or else the body."""
    method, template = route.split(" ")
    named = {key: quote(fields[key], safe="") for key in fields if f"{{{key}}}" in template}
    rest = {key: value for key, value in fields.items() if key not in named}
    target = template.format_map(named)
    if method == "GET" or as_query:
        return method, f"{target}?{urlencode(rest)}" if rest else target, None
    return method, target, msgspec.json.encode(rest) if rest or method == "POST" else None
