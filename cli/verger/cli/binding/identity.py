"""The id that a repository has when no file binds it: from its remote, or else from its path."""

import hashlib
import os
import re
import subprocess
from collections.abc import Container
from pathlib import Path
from typing import Literal, NamedTuple

from verger.cli.binding.file import is_git_root
from verger.shared import limits
from verger.shared.ids import is_vault_id

_HOST = r"(?!file:)[a-z][a-z0-9+.-]*://(?:[^/]*@)?(\[.*?\]|[^/:]+)"
# After the colon there may be a port or, as in `ssh://host:v3/a/b`, the start of the path.
_URL = re.compile(rf"{_HOST}(?::\d+(?=/|$))?:?([^?#]*)")
_URL_OF_0_1 = re.compile(rf"{_HOST}(?::\d*)?(/[^?#]*)?")
# A single letter before the colon is a Windows drive.
_SCP = re.compile(r"(?:[^/]*@)?(\[.*?\]|[^/:]{2,}):(?!//)(.*)")
# The big hosts' other addresses for a repository, each with its usual HTTPS form.
_SAME_REPOSITORY = (
    (r"(?:ssh|altssh|www)\.(github\.com|gitlab\.com|bitbucket\.org)/(.*)", r"\1/\2"),
    (
        r"(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com/v3/([^/]+/[^/]+)/(.*)",
        r"dev.azure.com/\1/_git/\2",
    ),
    (r"([^./]+)\.visualstudio\.com/(?:defaultcollection/)?(.*)", r"dev.azure.com/\1/\2"),
    (r"(dev\.azure\.com/[^/]+)/_git/(.*)", r"\1/\2/_git/\2"),
)


class Identity(NamedTuple):
    id: str
    source: Literal["git", "path"]
    root: Path
    remote: str | None
    former_id: str | None = None
    """The id that release 0.1 derived from this remote, if it was another."""

    def among(self, known: Container[str]) -> "Identity":
        """Keep the former id if a vault has it, and none has the new one."""
        keeps_former = self.former_id and self.former_id in known and self.id not in known
        return self._replace(id=self.former_id or "") if keeps_former else self

    @property
    def suggestion(self) -> str:
        """The default id for `init`, which prefers the folder's name to a hash of its path."""
        name = _slug(self.root.name)
        return name if self.remote is None and is_vault_id(name) else self.id


def derive_identity() -> Identity:
    here = Path.cwd()
    root = next(filter(is_git_root, (here, *here.parents)), None)
    url = _remote_url(root) if root else ""
    remote = normalize_remote(url)
    root = root or here
    if remote is None:
        return Identity(_hashed(f"local-{_slug(root.name) or 'folder'}", root), "path", root, None)
    id, former = _id_of(remote), _id_of(_host_and_path(url, _URL_OF_0_1) or remote)
    return Identity(id, "git", root, remote, None if former == id else former)


def normalize_remote(url: str) -> str | None:
    """`host/owner/repository`, or None if the remote is a path on this machine."""
    remote = _host_and_path(url, _URL)
    for pattern, usual in _SAME_REPOSITORY:
        if found := re.fullmatch(pattern, remote or ""):
            remote = found.expand(usual)
    return remote


def _id_of(remote: str) -> str:
    id = _slug(remote)
    return id if is_vault_id(id) else _hashed(id, remote)


def _host_and_path(url: str, pattern: re.Pattern[str]) -> str | None:
    url = url.strip().lower()
    match = pattern.match(url) or _SCP.match(url)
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
