"""The single constrained reply: a form that small models fill in better than they call tools.

The model only says what the text is about. Left to choose between appending and proposing, a small
one does both, or proposes a note twice; so that choice is made here, by name.
"""

import json
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from verger.capture.agents import Agent
from verger.capture.model.api import Question
from verger.capture.record import Step
from verger.shared import limits, tool
from verger.shared.messages.agents import Mention, Mentions
from verger.shared.notes.names import kebab, key

_MOST_SUBJECTS = 20

_TASK = """\
You file a person's quick note. List each person, organisation, project, system, decision or \
lesson that the text is about: its name, its type, and the sentences of the text that are about \
it, copied exactly. Where one has an existing note, use that name. Answer in JSON."""


class _Subject(Struct):
    name: str
    type: str
    text: str


class _Filled(Struct):
    notes: list[_Subject]


_MOVING, _BRICKS = "Ana is moving to Porto in March.", "The garden wall needs 200 more bricks."
_OAK = "Always sand oak before oiling it, or it goes patchy."
_HIRED, _NUTS = "Elm Bakery hired Tom Reed from Mill Foods.", "He is allergic to nuts."
_EXAMPLES = [
    (
        ["Ana Costa", "Garden Wall"],
        f"{_MOVING} {_BRICKS}",
        [_Subject("Ana Costa", "person", _MOVING), _Subject("Garden Wall", "project", _BRICKS)],
    ),
    ([], _OAK, [_Subject("Sand oak before oiling", "lesson", _OAK)]),
    (
        ["Elm Bakery"],
        f"{_HIRED} {_NUTS}",
        [
            _Subject("Elm Bakery", "org", _HIRED),
            _Subject("Tom Reed", "person", f"{_HIRED} {_NUTS}"),
            _Subject("Mill Foods", "org", _HIRED),
        ],
    ),
]


class Form:
    def __init__(self, mentions: Mentions) -> None:
        self._types = mentions.types
        notes = [note for note in mentions.notes if note.appendable]
        titles = Counter(key(note.title) for note in notes)
        self._notes = {n.title if titles[key(n.title)] == 1 else n.path: n for n in notes}
        """Each under its title or, where two share one, its path."""

    def question(self, agent: Agent, text: str) -> Question:
        examples = (
            f"{_asked(notes, said)}\n{json.dumps(msgspec.to_builtins(_Filled(subjects)))}"
            for notes, said, subjects in _EXAMPLES
        )
        system = "\n\n".join(filter(None, (_TASK, agent.prompt, "Examples:", *examples)))
        return Question(system, _asked(list(self._notes), text), [], self._schema())

    def steps(self, reply: str) -> list[Step] | None:
        """The tool calls that the reply stands for, or None if it is not this form."""
        braced = reply[reply.find("{") : reply.rfind("}") + 1]
        try:
            filled = msgspec.json.decode(braced, type=_Filled)
        except (msgspec.DecodeError, RecursionError):
            return None
        subjects: dict[str, _Subject] = {}
        for subject in filled.notes:
            same = subjects.setdefault(self._existing(subject.name) or key(subject.name), subject)
            if subject.text not in same.text:
                same.text += f" {subject.text}"
        calls = (call for subject in subjects.values() for call in self._calls(subject))
        return [Step("", tool.NAME, call) for call in calls]

    def _calls(self, subject: _Subject) -> Iterator[dict[str, Any]]:
        if note := self._existing(subject.name):
            for entry in textwrap.wrap(subject.text, limits.ENTRY_CHARS):
                yield {"command": "append_log", "note": note, "entry": entry}
        elif subject.text.strip():
            name, content = kebab(subject.name), f"# {subject.name}\n\n{subject.text.strip()}\n"
            yield {"command": "propose", "name": name, "type": subject.type, "content": content}

    def _existing(self, name: str) -> str | None:
        """The note's path. A name that several share goes as it is, for the tool to judge."""
        if name in self._notes:
            return self._notes[name].path
        paths = [note.path for note in self._notes.values() if key(name) in _keys(note)]
        return name if len(paths) > 1 else next(iter(paths), None)

    def _schema(self) -> dict[str, Any]:
        text = {"type": "string"}
        type = text | {"enum": self._types} if self._types else text
        subject = _object(name=text, type=type, text=text)
        return _object(notes={"type": "array", "items": subject, "maxItems": _MOST_SUBJECTS})


def _asked(notes: list[str], text: str) -> str:
    return f"Existing notes: {', '.join(notes) or 'none'}\nText: {text}"


def _keys(note: Mention) -> set[str]:
    return set(map(key, (note.name, note.title, note.path, *note.aliases)))


def _object(**fields: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }
