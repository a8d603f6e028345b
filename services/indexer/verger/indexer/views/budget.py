"""Bounds the time that one page spends on converting formulas and colouring code."""

from dataclasses import dataclass


@dataclass
class Budget:
    """The characters of TeX and code that a note and its embeds may still have formatted."""

    chars: int = 80_000

    def spend(self, source: str) -> bool:
        """Take the source's length from the budget, or return False if too little is left."""
        if len(source) > self.chars:
            return False
        self.chars -= len(source)
        return True
