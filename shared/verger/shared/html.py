"""Markdown as HTML that can run no script and fetch nothing from elsewhere."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import nh3
import pyromark

TAG = (
    r"<(?P<closing>/?)(?P<name>[A-Za-z][A-Za-z0-9-]*+)(?P<attributes>"
    r"(?>(?:[ \t\n]++[A-Za-z0-9_:.-]++"
    r"""(?: *+= *+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'=<>`]++))?){0,30}))[ \t\n]*+/?>"""
)
"""Matches only tags plain enough that every HTML parser ends them at the same place."""

_MARKDOWN = pyromark.Markdown(
    options=pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_FOOTNOTES
)
_MARKUP = re.compile(rf"(?is:<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z))|{TAG}|<")
_ALIGNED = re.compile(r'<(t[dh]) style="text-align: (left|center|right)">')
_ATTACHMENT = re.compile(r"/api/vaults/(?!\.\.?/)[a-z0-9._-]+/attachment\?")
_MATHML_TAGS = {
    *("math", "menclose", "mfrac", "mi", "mmultiscripts", "mn", "mo", "mover", "mpadded"),
    *("mphantom", "mprescripts", "mroot", "mrow", "mspace", "msqrt", "mstyle", "msub", "msubsup"),
    *("msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover"),
}
_MATHML_ATTRIBUTES = {
    *("accent", "accentunder", "columnalign", "display", "displaystyle", "fence", "form"),
    *("largeop", "linethickness", "lspace", "mathvariant", "maxsize", "minsize", "movablelimits"),
    *("notation", "rspace", "scriptlevel", "stretchy", "width"),
}
_TAGS = nh3.ALLOWED_TAGS - {"area", "map"} | {"input", "audio", "video"} | _MATHML_TAGS
_NUMBERED_TAG = re.compile(r'<(?:p|li|h[1-6]|pre|tr)(?=>)|<input(?= disabled="" type="checkbox")')
_NUMBERED_EVENTS = {
    *("Paragraph", "Item", "Heading", "CodeBlock", "TableHead", "TableRow", "TaskListMarker")
}
_EMPTY = {"br", "col", "hr", "img", "input", "wbr"}
_CLOSED_BY_THE_NEXT = {"dd", "dt", "li", "p", "td", "th", "tr"}
_DEPTH = 60


def to_html(markdown: str) -> str:
    return clean(unsafe_html(markdown))


def unsafe_html(markdown: str, line_numbers: Sequence[int] = ()) -> str:
    """Convert markdown, keeping its raw HTML. Pass the result to `clean` before showing it.

    Given a number for each line, blocks and tasks carry their first line's as `data-line`.
    """
    # The web app's content policy forbids the style attribute.
    html = _ALIGNED.sub(r'<\1 align="\2">', _MARKDOWN.html(markdown))
    return _with_line_numbers(html, markdown, line_numbers) if line_numbers else html


def _with_line_numbers(html: str, markdown: str, numbers: Sequence[int]) -> str:
    marks = ["" if at is None else f' data-line="{numbers[at]}"' for at in _tag_lines(markdown)]
    # Raw HTML in a picture's description is dropped. No numbers are better than wrong ones.
    if len(marks) != len(_NUMBERED_TAG.findall(html)):
        return html
    remaining = iter(marks)
    return _NUMBERED_TAG.sub(lambda tag: tag[0] + next(remaining), html)


def _tag_lines(markdown: str) -> Iterator[int | None]:
    """Yield the line index of each `_NUMBERED_TAG` in the output; None for one in raw HTML."""
    data, offset, line = markdown.encode(), 0, 0
    events: Iterator[tuple[Any, Any]] = _MARKDOWN.events_with_range(markdown)
    for event, span in events:
        if isinstance(event, str):
            continue
        tag = event.get("Start", event)
        name = tag if isinstance(tag, str) else next(iter(tag))
        if name in ("Html", "InlineHtml"):
            yield from (None for _ in _NUMBERED_TAG.finditer(tag[name]))
        elif name in _NUMBERED_EVENTS:
            line += data.count(b"\n", offset, span["start"])
            offset = max(offset, span["start"])
            yield line


def clean(html: str) -> str:
    """Sanitise HTML. Media keep their source only if it is a vault's attachment route."""
    return _CLEANER.clean(_well_nested(html))


def _well_nested(html: str) -> str:
    """Balance tags and cap their depth, since the sanitiser takes quadratic time otherwise."""
    opened: list[str] = []

    def close(depth: int) -> str:
        return "".join([f"</{opened.pop()}>" for _ in range(len(opened) - depth)])

    def nest(found: re.Match[str]) -> str:
        name = (found["name"] or "").lower()
        if name not in _TAGS:
            return "&lt;" if found[0] == "<" else ""
        if found["closing"]:
            return close(len(opened) - 1 - opened[::-1].index(name)) if name in opened else ""
        if name in _EMPTY or (name in _CLOSED_BY_THE_NEXT and opened[-1:] == [name]):
            return found[0]
        if len(opened) == _DEPTH:
            return ""
        opened.append(name)
        return found[0]

    return _MARKUP.sub(nest, html)


def _filter_attribute(_tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if _ATTACHMENT.match(value) else None
    # Any other id could stand in for one of the page's own.
    return None if attribute == "id" and not value.startswith(("^", "fn:")) else value


_CLEANER = nh3.Cleaner(
    tags=_TAGS,
    attributes={
        **dict.fromkeys(_MATHML_TAGS, _MATHML_ATTRIBUTES),
        "*": {"data-line"},
        "a": {"href", "title", "data-path", "data-heading", "data-unresolved"},
        "audio": {"src"},
        "blockquote": {"data-callout"},
        "code": {"data-language"},
        "details": {"open"},
        "div": {"data-embed", "data-footnote", "id"},
        "img": {"src", "alt", "title", "width", "height"},
        "input": {"checked"},
        "ol": {"start"},
        "p": {"data-callout-title"},
        "pre": {"data-language", "data-source"},
        "span": {"id", "data-token", "data-pdf"},
        "td": {"align", "colspan", "rowspan"},
        "th": {"align", "colspan", "rowspan"},
        "video": {"src"},
    },
    attribute_filter=_filter_attribute,
    set_tag_attribute_values={
        "audio": {"controls": ""},
        "input": {"type": "checkbox", "disabled": ""},
        "video": {"controls": ""},
    },
)
