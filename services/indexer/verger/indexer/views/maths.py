"""Converts TeX formulas to MathML, which browsers draw without scripts or fonts of ours."""

import re
import unicodedata
from contextlib import suppress
from html import escape, unescape
from xml.etree.ElementTree import tostring

from verger.indexer.views.budget import Budget

_MAX_CHARS = 5000
_DEFINES_MACRO = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|DeclareMathOperator)\b")
_ALIGNED = re.compile(r"(\\(?:begin|end)\s*+)\{aligned\}")
_LETTER_NAME = re.compile(r"(?:LATIN|GREEK) (CAPITAL|SMALL) LETTER")


def mathml(tex: str, budget: Budget, *, is_block: bool) -> str:
    """Convert one formula, or return it as labelled source if it cannot be converted.

    The result is not sanitised: TeX can set attributes such as `href`.
    """
    # Macros can expand to exponential size.
    if len(tex) <= _MAX_CHARS and not _DEFINES_MACRO.search(tex) and budget.spend(tex):
        # The converter fails on bad TeX with exceptions of many types.
        with suppress(Exception):
            return _convert(tex, "block" if is_block else "inline")
    return f'<code data-language="tex">{escape(tex)}</code>'


def _convert(tex: str, display: str) -> str:
    from latex2mathml.converter import convert_to_element

    # The converter does not know `aligned`, and `split` is laid out the same way.
    root = convert_to_element(_ALIGNED.sub(r"\1{split}", tex), display=display)
    for element in root.iter():
        # Its text mixes character references with raw text, which `tostring` then escapes.
        text = unescape(element.text or "")
        variant = element.get("mathvariant", "normal")
        element.text = text if variant == "normal" else "".join(_styled(c, variant) for c in text)
    return tostring(root, encoding="unicode", short_empty_elements=False)


def _styled(letter: str, variant: str) -> str:
    """Return the letter in bold, script or another style. Browsers ignore `mathvariant`."""
    name = _LETTER_NAME.sub(r"\1", unicodedata.name(letter, ""))
    style = variant.upper().replace("BOLD-", "BOLD ").replace("-ITALIC", " ITALIC")
    # A few letters, such as script L, are older than Unicode's mathematical alphabets.
    for prefix in (f"MATHEMATICAL {style}", style.replace("FRAKTUR", "BLACK-LETTER")):
        with suppress(KeyError):
            return unicodedata.lookup(f"{prefix} {name}")
    return letter
