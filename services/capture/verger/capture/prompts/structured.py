"""Asking for one JSON reply, which small models give more reliably than they call tools.

The model only says what the text is about. Left to choose between appending and proposing, a small
one does both, or proposes a note twice; so that choice is made here, by name.
"""

import json
import textwrap
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from difflib import get_close_matches
from typing import Any

import msgspec
from msgspec import Struct

from verger.capture.agents import Agent
from verger.capture.model.api import Question
from verger.capture.prompts.corrections import SENTENCE_END, Correction, Statements
from verger.capture.prompts.likely_notes import likely_notes, words_of
from verger.capture.record import Step
from verger.shared import limits, tool
from verger.shared.messages.agents import Mentions
from verger.shared.notes.names import kebab, key

_MOST_SUBJECTS = 20
_CHECKED_NOTES = 4
_WORDS_A_NAME = 5
_TYPO_SIMILARITY = 0.9
"""How like a shown name another must be, if it is not in the text, to count as a typo."""

_TASK = """\
You file a person's quick note. List each person, organisation, project, system, decision or \
lesson that the text is about: its name, its type, and the sentences of the text that are about \
it, copied exactly. Where one has an existing note, use that name. Answer in JSON."""


class _Subject(Struct):
    name: str
    type: str
    text: str


class _Answer(Struct, omit_defaults=True):
    notes: list[_Subject]
    corrections: list[Correction] = []


_MOVING, _BRICKS = "Ana is moving to Porto in March.", "The garden wall needs 200 more bricks."
_OAK = "Always sand oak before oiling it, or it goes patchy."
_RENT = "Agreed today: we will rent the van, not buy it."
_HIRED, _NUTS = "Elm Bakery hired Tom Reed from Mill Foods.", "He is allergic to nuts."
_EXAMPLES = [
    (
        ["Ana Costa", "Garden Wall"],
        f"{_MOVING} {_BRICKS}",
        [_Subject("Ana Costa", "person", _MOVING), _Subject("Garden Wall", "project", _BRICKS)],
    ),
    ([], _OAK, [_Subject("Sand oak before oiling", "lesson", _OAK)]),
    ([], _RENT, [_Subject("Rent the van", "decision", _RENT)]),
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


class StructuredPrompt:
    """Builds the question, and turns its answer into tool calls.

    `find_note` gives the note that a name means in the vault, or None if there is none.
    """

    def __init__(
        self, text: str, mentions: Mentions, find_note: Callable[[str], Awaitable[str | None]]
    ) -> None:
        self._text, self._types, self._find_note = text, mentions.types, find_note
        notes = [note for note in mentions.notes if note.appendable]
        titles = Counter(key(note.title) for note in notes)
        self._notes = {n.title if titles[key(n.title)] == 1 else n.path: n for n in notes}
        """Each under its title or, where two share one, its path."""
        self._shown = likely_notes(text, self._notes)
        self._statements = Statements()

    def notes_to_check(self) -> list[str]:
        """The paths of the notes that the text is likeliest to contradict."""
        return [self._notes[label].path for label in self._shown[:_CHECKED_NOTES]]

    def show_note(self, path: str, note: str) -> None:
        """Offer the model a note's first sentences, for it to correct."""
        self._statements.add(path, note)

    def question(self, agent: Agent) -> Question:
        examples = (
            f"{_user_message(notes, said)}\n{json.dumps(msgspec.to_builtins(_Answer(subjects)))}"
            for notes, said, subjects in _EXAMPLES
        )
        parts = (_TASK, agent.prompt, "Examples:", *examples, self._statements.instructions())
        system = "\n\n".join(filter(None, parts))
        return Question(system, _user_message(self._shown, self._text), [], self._schema())

    async def steps(self, reply: str) -> list[Step] | None:
        """The tool calls that the reply stands for, or None if it is not the JSON asked for."""
        braced = reply[reply.find("{") : reply.rfind("}") + 1]
        try:
            answer = msgspec.json.decode(braced, type=_Answer)
        except (msgspec.DecodeError, RecursionError):
            return None
        subjects: dict[tuple[str | None, str], _Subject] = {}
        for subject in answer.notes:
            subject.text = subject.text.strip() or self._sentences_on(subject.name)
            note = await self._existing(subject.name)
            if not note and (corrected := self._corrected_name(subject)) != subject.name:
                subject.name, note = corrected, await self._existing(corrected)
            same = subjects.setdefault((note, "" if note else key(subject.name)), subject)
            if subject.text not in same.text:
                same.text += f" {subject.text}"
        calls = (call for (note, _), each in subjects.items() for call in self._calls(each, note))
        edits = self._statements.calls(answer.corrections, self._text)
        return [Step("", tool.NAME, call) for call in (*calls, *edits)]

    def _corrected_name(self, subject: _Subject) -> str:
        """Correct a name that is only the subject's type, or a typo of one that was shown."""
        name = key(subject.name)
        if name == key(subject.type):
            words = [word for word in subject.text.split() if key(word) != name]
            return " ".join(words[:_WORDS_A_NAME]).rstrip(".,;:") or subject.name
        if words_of(name) <= words_of(self._text):
            return subject.name
        shown = {"-".join(sorted(words_of(label))): label for label in self._shown}
        close = get_close_matches("-".join(sorted(words_of(name))), shown, 1, _TYPO_SIMILARITY)
        return shown[close[0]] if close else subject.name

    def _sentences_on(self, name: str) -> str:
        """The sentences of the text that share a word with a name."""
        words = words_of(name)
        return " ".join(each for each in SENTENCE_END.split(self._text) if words & words_of(each))

    def _calls(self, subject: _Subject, note: str | None) -> Iterator[dict[str, Any]]:
        """Append to the subject's note, or propose one if it has none."""
        if note:
            for entry in textwrap.wrap(subject.text, limits.ENTRY_CHARS):
                yield {"command": "append_log", "note": note, "entry": entry}
        elif text := subject.text.strip():
            if not words_of(subject.name) & words_of(text):
                opening = self._sentences_on(subject.name)
                text = opening if text in opening else f"{opening} {text}".strip()
            name, content = kebab(subject.name), f"# {subject.name}\n\n{text}\n"
            yield {"command": "propose", "name": name, "type": subject.type, "content": content}

    async def _existing(self, name: str) -> str | None:
        shown = self._notes.get(name)
        return shown.path if shown else await self._find_note(name)

    def _schema(self) -> dict[str, Any]:
        text = {"type": "string"}
        type = text | {"enum": self._types} if self._types else text
        subject = _object(name=text, type=type, text=text)
        fields = {"notes": {"type": "array", "items": subject, "maxItems": _MOST_SUBJECTS}}
        if said := list(self._statements.notes):
            correction = _object(old=text | {"enum": said}, new=text)
            fields["corrections"] = {"type": "array", "items": correction, "maxItems": len(said)}
        return _object(**fields)


def _user_message(notes: list[str], text: str) -> str:
    # Told that the notes are "none", a small model takes that for a name.
    existing = f"Existing notes: {', '.join(notes)}\n" if notes else ""
    return f"{existing}Text: {text}"


def _object(**fields: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }
