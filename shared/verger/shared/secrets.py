"""Recognising secrets, to keep them out of errors, logs, events, runs and what agents write."""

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
            r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:-?[^-])*(?:-----END [A-Z ]*-----)?",
        )
    ),
    re.ASCII,
)
_API_KEY = re.compile(
    rf"{_START}(?:{TOKEN_PREFIX}|sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-"
    r"|xapp-|xai-|gsk_|hf_|npm_|pypi-|dop_v1_|shpat_|GOCSPX-|AIza|SG\.|eyJ(?=[\w-]+\.[\w-]+\.))"
    r"([\w.-]{20,})",
    re.ASCII,
)
_AWS_KEY = re.compile(rf"{_START}(?:AKIA|ASIA)[A-Z0-9]{{16}}\b", re.ASCII)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----[\s\S]{0,300}?[A-Za-z0-9+/]{24}"
)
_known: set[str] = set()


def keep_secret(value: str | None) -> None:
    """Redact a configured secret too, whatever its shape. A very short one would match prose."""
    if value and len(value) >= 8:
        _known.add(value)


def redact(text: str) -> str:
    for secret in tuple(_known):
        text = text.replace(secret, REDACTED)
    text = _API_KEY.sub(lambda key: REDACTED if _looks_random(key[1]) else key[0], text)
    return _SHAPES.sub(REDACTED, text)


def find_key(text: str) -> str | None:
    """Name the kind of key that a text holds, if any. Stricter than `redact`, since it refuses."""
    if _PRIVATE_KEY.search(text):
        return "a private key"
    if _AWS_KEY.search(text) or any(map(_looks_random, _API_KEY.findall(text))):
        return "an API key or token"
    return None


def _looks_random(tail: str) -> bool:
    """Tell a key from words joined by dashes, as in `sk-learn-pipeline-for-the-model`."""
    longest = max(map(len, re.split(r"[_.-]", tail)))
    is_mixed = all(re.search(kind, tail) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
    return longest >= (10 if is_mixed else 21)
