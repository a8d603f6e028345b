"""One client's stream of events."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from aiohttp import web

from verger.gateway.access.checks import is_still_valid
from verger.gateway.events.feed import EVERY_VAULT, Item, frame
from verger.gateway.state import RequestContext
from verger.shared.access import Permission
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Request, Text
from verger.shared.messages.events import Resync, VaultMounted, VaultUnmounted, VaultUpdated
from verger.shared.messages.vaults import ListVaults, ResolveVault

EVENT_STREAM = "text/event-stream"
KEEP_ALIVE_SECONDS = 15
STALLED_SECONDS = 60

_MAY_CHANGE_IDS = (VaultMounted, VaultUnmounted, VaultUpdated, Resync)


class FollowEvents(Request[bytes]):
    """Follow the events of one vault or of all, from `Last-Event-ID` if it is given."""

    permission = Permission.READ

    vault: Text | None = None


async def follow_events(context: RequestContext, request: FollowEvents) -> web.StreamResponse:
    gateway, http = context.gateway, context.http

    def is_allowed() -> bool:
        return http.transport is not None and is_still_valid(gateway, http, context.caller)

    cursor = _Cursor(context, request.vault)
    response = web.StreamResponse(headers={"Content-Type": EVENT_STREAM, "X-Accel-Buffering": "no"})
    with suppress(TimeoutError, ConnectionError):
        async with gateway.streams.hold(is_allowed):
            await cursor.open()
            await response.prepare(http)
            async for frames in cursor.frames():
                if not is_allowed():
                    break
                async with asyncio.timeout(STALLED_SECONDS):
                    await response.write(frames)
    if http.transport and http.transport.get_write_buffer_size():
        # A polite close would wait for a client that is not reading.
        http.transport.abort()
    return response


class _Cursor:
    """A position in the feed, and the vaults whose events pass."""

    def __init__(self, context: RequestContext, asked: str | None) -> None:
        self._context = context
        self._feed = context.gateway.feed
        self._asked = asked
        self._restricted = context.call.principal.vaults is not None
        self._vaults: set[str] | None = None
        """Their present ids, or None for all."""
        self._position = self._feed.end
        self._opening = f"id: {self._feed.newest_id}\n\n".encode()

    async def open(self) -> None:
        self._vaults = await self._resolve()
        last = self._context.http.headers.get("Last-Event-ID")
        if not last:
            return
        position = self._feed.position_after(last)
        # Events go by id, and an id that has changed may have been another vault's.
        if position is None or self._ids_may_have_changed(self._feed.since(position) or []):
            self._opening = self._resync()
        else:
            self._position, self._opening = position, b"\n"

    async def frames(self) -> AsyncIterator[bytes]:
        yield b"retry: 1000\n" + self._opening
        followed = True
        while followed:
            try:
                async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                    frames, followed = await self._next()
            except TimeoutError:
                frames = b": still here\n\n"
            yield frames

    async def _next(self) -> tuple[bytes, bool]:
        """Wait for the next frames. Also tell whether any vault is left to follow."""
        while True:
            await self._feed.wait_past(self._position)
            items = self._feed.since(self._position)
            own = [item for item in items or [] if self._passes(item)]
            if items is None or self._ids_may_have_changed(items) or (self._restricted and own):
                before = self._vaults
                if not await self._resolve_again():
                    return b"".join(i.frame for i in own if i.kind is VaultUnmounted), False
                if items is None or self._vaults != before:
                    return self._resync(), True
            self._position += len(items)
            if own:
                return b"".join(item.frame for item in own), True

    def _passes(self, item: Item) -> bool:
        return self._vaults is None or item.vault in self._vaults or item.vault == EVERY_VAULT

    def _ids_may_have_changed(self, items: list[Item]) -> bool:
        return self._vaults is not None and any(item.kind in _MAY_CHANGE_IDS for item in items)

    def _resync(self) -> bytes:
        self._position = self._feed.end
        vault = min(self._vaults) if self._vaults and len(self._vaults) == 1 else EVERY_VAULT
        return frame(Resync(vault=vault), self._feed.newest_id)

    async def _resolve_again(self) -> bool:
        """Update the vaults' ids; False if none is left. While the indexer is away, they stand."""
        try:
            self._vaults = await self._resolve()
        except VergerError as error:
            return error.code is Code.UNAVAILABLE
        return True

    async def _resolve(self) -> set[str] | None:
        if self._asked:
            return {(await self._context.ask(ResolveVault(self._asked))).id}
        if not self._restricted:
            return None
        # A vault that redirects to another answers nothing under its own id.
        if ids := {each.id for each in await self._context.ask(ListVaults()) if not each.alias_of}:
            return ids
        raise VergerError(Code.FORBIDDEN, "This token's vaults are gone. Ask for a new token.")
