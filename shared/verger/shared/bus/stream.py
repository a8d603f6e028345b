"""The JetStream stream that keeps events for subscribers who are away."""

from collections.abc import Callable
from datetime import timedelta

import structlog
from nats.aio.msg import Msg
from nats.js.errors import NotFoundError, ServiceUnavailableError

from verger.shared.bus.chunking import add_part, is_first_part, split
from verger.shared.bus.connection import FAULTS, NatsConnection, Receiver
from verger.shared.bus.transport import EVENTS, UnreachableError
from verger.shared.errors import Code, VergerError

STREAM = "VERGER_EVENTS"
KEPT_FOR = timedelta(days=30)

_ID = "Nats-Msg-Id"
_TIMEOUT_SECONDS = 3

log = structlog.get_logger()


async def ensure_stream(connection: NatsConnection, *, required: bool = False) -> None:
    """Make the stream if it is missing. One that exists stays as its owner has tuned it.

    Requests work without the stream, so only a server that lacks JetStream is ever refused.
    """
    try:
        streams = connection.client.jetstream(timeout=_TIMEOUT_SECONDS)
        try:
            await streams.stream_info(STREAM)
        except NotFoundError:
            await streams.add_stream(
                name=STREAM, subjects=[f"{EVENTS}.>"], max_age=KEPT_FOR.total_seconds()
            )
    except (UnreachableError, *FAULTS) as error:
        if required and isinstance(error, ServiceUnavailableError):
            raise VergerError(
                Code.INVALID, "This NATS server has no JetStream. Start it with --jetstream."
            ) from error
        log.warning("the event stream is not ready", reason=str(error))


async def store_event(connection: NatsConnection, subject: str, payload: bytes, id: str) -> None:
    """Publish to the stream, which drops a message whose id it stored in the last two minutes."""
    try:
        for number, (part, headers) in enumerate(split(payload)):
            headers = {**headers, _ID: f"{id}/{number}"} if headers else {_ID: id}
            await connection.client.jetstream().publish(
                subject, part, _TIMEOUT_SECONDS, headers=headers
            )
    except FAULTS as error:
        await ensure_stream(connection)
        raise UnreachableError(subject) from error


def event_receiver(listener: Callable[[bytes], None]) -> Receiver:
    unfinished: dict[str, list[bytes]] = {}

    async def receive(message: Msg) -> None:
        id = (message.headers or {}).get(_ID, "").partition("/")[0]
        parts = unfinished.pop(id, [])
        if is_first_part(message):
            parts.clear()
        if add_part(parts, message):
            listener(b"".join(parts))
        else:
            unfinished[id] = parts

    return receive
