import re
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def test_no_pattern_has_a_possessive_group():
    """Python 3.11.0 to 3.11.4 match one wrongly. Write `(?>(?:x)*)` instead."""
    sources = [*CHECKOUT.glob("*/verger/**/*.py"), *CHECKOUT.glob("services/*/verger/**/*.py")]
    assert sources
    assert [file for file in sources if re.search(r"(?<!\\)\)[*+?]\+", file.read_text())] == []
