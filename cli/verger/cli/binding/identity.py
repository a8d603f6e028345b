"""The id that a repository has when no file binds it: from its remote, or else from its path."""

import hashlib
import os
import re
import subprocess
from pathlib import Path
from typing import Literal, NamedTuple

from verger.cli.binding.file import is_git_root
from verger.shared import limits
from verger.shared.ids import is_vault_id

_URL = re.compile(r"(?!file:)[a-z][a-z0-9+.-]*://(?:[^/]*@)?(\[.*?\]|[^/:]+)(?::\d*)?(/[^?#]*)?")
# A single letter before the colon is a Windows drive.
_SCP = re.compile(r"(?:[^/]*@)?(\[.*?\]|[^/:]{2,}):(?!//)(.*)")


class Identity(NamedTuple):
    id: str
    source: Literal["git", "path"]
    root: Path
    remote: str | None

    @property
    def suggestion(self) -> str:
        """The default id for `init`, which prefers the folder's name to a hash of its path."""
        name = _slug(self.root.name)
        return name if self.remote is None and is_vault_id(name) else self.id


def derive_identity() -> Identity:
    here = Path.cwd()
    root = next(filter(is_git_root, (here, *here.parents)), None)
    remote = normalize_remote(_remote_url(root)) if root else None
    root = root or here
    if remote is None:
        return Identity(_hashed(f"local-{_slug(root.name) or 'folder'}", root), "path", root, None)
    id = _slug(remote)
    return Identity(id if is_vault_id(id) else _hashed(id, remote), "git", root, remote)


def normalize_remote(url: str) -> str | None:
    """`host/owner/repository`, or None if the remote is a path on this machine."""
    url = url.strip().lower()
    match = _URL.match(url) or _SCP.match(url)
    if match is None:
        return None
    path = (match[2] or "").strip("/").removesuffix(".git")
    return f"{match[1]}/{path}".rstrip("/")


def _remote_url(root: Path) -> str:
    command = ["git", "config", "--local", "--null", "--get-regexp", r"^remote\..*\.url$"]
    try:
        listing = subprocess.run(command, cwd=root, capture_output=True, check=False).stdout
    except FileNotFoundError:
        return ""
    urls: dict[str, str] = {}
    for entry in os.fsdecode(listing).split("\0"):
        key, _, url = entry.partition("\n")
        urls.setdefault(key, url)
    first = next(iter(urls.values()))
    return urls.get("remote.origin.url") or urls.get("remote.upstream.url") or first


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9._-]+", "-", text.lower()).strip("-")


def _hashed(stem: str, whole: Path | str) -> str:
    digest = hashlib.sha256(os.fsencode(whole)).hexdigest()[:8]
    return f"{stem[: limits.VAULT_ID_CHARS - len(digest) - 1]}-{digest}"
