"""The `vault` tool: one table of commands, from which REST, MCP and capture all offer it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.agents import (
    AppendLog,
    Propose,
    ProposeEdit,
    ToolLinks,
    ToolRead,
    ToolReply,
    ToolSearch,
)
from verger.shared.messages.base import Request
from verger.shared.messages.recall import ToolRecall

NAME = "vault"


class Command(NamedTuple):
    request: type[Request[ToolReply]]
    arguments: tuple[str, ...]
    summary: str

    @property
    def required(self) -> list[str]:
        fields = msgspec.structs.fields(self.request)
        return [field.name for field in fields if field.required and field.name in self.arguments]


COMMANDS = {
    "recall": Command(
        ToolRecall, ("query", "tokens"), "the passages that answer a question. Start here."
    ),
    "search": Command(
        ToolSearch,
        ("query", "limit"),
        "ranked notes. Filters such as type:project go in the query.",
    ),
    "read": Command(ToolRead, ("note", "page"), "one note, or one section as note#Heading."),
    "links": Command(ToolLinks, ("note",), "its links, its backlinks, and notes worth writing."),
    "propose": Command(Propose, ("name", "type", "content"), "a new note, for a person to review."),
    "append_log": Command(AppendLog, ("note", "entry"), "add one dated line to a note's log."),
    "propose_edit": Command(
        ProposeEdit,
        ("note", "old", "new", "reason"),
        "correct text that is wrong or out of date, for a person to review.",
    ),
}

ARGUMENTS: dict[str, dict[str, str]] = {
    name: {"type": type, "description": description}
    for name, type, description in (
        ("query", "string", "Words, a name or a question"),
        ("limit", "integer", f"20 by default, at most {limits.SEARCH_HITS}"),
        (
            "tokens",
            "integer",
            f"{limits.RECALL_TOKENS} by default, at most {limits.MOST_RECALL_TOKENS}",
        ),
        ("note", "string", "A name, alias, title or path"),
        ("page", "integer", "The page of a long note, from 1"),
        ("entry", "string", "One line, with no date or author"),
        ("name", "string", "Kebab-case (tidal-works), or kept as given if naming is free"),
        ("type", "string", "One of the vault's types"),
        ("content", "string", "Markdown, with [[wikilinks]]"),
        ("old", "string", "Exact text that occurs once in the note; empty to add above the log"),
        ("new", "string", "What replaces `old`"),
        ("reason", "string", "Why, for the reviewer"),
    )
}
_NAME_ARGUMENT = {
    "kebab": "Kebab-case, such as tidal-works",
    "free": "As people write it, such as Tidal Works. It is kept as given",
}


def _usage(name: str, command: Command) -> str:
    arguments = (each if each in command.required else f"{each}?" for each in command.arguments)
    return f"- {name}({', '.join(arguments)}): {command.summary}"


DESCRIPTION = "\n".join(
    (
        "A knowledge vault of markdown notes, one note for each thing. Commands:",
        *(_usage(name, command) for name, command in COMMANDS.items()),
        "Search before you propose. Only a person changes or deletes what is written.",
    )
)


def input_schema(naming: str | None = None) -> dict[str, Any]:
    """The JSON schema of the tool's arguments, for a vault with this `naming` or for any."""
    properties = {"command": {"type": "string", "enum": list(COMMANDS)}, **ARGUMENTS}
    if naming:
        properties["name"] = {"type": "string", "description": _NAME_ARGUMENT[naming]}
    return {"type": "object", "required": ["command"], "properties": properties}


INPUT_SCHEMA = input_schema()


def tool_request(
    vault: str, arguments: Mapping[str, Any], *, dry_run: bool = False
) -> Request[ToolReply]:
    """Turn a tool call's arguments into a request.

    Models fill in the other commands' arguments, and send null or 0 for the optional ones. Those
    are ignored, except that a `type` beside a `query` is taken as a filter.
    """
    name = arguments.get("command")
    if not isinstance(name, str) or name not in COMMANDS:
        raise VergerError(
            Code.INVALID,
            f"Set `command` to one of {', '.join(COMMANDS)}. "
            "Notes cannot be edited or deleted, but propose_edit suggests a correction.",
        )
    command = COMMANDS[name]
    fields = {
        key: value
        for key in command.arguments
        if (value := arguments.get(key)) is not None
        and (value not in (0, "0", "") or key in command.required)
    }
    if "query" in command.arguments and (filter := _type_filter(arguments.get("type"))):
        query = fields.get("query", "")
        fields["query"] = f"{query} {filter}".strip() if isinstance(query, str) else query
    if dry_run and command.request.writes:
        fields["dryRun"] = True
    try:
        return msgspec.convert({"vault": vault, **fields}, command.request, strict=False)
    except msgspec.ValidationError as error:
        raise VergerError(
            Code.INVALID,
            f"{name} takes {', '.join(command.arguments)}. {error}. "
            "Correct the arguments and call again.",
        ) from error


def _type_filter(type: object) -> str | None:
    if not isinstance(type, str) or not (words := type.replace('"', "").split()):
        return None
    return f"type:{words[0]}" if len(words) == 1 else f'type:"{" ".join(words)}"'
