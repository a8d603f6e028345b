"""Choosing and wording the texts that are embedded for a part."""

import re
from collections.abc import Callable

from verger.indexer.search.dates import leading_date, without_leading_date
from verger.indexer.search.parts import Part, heading_words
from verger.indexer.search.passages import passages, plain_text

_LINK = re.compile(r"\[\[[^][]*+\]\]")
_WORD = re.compile(r"\w")
_LOG_FRAME = re.compile(r"^\W++| \([^()]{1,40}\)$")
"""The dash and the author around a Log line's words."""


def texts_to_embed(part: Part, is_boilerplate: Callable[[int], bool]) -> dict[int, str]:
    """Give the text of each passage that says something of its own, by its place in the part.

    A bare link is left out, since it would draw the queries for the note that it names. No text
    holds the file's name, so that a rename embeds nothing again.
    """
    found = [(place, each) for place, each in enumerate(passages(part)) if each.plain]
    own = [
        (place, each)
        for place, each in found
        if not (is_boilerplate(each.line_hash) or _is_only_links(each.text))
    ]
    texts, headings = {}, heading_words(part.outline)
    for place, passage in own or found:
        text = plain_text(passage.text) if leading_date(passage.text) else passage.plain
        if leading_date(text):
            text = _LOG_FRAME.sub("", without_leading_date(text)) or text
        elif passage.heading and passage.headings != headings and not passage.is_title:
            # A heading is read with the first passage below it.
            text = f"{plain_text(passage.heading)}: {text}"
        texts[place], headings = text, passage.headings
    return texts


def _is_only_links(text: str) -> bool:
    return "[[" in text and not _WORD.search(_LINK.sub("", text))
