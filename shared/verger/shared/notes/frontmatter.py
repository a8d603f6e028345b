"""A note's frontmatter block: read as a subset of YAML or as JSON, and edited in place."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

import msgspec

from verger.shared.errors import Code, VergerError
from verger.shared.notes import json_frontmatter
from verger.shared.notes.dates import in_form_of
from verger.shared.notes.markdown import (
    BARE_CR,
    BOM,
    has_bare_cr_lines,
    line_at,
    newline_of,
    splice,
)
from verger.shared.notes.values import (
    Field,
    Form,
    Value,
    read_value,
    write_text,
    write_value,
    yaml_pattern,
)

_OPENING = re.compile(r"\ufeff?---[ \t]*\r?\n")
_CLOSING = re.compile(r"\n(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)")
_MISPLACED = re.compile(r"\ufeff?\s*+---[ \t]*\r?\n[\w-]+:\s")
_KEY = yaml_pattern(
    r"""\n(?:"([^"\n]*+)"[ \t]*+|'([^'\n]*+)'[ \t]*+"""
    r"""|(?![\s#\[\]{}"']|[-?]\s)((?>(?:[^:\n]++|:(?=\S))+))):(?=\s)"""
)
_CONTENT_LINE = re.compile(r"\n[ \t]*+[^\s#]")
_LINK = re.compile(r"\[\[(?>(?:[^\[\]|#/]*+/)*)([^\[\]|#]++)[^\[\]]*+\]\]")
_LONGEST_CHECKED_BLOCK = 32_000
"""The YAML parser takes quadratic time on deeply nested brackets."""
_LOOSE = re.compile(r"[,:]|^(?:[@`%\[{]|- )")
_MAYBE_INVALID = re.compile(r":(?:\s|$)|[\s\[,][@`%*{|>,?]|\][^\"'\]\n]|\w\s*\[|\s- -")
_LOOSE_ITEM = re.compile(r"[-,\[]\s*+(?:[@`%]|\[\[)")


class Frontmatter(msgspec.Struct):
    """What the block says. `get`, `text` and `items` match a key in any case.

    `body` is the offset of the first character after the block, or after the BOM if there is no
    block. `end` is the offset of the closing `---`, and 0 if there is no block. `broken` is the
    offset of the first line that makes no sense, if any does.
    """

    values: dict[str, Value] = {}
    body: int = 0
    problems: list[str] = []
    fields: list[Field] = []
    end: int = 0
    broken: int | None = None
    is_json: bool = False

    @property
    def present(self) -> bool:
        return self.end > 0

    @property
    def type(self) -> str | None:
        """The note's `type`, or else its `kind`."""
        return self.label("type") or self.label("kind")

    def spelling(self, key: str) -> str:
        """The key as this block spells it."""
        if key not in self.values:
            for written in self.values:
                if written.lower() == key:
                    return written
        return key

    def get(self, key: str) -> Value | None:
        return self.values.get(self.spelling(key))

    def text(self, key: str) -> str | None:
        """The value as text, a list's items joined by commas; None if absent or empty."""
        value = self.get(key)
        return (", ".join(value) if isinstance(value, list) else value) or None

    def label(self, key: str) -> str | None:
        """The value as text, with each link read as its name: `[[Clients]]` gives `Clients`."""
        text = self.text(key)
        return _LINK.sub(r"\1", text) if text and "[[" in text else text

    def items(self, key: str) -> list[str]:
        """The value as a list: a scalar is one item, and an absent or empty value none."""
        value = self.get(key) or []
        return [value] if isinstance(value, str) else value


def read(text: str) -> Frontmatter:
    """Read a note's block. Never fails: what cannot be read is described in `problems`."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end() - 1)
    if not opening or not closing:
        return _no_block(text, is_opened=bool(opening))
    block = Frontmatter(body=closing.end(), end=closing.start() + 1)
    if (fields := json_frontmatter.read_fields(text, opening.end(), block.end)) is not None:
        block.fields, block.is_json = fields, True
        block.values = {field.key: field.value for field in fields}
        return block
    keys = list(_KEY.finditer(text, opening.end() - 1, block.end))
    starts = [*(found.start() + 1 for found in keys), block.end]
    if stray := _CONTENT_LINE.search(text, opening.end() - 1, starts[0]):
        block.broken = stray.start() + 1
    for found, end in zip(keys, starts[1:], strict=True):
        key, colon = (found[1] or found[2] or found[3] or "").rstrip(), found.end()
        value, form, first, last = read_value(text[colon:end])
        block.fields.append(Field(key, value, form, found.start() + 1, colon + first, colon + last))
        block.values[key] = value
        if form is Form.BROKEN and block.broken is None:
            block.broken = found.start() + 1
    if block.broken is not None:
        block.problems.append(
            f"The frontmatter cannot be read from line {line_at(text, block.broken)}: "
            "close any open quote or bracket, and write each line as 'key: value'."
        )
    if repeat := _first_repeat(block):
        block.problems.append(_repeated(text, repeat))
    return block


def edit(
    text: str, set: Mapping[str, str | Sequence[str]] | None = None, drop: Iterable[str] = ()
) -> str:
    """Set and drop keys, leaving every other byte. A new key goes last; a note with no block
    gets one. Raises UNEDITABLE, naming the line, if that cannot be done safely.
    """
    for key in drop:
        block = read(text)
        if block.get(key) is not None and (field := _editable(text, block, key)):
            text = _drop(text, block, field)
    for key, value in (set or {}).items():
        text = _set(text, key, value)
    return text


def touch(text: str, now: datetime) -> str:
    """Set `updated:` in the form that it has. A note with no block, or an unknown form, stays."""
    block = read(text)
    if not block.present:
        return text
    field = _editable(text, block, "updated")
    if field is None or not field.value:
        return _set(text, "updated", str(now.date()))
    if isinstance(field.value, str) and (new := in_form_of(field.value, now)):
        source = text[field.value_start : field.value_end]
        return splice(
            text, [(field.value_start, field.value_end, source.replace(field.value, new))]
        )
    return text


def invalid_yaml(text: str, block: Frontmatter) -> str | None:
    """A sentence that names the line at which Obsidian gives up, although `read` did not."""
    if block.is_json or block.problems or not 0 < block.end < _LONGEST_CHECKED_BLOCK:
        return None
    is_plain = text.find("\n\t", 0, block.end) < 0 and not any(
        field.form is Form.FOREIGN
        or _MAYBE_INVALID.search(text, field.value_start - 1, field.value_end)
        for field in block.fields
    )
    if is_plain:
        return None
    # Imported here, because few blocks need it and the command line should start fast.
    import yaml

    try:
        for _ in yaml.parse(text[: block.end], Loader=yaml.CSafeLoader):
            pass
    except yaml.YAMLError as error:
        marks = (getattr(error, name, None) for name in ("problem_mark", "context_mark"))
        line = next((mark.line + 1 for mark in marks if mark), 1)
        return (
            f"The frontmatter is not valid YAML on line {line}, so Obsidian ignores all of it. "
            "Put the value in double quotes, and indent with spaces."
        )
    return None


def add_to_list(text: str, key: str, items: Iterable[str]) -> str:
    """Add the items that a list lacks, in the style that it has. A scalar becomes a list."""
    block = read(text)
    present = block.items(key)
    known = {"", *present}
    added = [item for item in dict.fromkeys(items) if item not in known]
    if not added:
        return text
    field = _editable(text, block, key)
    if field and field.form is Form.BLOCK_LIST:
        indent = text[text.rindex("\n", 0, field.value_start) + 1 : field.value_start]
        lines = "".join(f"{indent}- {write_text(item)}{newline_of(text)}" for item in added)
        end = _line_end(text, field.value_end)
        return text[:end] + lines + text[end:]
    if field and field.form is Form.FLOW_LIST and present:
        # After a comment nothing more fits on the line, so such a list grows at its front.
        inner = text[field.value_start + 1 : field.value_end - 1].rstrip()
        written = write_value(added)[1:-1]
        if "\n" in text[field.value_start : field.value_end] and "#" in inner:
            return f"{text[: field.value_start + 1]}{written}, {text[field.value_start + 1 :]}"
        end = field.value_start + 1 + len(inner.removesuffix(","))
        return f"{text[:end]}, {written}{text[end:]}"
    return edit(text, {key: [*present, *added]})


def copy_fields(text: str, source: str, fields: Sequence[Field]) -> str:
    """Add fields of the note `source`, exactly as spelled there, to a note that lacks them."""
    if not fields:
        return text
    block = read(text)
    _editable(text, block, fields[0].key)
    if block.is_json or read(source).is_json:
        return edit(text, {field.key: field.value for field in fields})
    lines = "".join(source[field.start : _line_end(source, field.value_end)] for field in fields)
    return _add_lines(text, lines.replace("\r\n", "\n"))


def requote(text: str) -> str:
    """Quote the bare values that hold a comma or colon, or that YAML parsers would refuse."""
    loose = (field for field in read(text).fields if _is_loose(text, field))
    return splice(text, (_new_value(text, field, write_value(field.value)) for field in loose))


def _no_block(text: str, is_opened: bool) -> Frontmatter:
    body = int(text.startswith(BOM))
    if has_bare_cr_lines(text):
        return Frontmatter(body=body, problems=[BARE_CR], broken=0)
    if not _MISPLACED.match(text):
        return Frontmatter(body=body)
    start = text.index("---")
    cause = "is never closed with ---" if is_opened else "must start at the very top"
    problem = f"The frontmatter on line {line_at(text, start)} {cause}."
    return Frontmatter(body=body, problems=[problem], broken=start)


def _is_loose(text: str, field: Field) -> bool:
    source = text[field.value_start : field.value_end]
    if field.form in (Form.FLOW_LIST, Form.BLOCK_LIST):
        return _LOOSE_ITEM.search(source) is not None
    return field.form is Form.SCALAR and source == field.value and bool(_LOOSE.search(source))


def _line_end(text: str, offset: int) -> int:
    return text.index("\n", offset) + 1


def _first_repeat(block: Frontmatter) -> Field | None:
    if len(block.values) == len(block.fields):
        return None
    first: dict[str, Field] = {}
    return next(field for field in block.fields if first.setdefault(field.key, field) is not field)


def _repeated(text: str, field: Field) -> str:
    line = line_at(text, field.start)
    return f"The frontmatter gives '{field.key}' again on line {line}: keep only one."


def _editable(text: str, block: Frontmatter, key: str) -> Field | None:
    """The field to change, or None if the key is to be added."""
    key = block.spelling(key)
    named = (field for field in block.fields if field.key == key)
    field, repeat = next(named, None), next(named, None)
    if block.broken is not None and (field is None or field.start >= block.broken):
        offset, problem = block.broken, block.problems[0]
    elif repeat:
        offset, problem = repeat.start, _repeated(text, repeat)
    elif field and field.form is Form.FOREIGN:
        offset = field.start
        problem = f"On line {line_at(text, offset)}, make it a plain value or a list."
    else:
        return field
    raise VergerError(
        Code.UNEDITABLE, f"'{key}' cannot be changed safely. {problem}", line=line_at(text, offset)
    )


def _set(text: str, key: str, value: str | Sequence[str]) -> str:
    block = read(text)
    field = _editable(text, block, key)
    if block.is_json:
        written = json_frontmatter.write_value(value)
        if field:
            return splice(text, [(field.value_start, field.value_end, written)])
        member = f"{json_frontmatter.write_value(key)}: {written}"
        return json_frontmatter.add_member(text, block.fields, block.end, member)
    if field:
        return splice(text, [_new_value(text, field, write_value(value))])
    return _add_lines(text, f"{write_text(key)}: {write_value(value)}\n")


def _drop(text: str, block: Frontmatter, field: Field) -> str:
    if block.is_json:
        return json_frontmatter.drop_member(text, block.fields, field)
    return text[: field.start] + text[_line_end(text, field.value_end) :]


def _new_value(text: str, field: Field, written: str) -> tuple[int, int, str]:
    lead = text[field.start : field.value_start]
    if "#" not in lead and (lead.endswith(":") or "\n" in lead):
        return field.start + len(lead.rstrip()), field.value_end, f" {written}"
    # A block list may stand at the margin, where no other value may.
    gap = "  " if lead.endswith("\n") else " " if lead.endswith(":") else ""
    return field.value_start, field.value_end, gap + written


def _add_lines(text: str, lines: str) -> str:
    block = read(text)
    if not block.present:
        lines = f"---\n{lines}---\n"
    offset = block.end or block.body
    return text[:offset] + lines.replace("\n", newline_of(text)) + text[offset:]
