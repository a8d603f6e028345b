"""ETags: a hash of a note's bytes, which the indexer returns and triage checks."""

from hashlib import blake2b


def etag(content: bytes) -> str:
    return f'"{blake2b(content, digest_size=12).hexdigest()}"'


def etag_matches(header: str, current: str) -> bool:
    """Whether an If-Match or If-None-Match header names this version.

    A proxy that compresses replies marks their tags weak, so the mark is ignored.
    """
    tags = {tag.strip().removeprefix("W/").strip('"') for tag in header.split(",")}
    return "*" in tags or current.strip('"') in tags
