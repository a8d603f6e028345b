"""Answers search, recall and related, for people and for agents."""

import asyncio
import importlib
import sys
from functools import partial

from verger.indexer.agents.mentions import find_mentions
from verger.indexer.agents.note_lines import marked_titles
from verger.indexer.disk.entries import no_such_note
from verger.indexer.handlers.current import current_answer
from verger.indexer.indexer import Indexer
from verger.indexer.search.phrases import holders_of
from verger.indexer.search.question import Question
from verger.indexer.search.replies.hits import find_hits
from verger.indexer.search.replies.related import related_notes
from verger.shared.messages.agents import FindMentions, Mentions, ToolReply, ToolSearch
from verger.shared.messages.base import Call
from verger.shared.messages.reads import Hits, Search
from verger.shared.messages.recall import (
    GetRelated,
    Recall,
    Recalled,
    Related,
    ToolRecall,
)
from verger.shared.notes.name_index import anything
from verger.shared.paths import clean_path
from verger.shared.search_text import hits_text, recall_text

_RECALL = "verger.indexer.search.replies.recall"
_Asking = Search | ToolSearch | Recall | ToolRecall | FindMentions


async def search(indexer: Indexer, request: Search, call: Call) -> Hits:
    return find_hits(await _question(indexer, request, call, request.q), request.limit)


async def tool_search(indexer: Indexer, request: ToolSearch, call: Call) -> ToolReply:
    async def answer() -> tuple[ToolReply, list[str]]:
        question = await _question(indexer, request, call, request.query)
        found = find_hits(question, request.limit)
        paths = [hit.path for hit in found.hits]
        if request.with_titles:
            return ToolReply("", titles=marked_titles(question.catalog, paths)), paths
        return ToolReply(hits_text(found)), paths

    return await current_answer(indexer, request.vault, call, answer)


async def recall(indexer: Indexer, request: Recall, call: Call) -> Recalled:
    return await _recall(indexer, request, call, request.q)


async def tool_recall(indexer: Indexer, request: ToolRecall, call: Call) -> ToolReply:
    async def answer() -> tuple[ToolReply, set[str]]:
        found = await _recall(indexer, request, call, request.query)
        return ToolReply(recall_text(found, request.tokens)), {p.path for p in found.passages}

    return await current_answer(indexer, request.vault, call, answer)


async def related(indexer: Indexer, request: GetRelated, call: Call) -> Related:
    vault, path = indexer.vault(request.vault, call), clean_path(request.path)
    if path not in vault.catalog.readable:
        raise no_such_note(path)
    return Related(related_notes(vault.catalog, vault.updater.text, path, request.limit))


async def mentions(indexer: Indexer, request: FindMentions, call: Call) -> Mentions:
    async def answer() -> tuple[Mentions, list[str]]:
        question = await _question(indexer, request, call, request.text)
        found, types = find_mentions(question), list(question.catalog.rules.agent_schema.types)
        id = indexer.resolve(request.vault, call).id
        return Mentions(id, found, types), [each.path for each in found]

    return await current_answer(indexer, request.vault, call, answer)


async def _recall(
    indexer: Indexer, request: Recall | ToolRecall, call: Call, query: str
) -> Recalled:
    # It needs numpy, which costs an indexer that never recalls a tenth of its memory.
    if not hasattr(sys.modules.get(_RECALL), "recall"):
        await asyncio.to_thread(importlib.import_module, _RECALL)
    from verger.indexer.search.replies.recall import recall

    return await recall(partial(_question, indexer, request, call, query), request.tokens)


async def _question(indexer: Indexer, request: _Asking, call: Call, query: str) -> Question:
    """Read a query as its caller may ask it, with its vector if the model can give one."""
    is_agent = not isinstance(request, Search | Recall)
    await indexer.vault(request.vault, call).catalog.facets.prepare(query)

    holders: dict[str, set[str]] = {}

    def read() -> Question:
        vault = indexer.vault(request.vault, call)
        allowed = vault.catalog.hidden_files.of_agent() if is_agent else anything
        plain = isinstance(request, FindMentions)
        index = vault.updater.text
        return Question(vault.catalog, index, query, allowed, plain=plain, holders=holders)

    question, embedder = read(), indexer.embedder
    while question.unknown_phrases:
        phrase = question.unknown_phrases[0]
        holders[phrase] = await holders_of(question, phrase)
        question = read()
    if not (embedder and embedder.model and question.words) or question.filters.task:
        return question
    if isinstance(request, Search | ToolSearch) and question.exactly_named():
        return question
    vector = await embedder.embed_query(question.text)
    # The index may have changed meanwhile.
    question = read()
    question.set_vector(vector)
    return question


HANDLERS = (search, tool_search, recall, tool_recall, related, mentions)
