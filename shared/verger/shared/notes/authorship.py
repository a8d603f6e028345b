"""Signing the Log bullets in a proposal, so that none passes for someone else's."""

import re

from verger.shared.notes import frontmatter
from verger.shared.notes.log_section import find_section
from verger.shared.notes.markdown import spans, splice

_LINE = re.compile(r"^.*\S", re.MULTILINE)
_DATED_AND_SIGNED = re.compile(
    r"[\s>]*(?:[-*+]|\d+[.)])\s+(?:\[.\]\s+)?\d{4}-\d\d-\d\d\s+[—–-]\s.*\)$"
)


def sign_bullets(text: str, section: str, author: str, *, in_log: bool = True) -> str:
    """Add ` (author)` to each Log bullet, and to any other line that looks like a signed one."""
    signature, body = f" ({author})", frontmatter.read(text).body
    found = find_section(text, section)
    first_lines = {item.start for item in found.items} if found else set()
    code = [range(body + start, body + end) for start, end in spans(text[body:], "CodeBlock")]

    def needs_signature(line: re.Match[str]) -> bool:
        is_in_log = found is not None and found.heading.end <= line.start() < found.end
        if is_in_log and not in_log:
            return False
        looks_signed = line[0].endswith(")") if is_in_log else _DATED_AND_SIGNED.match(line[0])
        return (
            bool(line.start() in first_lines or looks_signed)
            and not line[0].endswith(signature)
            and not any(line.end() - 1 in span for span in code)
        )

    lines = filter(needs_signature, _LINE.finditer(text, body))
    return splice(text, ((line.end(), line.end(), signature) for line in lines))
