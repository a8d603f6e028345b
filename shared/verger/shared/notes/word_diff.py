"""Showing a reviewer which words an edit changes."""

import re
from difflib import SequenceMatcher

# A link is one word, and so is `O'Brien`, `1,200.50`, `2031-02-03` or an address.
_WORD = re.compile(
    r"!?\[\[[^\[\]\n]*+\]\]|!?\[[^\[\]\n]*+\]\([^()\n]*+\)"
    r"|\w++(?>(?:(?:://|[-.,:'’@/])\w++)*)|\s+|.",
    re.DOTALL,
)
_COMPARED_WORDS = 2000
"""Past this many, the diff does not look for what two texts share: that is quadratic."""


def word_diff(old: str, new: str) -> str:
    """Show both texts as one, as git does: `works at [-Acme-]{+Globex+}`."""
    parts = []
    for removed, added in _pieces(old, new):
        if removed == added:
            parts.append(removed)
        else:
            parts += [removed and f"[-{removed}-]", added and f"{{+{added}+}}"]
    return "".join(parts)


def _pieces(old: str, new: str) -> list[tuple[str, str]]:
    """Cut both texts into pairs. Changes with only spaces between them make one pair."""
    ours, theirs = _WORD.findall(old), _WORD.findall(new)
    if max(len(ours), len(theirs)) > _COMPARED_WORDS:
        return [(old, new)]
    pieces: list[tuple[str, str]] = []
    matcher = SequenceMatcher(str.isspace, ours, theirs)
    for kind, start, end, first, last in matcher.get_opcodes():
        removed, added = "".join(ours[start:end]), "".join(theirs[first:last])
        if kind != "equal" and len(pieces) > 1 and not pieces[-1][0].strip(" "):
            (gap, _), earlier = pieces.pop(), pieces.pop()
            removed, added = earlier[0] + gap + removed, earlier[1] + gap + added
        pieces.append((removed, added))
    return pieces
