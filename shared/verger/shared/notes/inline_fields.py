"""Properties written in a note's body, as `key:: value` on a line of its own.

Dataview and Logseq write them so.
"""

import re

from verger.shared.notes import frontmatter
from verger.shared.notes.markdown import contains, mask_code_and_maths, splice
from verger.shared.notes.values import Value

# Flashcards and C++ have `::` with no space after it, so that form counts only for Verger's keys.
FIELD_LINE = (
    r"(?:[-*+>][ ])?[*_]{0,2}+(?P<key>[^\W\d_][\w-]{0,40}+(?:[ ][\w-]{1,40}+){0,2})[*_]{0,2}+"
    r"(?:::(?=\s|\Z)|(?i:(?<=private)|(?<=pinned)|(?<=status)|(?<=alias)|(?<=type))::)"
)
_FIELD = re.compile(rf"^{FIELD_LINE}[*_]{{0,2}}+(?P<value>.*+)", re.MULTILINE)
LIST_KEYS = ("alias", "aliases", "tag", "tags")
_LIST_ITEM = re.compile(r"\[\[([^\[\]]++)\]\]|([^,\s][^,]*+)")
_MOST_FIELDS = 200


def read_inline_fields(body: str) -> dict[str, Value]:
    """The fields outside code. A key that is repeated gets a list."""
    if not contains(body, "::") or not _FIELD.search(body):
        return {}
    lists: dict[str, list[str]] = {}
    for found in _FIELD.finditer(mask_code_and_maths(body)):
        key, value = found["key"].rstrip("_"), body[slice(*found.span("value"))].strip()
        if key.lower() in LIST_KEYS:
            items = [(link or words).strip() for link, words in _LIST_ITEM.findall(value)]
        else:
            items = [value]
        if len(lists) < _MOST_FIELDS or key.lower() == "private":
            lists.setdefault(key, []).extend(filter(None, items))
    return {
        key: items if len(items) > 1 or key.lower() in LIST_KEYS else "".join(items)
        for key, items in lists.items()
    }


def set_property(text: str, key: str, word: str) -> str:
    """Set a property where the note has it: on its `key::` line, or else in the frontmatter."""
    block = frontmatter.read(text)
    body = text[block.body :]
    edits = [
        (found.start("value"), found.start("value") + len(found["value"].rstrip()), f" {word}")
        for found in _FIELD.finditer(mask_code_and_maths(body))
        if found["key"].lower() == key
    ]
    if edits and not block.get(key):
        return text[: block.body] + splice(body, edits)
    return frontmatter.edit(text, {key: word})
