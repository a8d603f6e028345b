"""The transport for services in separate processes: NATS, with JetStream to keep events."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

import structlog
from nats.aio.msg import Msg

from verger.shared.bus.chunking import (
    IN_PROGRESS,
    LOST,
    PROBE,
    ChunkedRequest,
    Headers,
    is_first_part,
)
from verger.shared.bus.connection import FAULTS, NatsConnection
from verger.shared.bus.stream import ensure_stream, event_receiver, store_event
from verger.shared.bus.transport import EVENTS, Responder, UnreachableError
from verger.shared.errors import Code, VergerError
from verger.shared.secrets import keep_secret
from verger.shared.tasks import Tasks

REPLIES = "verger.reply"
"""Each user's replies arrive under `verger.reply.<user>`, which NATS lets no one else read."""

_HEARTBEAT_SECONDS = 1
_FROZEN_AFTER_BEATS = 6
# NATS 2.9 takes traffic to a client for a sign of life, and drops a frozen one only if left alone.
_LEAVE_ALONE_SECONDS = 8
# NATS closes the connection over a line of 4 KB, and the subject shares it with the reply's.
_SUBJECT_BYTES = 1024

log = structlog.get_logger()


class NatsTransport:
    def __init__(self, url: str, user: str | None, password: str | None) -> None:
        inbox = f"{REPLIES}.{user or 'anonymous'}"
        self._connection = NatsConnection(url, user, password, inbox)
        self._inbox = f"{inbox}.{secrets.token_hex(8)}"
        self._outgoing: dict[str, ChunkedRequest] = {}
        self._incoming: dict[str, ChunkedRequest] = {}
        self._frozen_until: dict[str, float] = {}
        self._on_reconnect: list[Callable[[], None]] = []
        self._tasks = Tasks()

    @classmethod
    async def connect(
        cls, url: str, password_file: Path | None = None, *, makes_stream: bool = True
    ) -> "NatsTransport":
        """Waits for as long as NATS is away. The user's name is in the URL."""
        transport = cls(url, *await asyncio.to_thread(_credentials, url, password_file))
        await transport._connection.listen(f"{transport._inbox}.*", transport._on_reply)
        try:
            await transport._connection.open(first=True)
            if makes_stream:
                await ensure_stream(transport._connection, required=True)
        except BaseException:
            await transport.close()
            raise
        transport._tasks.spawn(transport._stay_connected())
        return transport

    async def request(self, subject: str, payload: bytes, timeout: float) -> bytes:
        frozen = time.monotonic() < self._frozen_until.get(_service(subject), 0)
        if frozen or not self._connection.is_up or len(subject.encode()) > _SUBJECT_BYTES:
            raise UnreachableError(subject)
        # Whoever may answer this caller must not be able to guess where its other replies go.
        reply = f"{self._inbox}.{secrets.token_hex(12)}"
        chunked = ChunkedRequest(subject, partial(self._post, subject, reply))
        self._outgoing[reply] = chunked
        try:
            async with asyncio.timeout(timeout):
                await chunked.send(payload)
                return await chunked.receive()
        finally:
            del self._outgoing[reply]

    async def respond(self, prefix: str, responder: Responder) -> None:
        await self._connection.listen(f"{prefix}.>", partial(self._on_request, responder))

    async def publish(self, subject: str, payload: bytes, id: str) -> None:
        await store_event(self._connection, subject, payload, id)

    async def subscribe(self, listener: Callable[[bytes], None]) -> None:
        await self._connection.listen(f"{EVENTS}.>", event_receiver(listener))

    def on_reconnect(self, callback: Callable[[], None]) -> None:
        self._on_reconnect.append(callback)

    async def close(self) -> None:
        await self._tasks.close()
        self._fail_open_requests()
        await self._connection.close()

    async def _post(self, subject: str, reply: str, data: bytes, headers: Headers) -> None:
        try:
            await self._connection.client.publish(subject, data, reply, headers)
        except (UnreachableError, *FAULTS) as error:
            raise TimeoutError("the connection was lost") from error

    async def _on_reply(self, message: Msg) -> None:
        chunked = self._outgoing.get(message.subject)
        if chunked is None:
            # A late reply shows that a frozen service is running again.
            self._frozen_until.clear()
            return
        no_responder = bool(message.headers and message.headers.get("Status") == "503")
        if no_responder and not chunked.may_have_arrived:
            chunked.on_message(UnreachableError("no responder"))
        elif no_responder or message.headers == LOST:
            chunked.on_message(TimeoutError("the responder went away"))
        else:
            chunked.on_message(message)

    async def _on_request(self, responder: Responder, message: Msg) -> None:
        # NATS lets a sender name any reply subject, and we may publish where the sender may not.
        if not message.reply.startswith(f"{REPLIES}."):
            return
        chunked = self._incoming.get(message.reply)
        if chunked is None:
            chunked = ChunkedRequest(message.subject, partial(self._post, message.reply, ""))
            if not is_first_part(message):
                await chunked.post(b"", LOST)
                return
            self._incoming[message.reply] = chunked
            self._tasks.spawn(self._answer(responder, message.reply, chunked))
        chunked.on_message(message)
        if message.headers == PROBE:
            await chunked.post(b"", IN_PROGRESS)

    async def _answer(self, responder: Responder, reply: str, chunked: ChunkedRequest) -> None:
        try:
            with suppress(TimeoutError):
                payload = await chunked.receive()
                await chunked.send(await responder(chunked.subject, payload))
        finally:
            del self._incoming[reply]

    async def _stay_connected(self) -> None:
        while True:
            while await self._connection.stays_up(_HEARTBEAT_SECONDS):
                await self._probe()
            log.warning("lost the connection to NATS")
            self._fail_open_requests()
            await self._connection.open(first=False)
            await ensure_stream(self._connection)
            log.info("connected to NATS again")
            for callback in self._on_reconnect:
                asyncio.get_running_loop().call_soon(callback)

    async def _probe(self) -> None:
        """Ask about slow requests, so that one to a dead or frozen service fails early."""
        for chunked in list(self._outgoing.values()):
            chunked.silent_beats += 1
            if chunked.silent_beats > _FROZEN_AFTER_BEATS:
                until = time.monotonic() + _LEAVE_ALONE_SECONDS
                self._frozen_until[_service(chunked.subject)] = until
                chunked.on_message(TimeoutError("the responder is frozen"))
            elif chunked.silent_beats > 1:
                chunked.may_have_arrived = True
                with suppress(TimeoutError):
                    await chunked.post(b"", PROBE)

    def _fail_open_requests(self) -> None:
        self._frozen_until.clear()
        for chunked in self._outgoing.values():
            chunked.on_message(TimeoutError("the connection was lost"))


def _service(subject: str) -> str:
    return subject.split(".", 3)[2]


def _credentials(url: str, password_file: Path | None) -> tuple[str | None, str | None]:
    try:
        user = unquote(urlsplit(url).username or "") or None
        password = password_file.read_text().strip() if password_file else None
    except (OSError, ValueError) as error:
        raise VergerError(
            Code.INVALID, f"Check VERGER_NATS_URL and VERGER_NATS_PASSWORD_FILE: {error}"
        ) from error
    keep_secret(password)
    return user, password
