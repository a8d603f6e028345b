"""Requests and events as structs.

A request goes to `verger.<audience>.<service>.<vault>.<Name>` as two lines of JSON, the call and
the request. A reply is JSON, behind a `!` if it is an error.
"""

import time
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any, TypeVar, cast, get_type_hints

import msgspec
import structlog

from verger.shared.bus.transport import EVENTS, Transport, UnreachableError
from verger.shared.errors import Code, VergerError
from verger.shared.ids import is_vault_id, unknown_vault
from verger.shared.messages.base import Call, R, Request, VaultRequest, reply_type
from verger.shared.messages.events import AnyEvent, Event

S = TypeVar("S")

Handler = Callable[[S, Any, Call], Awaitable[Any]]
"""`async def name(state, request: SomeRequest, call) -> ItsReply`, or `-> bytes` of its JSON."""

_Bound = tuple[msgspec.json.Decoder[Any], Callable[[Any, Call], Awaitable[Any]]]

_ERROR = b"!"

log = structlog.get_logger()
_encode = msgspec.json.Encoder().encode
_decode_call = msgspec.json.Decoder(Call).decode
_decode_event = msgspec.json.Decoder(AnyEvent).decode


class Bus:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    async def ask(self, request: Request[R], call: Call) -> R:
        """The handler's reply. Its refusal, its absence or its silence is a VergerError."""
        reply = await self.ask_json(request, call)
        return cast(R, msgspec.json.decode(reply, type=reply_type(type(request))))

    async def ask_json(self, request: Request[Any], call: Call) -> bytes:
        """As `ask`, for a caller that only passes the reply on."""
        call = msgspec.structs.replace(call, deadline=time.time() + request.timeout)
        payload = b"\n".join((_encode(call), _encode(request)))
        try:
            reply = await self._transport.request(subject_of(request), payload, request.timeout)
        except (UnreachableError, TimeoutError) as error:
            if request.writes and isinstance(error, TimeoutError):
                raise VergerError(
                    Code.OUTCOME_UNKNOWN,
                    "The write timed out, and may or may not have happened. "
                    "It is safe to send again with the same Idempotency-Key.",
                ) from error
            raise VergerError(
                Code.UNAVAILABLE, f"The {request.service} service is not answering. Try again soon."
            ) from error
        if reply.startswith(_ERROR):
            raise VergerError.from_body(msgspec.json.decode(reply[1:]))
        return reply

    async def serve(self, state: S, handlers: Iterable[Handler[S]]) -> None:
        """Answer the request that each handler's annotation names. Call it once for a service."""
        by_prefix: dict[str, dict[str, _Bound]] = {}
        for handler in handlers:
            hints = get_type_hints(handler)
            request_type = hints["request"]
            if hints["return"] not in (reply_type(request_type), bytes):
                raise TypeError(f"{handler.__name__} must return {reply_type(request_type)}")
            bound = (msgspec.json.Decoder(request_type), partial(handler, state))
            by_prefix.setdefault(_prefix(request_type), {})[request_type.__name__] = bound
        for prefix, table in by_prefix.items():
            await self._transport.respond(prefix, partial(_answer, table))

    async def publish(self, event: Event) -> None:
        """Returns once the event is stored; after a VergerError, publish the same event again."""
        subject = f"{EVENTS}.{_token(event.vault)}.{event.type}"
        try:
            await self._transport.publish(subject, _encode(event), event.id)
        except UnreachableError as error:
            raise VergerError(Code.UNAVAILABLE, "The bus is down. Try again soon.") from error

    async def subscribe(self, listener: Callable[[AnyEvent], None]) -> None:
        """Receive every event from now on, at least once. The listener must not block."""

        def on_payload(payload: bytes) -> None:
            try:
                listener(_decode_event(payload))
            except Exception:
                log.exception("a listener failed")

        await self._transport.subscribe(on_payload)

    def on_reconnect(self, callback: Callable[[], None]) -> None:
        self._transport.on_reconnect(callback)


def subject_of(request: Request[Any]) -> str:
    vault = "all"
    if isinstance(request, VaultRequest):
        if not is_vault_id(request.vault):
            raise unknown_vault(request.vault)
        vault = _token(request.vault)
    return f"{_prefix(type(request))}.{vault}.{type(request).__name__}"


def _prefix(request_type: type[Request[Any]]) -> str:
    return f"verger.{request_type.audience}.{request_type.service}"


def _token(vault: str) -> str:
    return vault.replace(".", "~")


async def _answer(table: dict[str, _Bound], subject: str, payload: bytes) -> bytes:
    name = subject.rpartition(".")[2]
    try:
        handle, request, call = _unpack(table, name, payload)
        # Each request has a task, and so a context, of its own.
        structlog.contextvars.bind_contextvars(request_id=call.id, request=name)
        reply = await handle(request, call)
        return reply if isinstance(reply, bytes) else _encode(reply)
    except VergerError as error:
        failure = error
    except Exception:
        log.exception("a handler failed")
        failure = VergerError(
            Code.INTERNAL, "Verger hit an internal error. Its log has the details."
        )
    return _ERROR + _encode(failure.body())


def _unpack(
    table: dict[str, _Bound], name: str, payload: bytes
) -> tuple[Callable[[Any, Call], Awaitable[Any]], Any, Call]:
    if name not in table:
        raise VergerError(Code.FORBIDDEN, f"{name} is not answered on this subject.")
    decoder, handle = table[name]
    call, _, request = payload.partition(b"\n")
    try:
        return handle, decoder.decode(request), _decode_call(call)
    except msgspec.DecodeError as error:
        raise VergerError(Code.INVALID, f"The request is wrong: {error}") from error
