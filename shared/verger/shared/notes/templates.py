"""Starting a new note from an Obsidian template."""

import re
from datetime import datetime

from verger.shared.notes import frontmatter
from verger.shared.notes.markdown import outline

_VARIABLE = re.compile(r"\{\{\s*(title|date|time)\s*(?::([^{}\n]*))?\}\}", re.IGNORECASE)
_TEMPLATER = re.compile(r"<%(.*?)%>", re.DOTALL)
_TEMPLATER_DATE = re.compile(r"""tp\.(?:date\.now|file\.creation_date)\((?:["']([^"']*)["'])?\)""")
_DATE_FORMATS = {"date": "YYYY-MM-DD", "time": "HH:mm"}
_DATE_PARTS = {
    "YYYY": "%Y", "YY": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%-m",
    "DD": "%d", "Do": "%-d", "D": "%-d", "dddd": "%A", "ddd": "%a", "ww": "%V", "WW": "%V",
    "HH": "%H", "H": "%-H", "hh": "%I", "h": "%-I", "mm": "%M", "ss": "%S", "A": "%p", "a": "%P",
}  # fmt: skip
_DATE_PART = re.compile(rf"\[([^\]]*)\]|{'|'.join(_DATE_PARTS)}")
_TITLE_MARK = "\ue000"
_TITLE_LINE = re.compile(r"\s*# .*\n?")
# A template's own names, age and source say nothing about the notes made from it.
_NOT_COPIED = ("aliases", "alias", "id", "type", "kind", "updated", "source")


def fill_template(template: str, title: str, now: datetime) -> str:
    """Fill in the title, date and time. Other Templater commands are dropped, and never run."""

    def variable(found: re.Match[str]) -> str:
        name = found[1].lower()
        return (
            _TITLE_MARK if name == "title" else _format_date(found[2] or _DATE_FORMATS[name], now)
        )

    text = _TEMPLATER.sub(_as_variable, template.replace("\r\n", "\n")).lstrip("\ufeff\n")
    marked = _VARIABLE.sub(variable, text)
    # A title may hold YAML syntax, so the properties that have it are written again.
    block = frontmatter.read(marked)
    titled = {
        field.key: _replace_in(field.value, title)
        for field in block.fields
        if _TITLE_MARK in "".join(field.value)
    }
    return frontmatter.edit(marked, titled if not block.problems else {}).replace(
        _TITLE_MARK, title
    )


def apply_template(content: str, template: str, *, skip: tuple[str, ...] = ()) -> str:
    """Give the content the template's properties that it lacks, and the template's outline.

    Plain text goes under the template's title. Content with headings of its own keeps its body.
    """
    ours, theirs = frontmatter.read(content), frontmatter.read(template)
    body, (title, rest) = content[ours.body :], _title_and_outline(template)
    if (title or rest) and not any(block.kind[1:].isdigit() for block in outline(body)):
        merged = "\n\n".join(part.strip("\r\n") for part in (title, body, rest) if part.strip())
        content = f"{content[: ours.body]}\n{merged}\n"
    absent = [
        field
        for field in theirs.fields
        if field.key.lower() not in (*_NOT_COPIED, *skip) and ours.get(field.key.lower()) is None
    ]
    return content if theirs.problems else frontmatter.copy_fields(content, template, absent)


def without_outline(text: str, template: str) -> str:
    """Put blank lines in place of the template's outline, if the text has it whole."""
    _, rest = _title_and_outline(template)
    return text.replace(f"\n\n{rest}\n", "\n" * (rest.count("\n") + 3), 1)


def _title_and_outline(template: str) -> tuple[str, str]:
    body = template[frontmatter.read(template).body :]
    title = _TITLE_LINE.match(body)
    rest = body[title.end() if title else 0 :]
    return title[0] if title else "", rest.strip("\r\n") if rest.strip() else ""


def _as_variable(command: re.Match[str]) -> str:
    code = command[1].strip(" -_")
    if date := _TEMPLATER_DATE.fullmatch(code):
        return f"{{{{date:{date[1] or _DATE_FORMATS['date']}}}}}"
    return "{{title}}" if code == "tp.file.title" else ""


def _format_date(pattern: str, now: datetime) -> str:
    """Format a time by a Moment.js pattern, as Obsidian does."""
    return _DATE_PART.sub(
        lambda part: now.strftime(_DATE_PARTS[part[0]]) if part[1] is None else part[1],
        pattern.strip(),
    )


def _replace_in(value: str | list[str], title: str) -> str | list[str]:
    if isinstance(value, str):
        return value.replace(_TITLE_MARK, title)
    return [item.replace(_TITLE_MARK, title) for item in value]
