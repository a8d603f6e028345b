"""Answers agents' reads, each as if the hidden notes did not exist."""

import asyncio

from verger.indexer.agents.note_lines import marked_titles
from verger.indexer.agents.prompt import prompt_text
from verger.indexer.agents.reading import find_note_and_part, notice, page_text, section_text
from verger.indexer.agents.replies import links_text
from verger.indexer.catalog.resolving import resolve_name
from verger.indexer.handlers.current import current_answer
from verger.indexer.indexer import Indexer
from verger.indexer.vault import IndexedVault
from verger.shared.errors import VergerError
from verger.shared.messages.agents import (
    GetPrompt,
    Prompt,
    ToolLinks,
    ToolRead,
    ToolReply,
)
from verger.shared.messages.base import Call
from verger.shared.visibility import unknown_note


async def read(indexer: Indexer, request: ToolRead, call: Call) -> ToolReply:
    try:
        return await _read(indexer.vault(request.vault, call), request)
    except VergerError:
        # A reading checks the settings as it goes. A refusal may have come before that.
        return await _read(await _vault(indexer, request.vault, call), request)


async def _read(vault: IndexedVault, request: ToolRead) -> ToolReply:
    path, part = find_note_and_part(vault.catalog, request.note)
    path, content = await vault.read(path)
    # The file may have changed, or become a symlink, since it was indexed.
    if not all(map(vault.catalog.hidden_files.sees, (path, content.real))):
        raise unknown_note()
    text, heading = content.text, notice(vault.catalog, path)
    if part:
        body = text[vault.catalog.readable[path].body :]
        text = await asyncio.to_thread(section_text, body, path, part)
    titles = marked_titles(vault.catalog, [path]) if request.with_titles else None
    return ToolReply(
        heading + page_text(text, request.page, request.page_chars), path, titles=titles
    )


async def links(indexer: Indexer, request: ToolLinks, call: Call) -> ToolReply:
    catalog = (await _vault(indexer, request.vault, call)).catalog
    path = resolve_name(catalog, request.note, as_agent=True)
    return ToolReply(links_text(catalog, path), path)


async def get_prompt(indexer: Indexer, request: GetPrompt, call: Call) -> Prompt:
    async def answer() -> tuple[Prompt, list[str]]:
        catalog = indexer.vault(request.vault, call).catalog
        text, shown = await prompt_text(catalog, request.max_bytes)
        return Prompt(text, catalog.rules.agent_schema.naming), shown

    return await current_answer(indexer, request.vault, call, answer)


async def _vault(indexer: Indexer, id: str, call: Call) -> IndexedVault:
    await indexer.vault(id, call).check_rules()
    # The vault may have been closed meanwhile.
    return indexer.vault(id, call)


HANDLERS = (read, links, get_prompt)
