"""The single constrained reply: a form that small models fill in better than they call tools."""

from typing import Any

import msgspec
from msgspec import Struct

from verger.capture.agents import Agent
from verger.capture.model.api import Question
from verger.capture.record import Step
from verger.shared import tool
from verger.shared.messages.agents import Mention, Mentions
from verger.shared.notes.names import kebab

_MOST_PROPOSALS = 8

_TASK = """\
You file a person's quick note into their notes. Answer in JSON.
"append": for each existing note that the text says something about, one sentence with what the \
text says about it.
"propose": each person, organisation, project or thing that the text is about and that has no \
existing note, with what the text says about it.
Keep every name, number and date. Add nothing that the text does not say."""


class _Append(Struct):
    note: str
    entry: str


class _Proposal(Struct):
    name: str
    type: str
    content: str


class _Filled(Struct):
    append: list[_Append]
    propose: list[_Proposal]


class Form:
    def __init__(self, mentions: Mentions) -> None:
        self._types = mentions.types
        self._notes = _by_label([note for note in mentions.notes if note.appendable])

    def question(self, agent: Agent, text: str) -> Question:
        notes = (f"- {label}: {note.title}" for label, note in self._notes.items())
        user = "Existing notes:\n{}\n\nThe text:\n{}".format("\n".join(notes) or "None.", text)
        return Question(f"{_TASK}\n\n{agent.prompt}".strip(), user, [], self._schema())

    def steps(self, reply: str) -> list[Step] | None:
        """The tool calls that the reply stands for, or None if it is not this form."""
        try:
            filled = msgspec.json.decode(
                reply[reply.find("{") : reply.rfind("}") + 1], type=_Filled
            )
        except (msgspec.DecodeError, RecursionError):
            return None
        calls = [*map(self._append, filled.append), *map(self._propose, filled.propose)]
        return [Step("", tool.NAME, call) for call in calls]

    def _append(self, item: _Append) -> dict[str, Any]:
        note = self._notes[item.note].path if item.note in self._notes else item.note
        return {"command": "append_log", "note": note, "entry": item.entry}

    def _propose(self, item: _Proposal) -> dict[str, Any]:
        name = kebab(item.name)
        return {"command": "propose", "name": name, "type": item.type, "content": item.content}

    def _schema(self) -> dict[str, Any]:
        text = {"type": "string"}
        append = _object(note=_choice(list(self._notes)), entry=text)
        proposal = _object(name=text, type=_choice(self._types), content=text)
        return _object(
            append={"type": "array", "items": append, "maxItems": len(self._notes)},
            propose={"type": "array", "items": proposal, "maxItems": _MOST_PROPOSALS},
        )


def _by_label(notes: list[Mention]) -> dict[str, Mention]:
    """Each note under its name or, where two share one, its path."""
    names = [note.name for note in notes]
    return {note.name if names.count(note.name) == 1 else note.path: note for note in notes}


def _choice(options: list[str]) -> dict[str, Any]:
    return {"type": "string", "enum": options} if options else {"type": "string"}


def _object(**fields: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }
