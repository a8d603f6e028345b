"""What an extraction gives, and how its sections become markdown."""

import re
from collections.abc import Iterable

from msgspec import Struct

from verger.shared import limits

# At the start of a line, these would make a heading, or open a block that hides the next one.
_BLOCK_MARK = re.compile(r"^( {0,3})(#{1,6}(?:\s|$)|```|~~~|<|\$\$|[-=]+\s*$)", re.MULTILINE)


class Extracted(Struct):
    text: str = ""
    problem: str | None = None
    """Why there is no text, or not all of it, and what to do."""
    files: tuple[str, ...] = ()
    """The attachments that a canvas shows or links to."""


def from_sections(sections: Iterable[tuple[str, str]]) -> Extracted:
    """Join headings and their plain text, up to the limit. An empty section is left out."""
    parts: list[str] = []
    size = 0
    for heading, text in sections:
        if body := _BLOCK_MARK.sub(r"\1\\\2", text.strip()).replace("%%", r"%\%"):
            part = f"## {heading}\n\n{body}\n"
            size += len(part.encode())
            if size > limits.EXTRACTED_BYTES:
                problem = (
                    f"Its text is over {limits.EXTRACTED_BYTES // limits.MB} MB, so "
                    f"'{heading}' and what follows are not searched. Split the file."
                )
                return Extracted("\n".join(parts), problem)
            parts.append(part)
    return Extracted("\n".join(parts))
