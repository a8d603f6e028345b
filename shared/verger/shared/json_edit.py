"""Setting keys in a JSON file that a person keeps, and leaving the rest of it as they wrote it."""

import json
import re
from collections.abc import Mapping
from typing import Any

_GAP = re.compile(r"[\s{:,]*")
_BEFORE_VALUE = re.compile(r"\s*:\s*")
_INDENT = re.compile(r"\n([ \t]+)")
_DECODER = json.JSONDecoder()


def set_keys(data: bytes, values: Mapping[str, Any]) -> bytes:
    """Set top-level keys of a valid JSON object, keeping its encoding, layout and line endings."""
    encoding = json.detect_encoding(data)
    text = data.decode(encoding)
    for key, value in values.items():
        text = _set(text, key, value)
    return text.encode(encoding)


def _set(text: str, key: str, value: Any) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    indent = found[1] if (found := _INDENT.search(text)) else "  "
    written = json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", newline + indent)
    members = _members(text)
    # A key may be given twice, if both give the same value.
    if spans := [(start, end) for name, start, end in members if name == key]:
        for start, end in reversed(spans):
            text = text[:start] + written + text[end:]
        return text
    line = f"{newline}{indent}{json.dumps(key)}: {written}"
    if members:
        end = members[-1][2]
        return f"{text[:end]},{line}{text[end:]}"
    return f"{text[: text.index('{') + 1]}{line}{newline}{text[text.index('}') :]}"


def _members(text: str) -> list[tuple[str, int, int]]:
    """Each top-level key, with where its value starts and ends."""
    members, end = [], 0
    while text[start := _skip(_GAP, text, end)] != "}":
        key, end = _DECODER.raw_decode(text, start)
        start = _skip(_BEFORE_VALUE, text, end)
        _, end = _DECODER.raw_decode(text, start)
        members.append((key, start, end))
    return members


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at
