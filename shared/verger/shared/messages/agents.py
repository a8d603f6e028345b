"""The requests that agents may send. Their handlers apply the agent rules to every caller."""

from typing import Annotated

from msgspec import Meta

from verger.shared import limits
from verger.shared.access import Permission
from verger.shared.messages.base import Audience, HitCount, Message, Query, R, Read, Text, Write


class ToolReply(Message):
    text: str
    """What the model reads."""
    path: str | None = None
    wrote: bool = False
    titles: dict[str, str] | None = None
    """The title of each note shown, by path and in order, if `with_titles` asked for them."""
    edit: int | None = None
    """The id of the edit that now waits."""


class AgentRead(Read[R]):
    audience = Audience.AGENT
    permission = Permission.RECALL


class AgentWrite(Write[R]):
    audience = Audience.AGENT
    permission = Permission.PROPOSE


class ToolSearch(AgentRead[ToolReply]):
    query: Query
    limit: HitCount = 20
    with_titles: bool = False


class ToolRead(AgentRead[ToolReply]):
    note: Text
    page: Annotated[int, Meta(ge=1, le=10_000)] = 1
    page_chars: int = 12_000
    with_titles: bool = False


class ToolLinks(AgentRead[ToolReply]):
    note: Text


class Propose(AgentWrite[ToolReply]):
    name: Text
    type: Text | None
    """None only from capture, for a text that no model has read. The tool requires one."""
    content: str
    dry_run: bool = False


class ProposeEdit(AgentWrite[ToolReply]):
    note: Text
    old: Annotated[str, Meta(max_length=limits.EDIT_CHARS)]
    new: Annotated[str, Meta(max_length=limits.EDIT_CHARS)]
    reason: Annotated[str, Meta(min_length=1, max_length=limits.ENTRY_CHARS)]
    dry_run: bool = False


class AppendLog(AgentWrite[ToolReply]):
    note: Text
    entry: Annotated[str, Meta(min_length=1, max_length=limits.ENTRY_CHARS)]
    dry_run: bool = False


class Prompt(Message):
    prompt: str
    naming: str | None = None
    """The vault's `naming`, which decides how the tool describes a new note's name."""


class GetPrompt(AgentRead[Prompt]):
    """Get an agent's instructions: the four rules, and as much of the index as fits."""

    permission = Permission.DESCRIBE

    max_bytes: Annotated[int, Meta(ge=0, le=limits.LARGEST_PROMPT_BYTES)] = limits.PROMPT_BYTES


class Mention(Message):
    path: str
    name: str
    title: str
    type: str | None
    aliases: list[str]
    summary: str
    appendable: bool
    best_match: bool = False
    """Whether it ranks first of the notes on the text's subject."""


class Mentions(Message):
    vault: str
    """The canonical id."""
    notes: list[Mention]
    types: list[str]
    """The types that a proposal may have."""


class FindMentions(AgentRead[Mentions]):
    """Find the notes that a text names, by file name, alias, title or a distinctive part of one."""

    text: Annotated[str, Meta(max_length=limits.CAPTURE_CHARS)]
