"""Recognising secrets, to keep them out of errors, logs, events and runs."""

import re

TOKEN_PREFIX = "vgr_"
REDACTED = "[redacted]"

# In JSON, a secret that starts a line follows the `n` of an escape.
_START = r"(?:(?<![\w-])|(?<=\\[nrt]))"
_SHAPES = re.compile(
    "|".join(
        (
            rf"{TOKEN_PREFIX}[\w-]{{16,}}",
            r"(?<=://)[^\s/@]{1,500}(?=@)",
            r"(?<=[Bb]earer )[\w.~+/=-]{16,}",
            _START + r"(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hf_|AIza)[\w-]{16,}",
            _START + r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
            _START + r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}",
            r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*PRIVATE KEY-----)?",
        )
    ),
    re.ASCII,
)
_known: set[str] = set()


def keep_secret(value: str | None) -> None:
    """Redact a configured secret too, whatever its shape. A very short one would match prose."""
    if value and len(value) >= 8:
        _known.add(value)


def redact(text: str) -> str:
    for secret in tuple(_known):
        text = text.replace(secret, REDACTED)
    return _SHAPES.sub(REDACTED, text)
