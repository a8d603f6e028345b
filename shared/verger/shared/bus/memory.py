"""The transport for services that share one process."""

import asyncio
from collections.abc import Callable

from verger.shared.bus.transport import Responder, UnreachableError
from verger.shared.tasks import Tasks


class MemoryTransport:
    def __init__(self) -> None:
        self._responders: dict[str, Responder] = {}
        self._listeners: list[Callable[[bytes], None]] = []
        self._tasks = Tasks()

    async def request(self, subject: str, payload: bytes, timeout: float) -> bytes:
        responder = self._responders.get(".".join(subject.split(".", 3)[:3]))
        if responder is None:
            raise UnreachableError(subject)
        reply: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()

        async def answer() -> None:
            result = await responder(subject, payload)
            if not reply.done():
                reply.set_result(result)

        self._tasks.spawn(answer())
        async with asyncio.timeout(timeout):
            return await reply

    async def respond(self, prefix: str, responder: Responder) -> None:
        self._responders[prefix] = responder

    async def publish(self, subject: str, payload: bytes, id: str) -> None:
        for listener in self._listeners:
            listener(payload)

    async def subscribe(self, listener: Callable[[bytes], None]) -> None:
        self._listeners.append(listener)

    def on_reconnect(self, callback: Callable[[], None]) -> None:
        """There is no connection to lose."""

    async def close(self) -> None:
        self._responders.clear()
        self._listeners.clear()
        await self._tasks.close()
