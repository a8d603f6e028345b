"""Python before 3.11.5, which Debian 12 ships, matches a possessive group wrongly."""

import re

from tests.support.stack import CHECKOUT

POSSESSIVE_GROUP = re.compile(r"(?<!\\)(?:\\\\)*\)(?:[*+?]|\{[\d,]+\})\+")


def test_no_pattern_has_a_possessive_group_where_an_atomic_one_would_do():
    files = [
        file for top in ("cli", "services", "shared") for file in CHECKOUT.glob(f"{top}/**/*.py")
    ]
    assert files
    assert [file.name for file in files if POSSESSIVE_GROUP.search(file.read_text())] == []
