"""Rebuilding paragraphs from a page's printed lines, so that no passage ends in mid-sentence."""

import re
from itertools import pairwise
from unicodedata import east_asian_width

_SENTENCE_END = re.compile(r"[.!?。！？][\"'’”)」]*$")
_FULL = 0.8
"""A line with this share of the page's width was probably wrapped."""
_NARROWEST = 20
"""A page whose lines are shorter is a list or a form."""


def paragraphs(page: str) -> str:
    """Join the lines that were wrapped, and put a blank line after each paragraph."""
    lines = [line.strip() for line in page.split("\n")]
    # Not the longest line: PDFium gives two as one where a word is split between them.
    width = max(sorted(map(len, lines))[len(lines) * 3 // 4], _NARROWEST)
    joined = (line + _between(line, following, width) for line, following in pairwise(lines))
    return "".join(joined) + lines[-1]


def _between(line: str, following: str, width: int) -> str:
    is_full = len(line) >= width * _FULL
    if _SENTENCE_END.search(line[-8:]):
        return "\n" if is_full else "\n\n"
    if is_full and following:
        if east_asian_width(line[-1]) == east_asian_width(following[0]) == "W":
            return ""
        if following[0].islower():
            return "" if line.endswith(("/", "-")) else " "
    return "\n"
