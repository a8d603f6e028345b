"""Keeps from agents a note that was made private a moment ago, before the watcher has said so."""

from collections.abc import Awaitable, Callable, Collection
from typing import TypeVar

from verger.indexer.indexer import Indexer
from verger.shared.errors import VergerError
from verger.shared.messages.base import Call

T = TypeVar("T")


async def current_answer(
    indexer: Indexer,
    id: str,
    call: Call,
    answer: Callable[[], Awaitable[tuple[T, Collection[str]]]],
) -> T:
    """Answer again if the settings, or the files that `answer` says it shows, have changed."""
    try:
        reply, shown = await answer()
    except VergerError:
        await indexer.vault(id, call).check_rules()
    else:
        if await indexer.vault(id, call).confirm(shown):
            return reply
    reply, shown = await answer()
    # The first answer may have been given under other settings, and have shown other files.
    return reply if await indexer.vault(id, call).confirm(shown) else (await answer())[0]
