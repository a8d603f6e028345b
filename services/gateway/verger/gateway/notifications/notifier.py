"""Collecting events into batches, each of which becomes one notification.

A notification holds counts, vault ids and links. It names no note and no run, since their names
come from their text.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from enum import Enum

import structlog
from yarl import URL

from verger.gateway.notifications.targets import send
from verger.shared import limits
from verger.shared.bus import Bus
from verger.shared.errors import VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.events import (
    CaptureFinished,
    Event,
    InboxProposed,
    SyncFailed,
    VaultSynced,
)
from verger.shared.messages.vaults import ListVaults
from verger.shared.settings import Settings
from verger.shared.tasks import Tasks
from verger.shared.wording import count

log = structlog.get_logger()


class Topic(Enum):
    """What a notification counts, what it says of that, and the web app's tab for it."""

    PROPOSAL = "new proposal", "to review", "inbox"
    CONFLICT = "sync conflict", "to resolve", "inbox"
    CAPTURE = "capture", "failed", "runs"
    SYNC = "timed sync", "failed", "doctor"


Batch = Counter[tuple[str, Topic]]


class Notifier:
    """Sends a batch a short while after its first event. No request waits for it."""

    def __init__(self, settings: Settings, bus: Bus) -> None:
        self._bus, self._urls = bus, settings.notify_urls
        self._web_app = settings.shown_url(f"http://127.0.0.1:{settings.port}")
        self._batch: Batch = Counter()
        self._tasks = Tasks()

    def on_event(self, event: Event) -> None:
        topic, number = _topic_of(event)
        if self._urls and number:
            if not self._batch:
                self._tasks.spawn(self._send_soon())
            self._batch[event.vault, topic] += number

    async def close(self) -> None:
        """Send the batch that is still open, since its events will not come again."""
        await self._tasks.close()
        await self._send_batch()

    async def _send_soon(self) -> None:
        await asyncio.sleep(limits.NOTIFY_BATCH_SECONDS)
        # Proposals that someone has decided meanwhile are no news.
        with suppress(VergerError):
            for vault in await self._bus.ask(ListVaults(), Call()):
                if vault.ready and not vault.inbox_count:
                    del self._batch[vault.id, Topic.PROPOSAL]
        await self._send_batch()

    async def _send_batch(self) -> None:
        batch, self._batch = self._batch, Counter()
        if not batch:
            return
        lines, summaries = [], []
        for (vault, topic), number in batch.items():
            noun, verb, tab = topic.value
            summaries.append(f"{count(number, noun)} {verb}")
            link = URL(f"{self._web_app}/").with_query(tab=tab, vault=vault)
            lines.append(f"{vault}: {summaries[-1]}. {link}")
        title = f"Verger: {summaries[0]}{', and more' if summaries[1:] else ''}"
        for delivery in await asyncio.to_thread(send, self._urls, title, "\n".join(lines)):
            if not delivery.sent:
                log.warning("a notification failed; try `verger notify test`", to=delivery.target)


@asynccontextmanager
async def notifying(settings: Settings, bus: Bus) -> AsyncIterator[None]:
    notifier = Notifier(settings, bus)
    await bus.subscribe(notifier.on_event)
    try:
        yield
    finally:
        await notifier.close()


def _topic_of(event: Event) -> tuple[Topic, int]:
    """What an event adds to a batch. Most add nothing."""
    match event:
        case VaultSynced():
            return Topic.CONFLICT, event.conflicts
        case CaptureFinished(status="failed"):
            return Topic.CAPTURE, 1
        case SyncFailed():
            return Topic.SYNC, 1
    return Topic.PROPOSAL, int(isinstance(event, InboxProposed))
