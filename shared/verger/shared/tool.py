"""The `vault` tool, as REST, MCP and capture all offer it."""

from collections.abc import Mapping
from typing import Any

import msgspec

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.agents import (
    AppendLog,
    Propose,
    ToolLinks,
    ToolRead,
    ToolReply,
    ToolSearch,
)
from verger.shared.messages.base import Request

NAME = "vault"

DESCRIPTION = """\
A knowledge vault of markdown notes, one note for each thing. Commands:
- search(query, limit?): ranked notes. Filters such as type:project or tag:x may stand in the query.
- read(note, page?): one note, by name, alias, title or path.
- links(note): what it links to, what links to it, and notes worth writing.
- append_log(note, entry): add one dated line to an existing note's log.
- propose(name, type, content): stage a new note in the inbox, for a person to review.
Search before you propose. Nothing can be edited or deleted."""

_COMMANDS: dict[str, tuple[type[Request[ToolReply]], tuple[str, ...]]] = {
    "search": (ToolSearch, ("query", "limit")),
    "read": (ToolRead, ("note", "page")),
    "links": (ToolLinks, ("note",)),
    "propose": (Propose, ("name", "type", "content")),
    "append_log": (AppendLog, ("note", "entry")),
}

INPUT_SCHEMA: dict[str, Any] = {
    "type": "object",
    "required": ["command"],
    "properties": {
        "command": {"type": "string", "enum": list(_COMMANDS)},
        "query": {"type": "string", "description": "search: words, a name or a question"},
        "limit": {"type": "integer", "description": f"search: 20, at most {limits.SEARCH_HITS}"},
        "note": {"type": "string", "description": "read, links, append_log: a name or a path"},
        "page": {"type": "integer", "description": "read: the page of a long note, from 1"},
        "entry": {"type": "string", "description": "append_log: one line, with no date or author"},
        "name": {"type": "string", "description": "propose: kebab-case, such as tidal-works"},
        "type": {"type": "string", "description": "propose: one of the vault's types"},
        "content": {"type": "string", "description": "propose: markdown, with [[wikilinks]]"},
    },
}


def tool_request(
    vault: str, arguments: Mapping[str, Any], *, dry_run: bool = False
) -> Request[ToolReply]:
    """Turn a tool call's arguments into a request.

    Models fill in the other commands' arguments and send null for optional ones; both are ignored.
    """
    command = arguments.get("command")
    if not isinstance(command, str) or command not in _COMMANDS:
        raise VergerError(
            Code.INVALID,
            f"Set `command` to one of {', '.join(_COMMANDS)}. Notes cannot be edited or deleted.",
        )
    request_type, names = _COMMANDS[command]
    fields = {name: arguments[name] for name in names if arguments.get(name) is not None}
    if dry_run and request_type.writes:
        fields["dryRun"] = True
    try:
        return msgspec.convert({"vault": vault, **fields}, request_type, strict=False)
    except msgspec.ValidationError as error:
        raise VergerError(
            Code.INVALID,
            f"{command} takes {', '.join(names)}. {error}. Correct the arguments and call again.",
        ) from error
