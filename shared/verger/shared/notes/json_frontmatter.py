"""Frontmatter that is one JSON object, which Obsidian reads as it does YAML."""

import json
import re
from collections.abc import Sequence

from verger.shared.notes.values import Field, Form, Value

_OPENING = re.compile(r"\s*+\{\s*+")
_BETWEEN = re.compile(r"\s*+[:,]?\s*+")
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)


def read_fields(text: str, start: int, end: int) -> list[Field] | None:
    """The members of the object that fills `text[start:end]`. None if it is anything else."""
    if not (opening := _OPENING.match(text, start, end)):
        return None
    try:
        # Half of a surrogate pair can be spelled in JSON, but not stored.
        json.dumps(_DECODER.decode(text[start:end]), ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return None
    fields, position = [], opening.end()
    while text[position] != "}":
        key, key_end = _DECODER.raw_decode(text, position)
        value_start = _skip(text, key_end)
        value, value_end = _DECODER.raw_decode(text, value_start)
        read = _as_value(value)
        form = Form.FOREIGN if read is None else Form.JSON
        source = text[value_start:value_end]
        fields.append(
            Field(key, source if read is None else read, form, position, value_start, value_end)
        )
        position = _skip(text, value_end)
    return fields


def write_value(value: str | Sequence[str]) -> str:
    return json.dumps(value, ensure_ascii=False)


def add_member(text: str, fields: list[Field], block_end: int, member: str) -> str:
    """Add `"key": value` after the last member, laid out as that one is."""
    if not fields:
        brace = text.rindex("}", 0, block_end)
        return text[:brace] + member + text[brace:]
    last = fields[-1]
    indent = text[len(text[: last.start].rstrip()) : last.start] or " "
    return f"{text[: last.value_end]},{indent}{member}{text[last.value_end :]}"


def drop_member(text: str, fields: list[Field], field: Field) -> str:
    """Remove a member, with the comma that joins it to a neighbour."""
    index = fields.index(field)
    if index:
        return text[: fields[index - 1].value_end] + text[field.value_end :]
    return text[: field.start] + text[fields[1].start if fields[1:] else field.value_end :]


def _skip(text: str, position: int) -> int:
    between = _BETWEEN.match(text, position)
    return between.end() if between else position


def _as_value(value: object) -> Value | None:
    """As in YAML frontmatter, every scalar is text. None for what is nested."""
    if not isinstance(value, list):
        return _as_text(value)
    items = [_as_text(item) for item in value]
    return None if None in items else [item for item in items if item]


def _as_text(value: object) -> str | None:
    if isinstance(value, bool):
        return json.dumps(value)
    return "" if value is None else value if isinstance(value, str) else None
