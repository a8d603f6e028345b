"""A connection to NATS that is replaced whenever it is lost.

nats-py can reconnect by itself, but it then sends what it had buffered, long after the sender gave
up, and some errors close it for good. So each connection here gets a client of its own.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import nats.errors
import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg

from verger.shared.bus.transport import UnreachableError
from verger.shared.errors import Code, VergerError
from verger.shared.tasks import wait_at_most

FAULTS = (OSError, nats.errors.Error)
Receiver = Callable[[Msg], Awaitable[None]]

_PING_SECONDS = 1
_PINGS_MISSED = 4
_RETRY_SECONDS = 0.25

log = structlog.get_logger()


class NatsConnection:
    def __init__(self, url: str, user: str | None, password: str | None, inbox: str) -> None:
        self._url, self._user, self._password, self._inbox = url, user, password, inbox
        self._client = Client()
        self._receivers: list[tuple[str, Receiver]] = []
        self._closed = asyncio.Event()

    @property
    def is_up(self) -> bool:
        return self._client.is_connected

    @property
    def client(self) -> Client:
        if not self.is_up:
            raise UnreachableError("NATS is not connected")
        return self._client

    async def open(self, *, first: bool) -> None:
        """Try until NATS answers. At first, settings that can never work are refused instead."""
        reported = None
        while True:
            try:
                return await self._connect()
            except FAULTS as error:
                reason = str(error) or type(error).__name__
                if first and any(word in reason for word in ("Authorization", "invalid")):
                    raise VergerError(
                        Code.INVALID,
                        f"Cannot use NATS ({reason}). "
                        "Check VERGER_NATS_URL and VERGER_NATS_PASSWORD_FILE.",
                    ) from error
                if reason != reported:
                    log.warning("waiting for NATS", reason=reason)
                reported = reason
            await asyncio.sleep(_RETRY_SECONDS)

    async def listen(self, subject: str, receiver: Receiver) -> None:
        """Subscribe, on this connection and all later ones. A receiver must not wait."""
        self._receivers.append((subject, receiver))
        with suppress(UnreachableError, *FAULTS):
            await _subscribe(self.client, subject, receiver)
            await _flush_subscriptions(self.client)

    async def stays_up(self, seconds: float) -> bool:
        """Wait that long, or until the connection is lost."""
        # The client cannot finish closing, and so tell us, while a frozen server owes it a read.
        await wait_at_most(seconds, self._closed)
        return self.is_up

    async def close(self) -> None:
        await _discard(self._client)

    async def _connect(self) -> None:
        client, closed = Client(), asyncio.Event()

        async def on_close() -> None:
            closed.set()

        async def on_error(error: Exception) -> None:
            if client.is_connected:
                log.warning("NATS reported an error", reason=str(error))

        try:
            await client.connect(
                self._url,
                user=self._user,
                password=self._password,
                inbox_prefix=self._inbox,
                allow_reconnect=False,
                max_reconnect_attempts=1,
                reconnect_time_wait=0,
                pending_size=0,
                ping_interval=_PING_SECONDS,
                max_outstanding_pings=_PINGS_MISSED,
                closed_cb=on_close,
                error_cb=on_error,
            )
            # Receivers added from here on subscribe themselves, so nothing may wait in between.
            for subject, receiver in self._receivers:
                await _subscribe(client, subject, receiver)
            self._client, self._closed = client, closed
            await _flush_subscriptions(client)
        except BaseException:
            await _discard(client)
            raise


async def _subscribe(client: Client, subject: str, receiver: Receiver) -> None:
    # A full subscription drops messages. With receivers that never wait, none needs a limit.
    await client.subscribe(subject, cb=receiver, pending_msgs_limit=0, pending_bytes_limit=0)


async def _flush_subscriptions(client: Client) -> None:
    """Return once the server has the subscriptions."""
    # Twice, because nats-py writes a flush's ping ahead of the commands that it still holds.
    for _ in range(2):
        await client.flush(_PING_SECONDS * _PINGS_MISSED)


async def _discard(client: Client) -> None:
    if client.options:
        with suppress(*FAULTS):
            async with asyncio.timeout(1):
                await client.close()
