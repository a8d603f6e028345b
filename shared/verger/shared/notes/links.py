"""Finding and rewriting a note's links: wikilinks, embeds and relative markdown links."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from urllib.parse import quote, unquote

import msgspec

from verger.shared.notes import frontmatter, values
from verger.shared.notes.markdown import contains, mask_code_and_maths, referenced, spans, splice
from verger.shared.paths import is_markdown

_ATTACHMENT = re.compile(
    r"\.(?:avif|bmp|gif|heic|ico|jpe?g|png|svg|tiff?|webp|3gp|aac|flac|m4a|mp3|ogg|opus|wav|avi"
    r"|mkv|mov|mp4|ogv|webm|base|canvas|drawio|excalidraw|csv|docx?|eml|epub|html?|ics|json|od[pst]"
    r"|pdf|pptx?|rtf|tsv|txt|xlsx?|xml|ya?ml|css|7z|gz|tar|zip)\Z",
    re.IGNORECASE,
)
# Every repeat is possessive and stops at a bracket, so that no text takes more than linear time.
_WORDS = r"(?>(?:[^\[\]\n]++|\[[^\[\]\n]*+\])*)"
_WIKILINK = re.compile(rf"\[\[(?<!\\\[\[)([^\[\]\n|#]*+)((?:[|#]{_WORDS})?)\]\]")
_NO_ADDRESS = r"(?!<?(?:[A-Za-z][A-Za-z0-9+.-]*+:|#|//))"
_SPACE = r"[ \t]*+(?>(?:\r?\n[ \t]*+)?)"
_LOCAL = rf"\]\({_SPACE}{_NO_ADDRESS}"
_MAY_HAVE_MARKDOWN_LINK = re.compile(_LOCAL)
_LABEL = r"[^\[\]\n\\]++|\\.|\n(?!\s*?\n)"
_BRACKETED = r"\[(?>(?:[^\[\]\n]++|\[[^\[\]\n]*+\])*)\]"
_PARENTHESISED = r"\((?>(?:[^\s()]++|\([^\s()]*+\))*)\)"
_ANGLED = r"<((?>(?:[^<>\n\\]++|\\.)+))>"
_MARKDOWN_LINK = re.compile(
    rf"\[(?<!\\\[)((?>(?:{_LABEL}|{_BRACKETED})*)){_LOCAL}"
    rf"(?:{_ANGLED}|(?!<)((?>(?:[^\s()\\]++|\\\S|{_PARENTHESISED})+)))"
    rf"""(?:{_SPACE}(?:"(?>(?:[^"\n\\]++|\\.)*)"|'[^'\n]*+'|\([^()\n]*+\)))?{_SPACE}\)""",
    re.ASCII,
)
_DEFINITION = re.compile(
    rf"\[(?<!\\\[)(?!\^)((?>(?:{_LABEL})+))\]:{_SPACE}{_NO_ADDRESS}(?:{_ANGLED}|(\S++))", re.ASCII
)
_ENTITY = re.compile(r"&#?\w++;")
_QUOTED_OR_COMMENT = values.yaml_pattern(rf"[-:,\[{{][ \t]*+({values.QUOTED})|(?<=\s)#.*+")
_BACKSLASHED = re.compile(r"\\([!-/:-@\[-`{-~])")
_NOT_IN_WIKILINK = re.compile(r"[\[\]|#\n]")
_NOT_IN_BARE_YAML = re.compile(r":\s|[,{}?]")
_NOT_IN_URL = re.compile(r"[\s%#()<>\[\]\\|?:\"'`{}]")


class Link(msgspec.Struct, gc=False):
    """`![[target#heading|display]]`, `![display](target#heading)` or `[display]: target#heading`.

    `target` is as written, less any escapes, and never empty: a link within its own note is not
    reported. `heading` may be a block's `^id`. Offsets are into the whole note. `quote` is None in
    the body; in frontmatter it is the quote character around the value, or "" if it has none.
    """

    target: str
    heading: str | None
    display: str | None
    embed: bool
    wiki: bool
    start: int
    end: int
    target_start: int
    target_end: int
    quote: str | None = None


def is_attachment(target: str) -> bool:
    """Whether a target names a picture, a document or the like, and so no note worth writing."""
    return _ATTACHMENT.search(target) is not None


def find_links(text: str) -> list[Link]:
    """Every link outside code and formulas, in order, with those in frontmatter and comments."""
    body = frontmatter.read(text).body
    return links_in(text, body, mask_code_and_maths(text[body:]))


def links_in(text: str, body: int, masked: str) -> list[Link]:
    """`find_links`, for a caller that already has the body's offset and masked text."""
    links = _body_links(text, masked, body)
    has_more = text.find("[[", 0, body) >= 0 or text.find("](", 0, body) >= 0
    return [*_frontmatter_links(text, body), *links] if has_more else links


def rewrite_links(
    text: str, new_target: Callable[[Link], str | None], keep_words: bool = False
) -> str:
    """Point each link at `new_target(link)`, or leave it if that is None. Nothing else changes.

    Give a name or a path, unescaped; a markdown link that ended in `.md` still does. With
    `keep_words`, a wikilink with no display text shows its old target: `[[tidal-works|TW]]`.
    A link is left alone if its syntax cannot hold the new target.
    """
    body = frontmatter.read(text).body
    tables = list(spans(text[body:], "Table")) if keep_words and "|" in text else []
    edits = []
    for link in links_in(text, body, mask_code_and_maths(text[body:])):
        target = new_target(link)
        if target is None or target == link.target or not (written := _spell(link, target)):
            continue
        edits.append((link.target_start, link.target_end, written))
        if keep_words and link.wiki and not link.embed and link.display is None:
            pipe = "\\|" if _within(tables, link.start - body) else "|"
            words = text[link.target_start : link.target_end]
            edits.append((link.end - 2, link.end - 2, pipe + words))
    return splice(text, sorted(edits))


def can_point_at(link: Link, target: str) -> bool:
    """Whether the link's syntax can hold a target: a wikilink's has no room for `#`, say."""
    return _spell(link, target) is not None


def _within(ranges: list[tuple[int, int]], offset: int) -> bool:
    index = bisect_right(ranges, offset, key=lambda span: span[0])
    return index > 0 and offset < ranges[index - 1][1]


def _spell(link: Link, target: str) -> str | None:
    if not link.wiki:
        suffix = ".md" if is_markdown(link.target) and not is_markdown(target) else ""
        return _NOT_IN_URL.sub(lambda char: quote(char[0]), target) + suffix
    if _NOT_IN_WIKILINK.search(target) or (link.quote == "" and _NOT_IN_BARE_YAML.search(target)):
        return None
    return values.escape(target, link.quote) if link.quote else target


def _body_links(text: str, masked: str, offset: int) -> list[Link]:
    links = list(_wikilinks(text, masked, offset)) if "[" in masked else []
    if "]" in masked and _MAY_HAVE_MARKDOWN_LINK.search(masked):
        # With wikilinks out of the way, `[[note]](an aside)` is not also a markdown link.
        rest = _WIKILINK.sub(lambda found: " " * len(found[0]), masked)
        links += _markdown_links(text, _with_inner_images(rest), offset)
        links.sort(key=lambda link: link.start)
    if contains(masked, "]:") and (defined := _definitions(text, masked, offset, links)):
        links = sorted(links + defined, key=lambda link: link.start)
    return links


def _with_inner_images(masked: str) -> Iterator[re.Match[str]]:
    """The markdown links, and the images that stand for their words."""
    for found in _MARKDOWN_LINK.finditer(masked):
        yield found
        if "![" in found[1]:
            yield from _MARKDOWN_LINK.finditer(masked, *found.span(1))


def _definitions(text: str, masked: str, offset: int, others: list[Link]) -> list[Link]:
    """A reference-style link is reported once, where its target stands."""
    links = list(_markdown_links(text, _DEFINITION.finditer(masked), offset))
    if not links:
        return []
    # Only the parser can tell a definition in use from a line such as `[Ada]: hello`.
    used = {_target(url.partition("#")[0]) for url in referenced(text[offset:])}
    starts = [link.start for link in others]

    def is_alone(link: Link) -> bool:
        before = bisect_left(starts, link.end)
        return not before or others[before - 1].end <= link.start

    return [link for link in links if link.target in used and is_alone(link)]


def _wikilinks(text: str, masked: str, offset: int) -> Iterator[Link]:
    for found in _WIKILINK.finditer(masked):
        start, end = found.start() + offset, found.end() + offset
        words, pipe, display = text[start + 2 : end - 2].partition("|")
        # In a table the pipe is escaped.
        written, _, heading = (words.removesuffix("\\") if pipe else words).partition("#")
        if target := written.strip():
            embed = text[start - 1 : start] == "!"
            first = start + 2 + written.index(target)
            yield Link(
                target,
                heading.strip() or None,
                display if pipe else None,
                embed,
                True,
                start - embed,
                end,
                first,
                first + len(target),
            )


def _target(written: str) -> str:
    plain = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _BACKSLASHED.sub(r"\1", written))
    return unquote(plain).strip()


def _markdown_links(text: str, matches: Iterator[re.Match[str]], offset: int) -> Iterator[Link]:
    for found in matches:
        first, last = found.span(2 if found[2] else 3)
        written, _, heading = text[first + offset : last + offset].partition("#")
        target = _target(written)
        # `www.example.com` and `/pricing` are web addresses that lack their scheme.
        is_bare_name = target and "." not in target.rpartition("/")[2] and target[0] != "/"
        if is_markdown(target) or is_attachment(target) or is_bare_name:
            start = found.start() + offset
            embed = text[start - 1 : start] == "!"
            yield Link(
                target,
                unquote(heading) or None,
                text[start + 1 : found.end(1) + offset],
                embed,
                False,
                start - embed,
                found.end() + offset,
                first + offset,
                first + offset + len(written),
            )


def _frontmatter_links(text: str, body: int) -> Iterator[Link]:
    position = 0
    for found in _QUOTED_OR_COMMENT.finditer(text, 0, body):
        yield from _value_links(text, position, found.start(), "")
        if found[1]:
            yield from _value_links(text, *found.span(1), found[1][0])
        position = found.end()
    yield from _value_links(text, position, body, "")


def _value_links(text: str, start: int, end: int, mark: str) -> Iterator[Link]:
    value = text[start:end]
    links = list(_wikilinks(text, value, start))
    for link in links:
        link.target = values.unescape(link.target, mark) if mark else link.target
    if mark:
        links += _markdown_links(text, _MARKDOWN_LINK.finditer(value), start)
    for link in sorted(links, key=lambda link: link.start):
        link.quote = mark
        yield link
