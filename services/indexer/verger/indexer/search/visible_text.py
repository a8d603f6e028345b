"""Rewriting a note's markdown as what a reader sees of it. No line moves."""

import html
import re

from verger.shared.notes.markdown import contains, mask_code, splice

_DESTINATION = r"\((?>(?:[^()\n]++|\([^()\n]*+\))*)\)"
_ENTITY = re.compile(r"&#?\w{2,30}+;")
# Every alternative starts with a plain character, so that the engine can skip ahead to one.
_UNSEEN = re.compile(
    r"%%[^%]*+(?>(?:%(?!%)[^%]*+)*)%%|<!--[^-]*+(?>(?:-(?!->)[^-]*+)*)(?:-->|\Z)"
    r"|</?(?P<tag>[A-Za-z][A-Za-z0-9-]*+)(?:\s++[\w:-]++=[^<>]*+)?\s?/?>"
    rf"|!\[[^][\n]*+\]{_DESTINATION}"
    rf"|\[(?:!\[[^][\n]*+\]{_DESTINATION}|(?P<label>[^][\n]*+))\]{_DESTINATION}"
    r"|\n\[[^]^\n]++\]: *+\S++(?: ++\".*+)?(?![^\n])|\^(?<= \^)[\w-]++(?![^\n])"
    r"|\n[ \t]*+(?:id:: [-0-9a-f]{36}|collapsed:: true)(?![^\n])"
    rf"|{_ENTITY.pattern}"
)
_CLOSING_TAG = re.compile(r"</([A-Za-z][A-Za-z0-9-]*+)")
_BREAKING_TAG = re.compile(r"br|hr|p|div|li|t[dhr]|d[dt]|h[1-6]|summary|blockquote|(?:fig)?caption")
_STRIKING_TAGS = ("del", "s", "strike")
# People type three dashes for a rule, also right below a line, so a heading needs more.
_UNDERLINED = re.compile(
    r"^(?<![^\n]\n)(?![\s#>|]|[-*+] |\d++[.)] )(.{1,120}+)\n(={3,}+|-{4,}+) *+$", re.MULTILINE
)


def visible_text(markdown: str) -> str:
    """Remove comments, HTML tags, images and the destinations of links, and decode entities."""
    if "\r" in markdown:
        markdown = markdown.replace("\r\n", "\n").replace("\r", "\n")
    return _with_hash_headings(_without_unseen(markdown))


def _without_unseen(markdown: str) -> str:
    has_entity = "&" in markdown and bool(_ENTITY.search(markdown))
    if not (has_entity or contains(markdown, "%%", "<", "](", "]:", "^", "d:: ")):
        return markdown
    pieces: list[str] = []
    position = 0
    has_code = contains(markdown, "`", "~~~")
    masked = mask_code(markdown, thorough=has_entity) if has_code else markdown
    closed = set(_CLOSING_TAG.findall(masked)) if "<" in masked else set()
    for found in _UNSEEN.finditer(masked):
        start, end = found.span()
        if found[0].startswith("<!--") and not found[0].endswith("-->"):
            break
        if found["label"]:
            seen = _without_unseen(markdown[slice(*found.span("label"))])
        elif found["tag"]:
            seen = _for_tag(found, closed)
        else:
            seen = _decoded(found[0]) if found[0][0] == "&" else ""
        pieces += markdown[position:start], seen, "\n" * markdown.count("\n", start, end)
        position = end
    return "".join(pieces) + markdown[position:]


def _decoded(entity: str) -> str:
    """A character that no reader sees is left out, so that it carries no message to an agent."""
    text = html.unescape(entity)
    return text if text.isprintable() else " " if text.isspace() else ""


def _for_tag(tag: re.Match[str], closed: set[str]) -> str:
    """Give the text that keeps what a tag means, given the names of the tags that are closed."""
    name, start = tag["tag"].lower(), tag.start()
    if _BREAKING_TAG.fullmatch(name):
        return " " if tag.string[start - 1 : start].strip() else ""
    # `<Enter>` is text.
    if tag["tag"] not in closed and tag[0][1:-1] == tag["tag"]:
        return tag[0]
    return "~~" if name in _STRIKING_TAGS else "^" if tag[0] == "<sup>" else ""


def _with_hash_headings(markdown: str) -> str:
    """Write each underlined heading with `#` instead."""
    if "\n===" not in markdown and "\n----" not in markdown:
        return markdown
    edits = (
        (*found.span(), f"{'#' if '=' in found[2] else '##'} {markdown[slice(*found.span(1))]}\n")
        for found in _UNDERLINED.finditer(mask_code(markdown))
    )
    return splice(markdown, edits)
