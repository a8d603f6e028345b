"""Markdown as HTML that can run no script and fetch nothing from elsewhere."""

import re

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
_TAGS = nh3.ALLOWED_TAGS - {"area", "map"} | {"input", "audio", "video"}
_EMPTY = {"br", "col", "hr", "img", "input", "wbr"}
_CLOSED_BY_THE_NEXT = {"dd", "dt", "li", "p", "td", "th", "tr"}
_DEPTH = 60


def to_html(markdown: str) -> str:
    return clean(unsafe_html(markdown))


def unsafe_html(markdown: str) -> str:
    """Convert markdown, keeping its raw HTML. Pass the result to `clean` before showing it."""
    # The web app's content policy forbids the style attribute.
    return _ALIGNED.sub(r'<\1 align="\2">', _MARKDOWN.html(markdown))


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
        "a": {"href", "title", "data-path", "data-heading", "data-unresolved"},
        "audio": {"src"},
        "blockquote": {"data-callout"},
        "details": {"open"},
        "div": {"data-embed", "data-footnote", "id"},
        "img": {"src", "alt", "title", "width", "height"},
        "input": {"checked"},
        "ol": {"start"},
        "p": {"data-callout-title"},
        "span": {"id"},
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
