"""Showing a reviewer which words an edit changes."""

import re
from difflib import SequenceMatcher

# Whatever is no space, punctuation or currency sign. `\w` would part a letter from its marks.
_LETTER = (
    r"[^\s\x00-/:-@\[-^`{-\xbf\u060c\u061f\u0964\u2010-\u20cf\u3000-\u3004\u3008-\u3020"
    r"\uff01-\uff0f\uff1a-\uff20]"
)
# A link is one word, and so is `O'Brien`, `1,200.50`, `2031-02-03` or an address.
_WORD = re.compile(
    r"!?\[\[[^\[\]\n]*+\]\]|!?\[[^\[\]\n]*+\]\([^()\n]*+\)"
    rf"|{_LETTER}++(?>(?:(?:://|[-.,:'’@/]){_LETTER}++)*)|\s+|.",
    re.DOTALL,
)
_COMPARED_WORDS = 2000
"""Past this many, the diff does not look for what two texts share: that is quadratic."""


def word_diff(old: str, new: str) -> str:
    """Show both texts as one, as git does: `works at [-Acme-]{+Globex+}`."""
    parts = []
    for removed, added in diff_pieces(old, new):
        if removed == added:
            parts.append(removed)
        else:
            parts += [removed and f"[-{removed}-]", added and f"{{+{added}+}}"]
    return "".join(parts)


def diff_pieces(old: str, new: str) -> list[tuple[str, str]]:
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
