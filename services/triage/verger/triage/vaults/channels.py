"""The remotes that a vault syncs with. Every function blocks.

They hold credentials, so they are kept apart from the registry, which the indexer reads, and no
error repeats a URL.
"""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Message
from verger.shared.messages.manage import GitChannel, HybridChannel
from verger.shared.state_files import load_json, save_json
from verger.triage.git.repository import is_branch_name
from verger.triage.storage.errors import home_disk_errors
from verger.triage.writing.state import Triage

VERSION = 1
VAULT_GIT, HYBRID = "vaultGit", "hybrid"

_HOST = r"(?:\w[\w.-]*|\[[0-9A-Fa-f:.]+\])"
_HTTP = re.compile(rf"(https?://)(?:([^/\s]*)@)?({_HOST}(?::\d{{1,5}})?(?:/[^\s?#]*)?)")
_SSH = re.compile(
    rf"ssh://(?:\w[\w.-]*@)?{_HOST}(?::\d{{1,5}})?/.+|(?:\w[\w.-]*@)?{_HOST}:(?![-:]|//).+"
)
_VAULT_ROUTE = re.compile(r"(.+/api/vaults/[^/]+)(?:/git(?:\.git)?)?/?")


class Channel(Message):
    protocol: str
    url: str
    """Without credentials, since git passes it to its transport as an argument."""
    login: str | None = None
    """`user:password`, for HTTP."""
    branch: str | None = None


class _Stored(Message):
    version: int
    channels: dict[str, Channel]


def load_channels(triage: Triage, uid: str) -> dict[str, Channel]:
    """The open channels, by name."""
    stored = load_json(_file(triage, uid), _Stored, VERSION)
    return stored.channels if stored else {}


def update_channels(
    triage: Triage, uid: str, vault_git: GitChannel | None, hybrid: HybridChannel | None
) -> tuple[str, ...]:
    """Open, change or close the channels that are given, and name those that are then open."""
    channels: dict[str, Channel | None] = {**load_channels(triage, uid)}
    if vault_git:
        channels[VAULT_GIT] = _git_channel(triage, vault_git, channels.get(VAULT_GIT))
    if hybrid:
        channels[HYBRID] = _hybrid_channel(hybrid)
    opened = {name: channel for name in (VAULT_GIT, HYBRID) if (channel := channels.get(name))}
    with home_disk_errors("The channels cannot be saved"):
        save_json(_file(triage, uid), _Stored(VERSION, opened))
    return tuple(opened)


def forget_channels(triage: Triage, uid: str) -> None:
    _file(triage, uid).unlink(missing_ok=True)


def local_remote(triage: Triage, path: str) -> str:
    """The real folder of a remote on this machine. A symlink can change, so ask at each use."""
    settings = triage.settings
    vaults = [Path(mount.path) for mount in triage.registry.mounts.values()]
    # Git also tries the path with these endings.
    folders = [Path(os.path.realpath(path + end)) for end in ("", "/.git", ".git")]
    for folder in (folders[0], *filter(Path.exists, folders[1:])):
        if not any(map(folder.is_relative_to, settings.roots)):
            raise _invalid("The remote's folder is outside VERGER_ROOTS. Choose one inside.")
        if any(map(folder.is_relative_to, (settings.home, *vaults))):
            raise _invalid(
                "The remote's folder is inside a vault or Verger's own state. "
                "Make a repository elsewhere with `git init --bare`."
            )
    return str(folders[0])


def _git_channel(triage: Triage, given: GitChannel, last: Channel | None) -> Channel | None:
    if not given.enabled:
        return None
    branch = given.branch and given.branch.strip()
    if branch and not is_branch_name(branch):
        raise _invalid("That is not a valid git branch name. Give one such as `main`.")
    if given.remote_url is None:
        if last is None:
            raise _invalid("Give vaultGit a remoteUrl.")
        return Channel(last.protocol, last.url, last.login, branch or last.branch)
    url = given.remote_url.strip()
    if not url.isprintable():
        raise _invalid("The remoteUrl holds a control character.")
    if found := _HTTP.fullmatch(url):
        scheme, login, rest = found.groups()
        login = login and unquote(login if ":" in login else f"{login}:")
        return Channel(scheme.removesuffix("://"), scheme + rest, login, branch)
    if url.startswith(("/", "~/", "file:///")):
        path = unquote(url.removeprefix("file://")) if url.startswith("file:") else url
        if path.isprintable():
            return Channel("file", local_remote(triage, os.path.expanduser(path)), None, branch)
    elif _SSH.fullmatch(url):
        return Channel("ssh", url, None, branch)
    raise _invalid(
        "The remoteUrl must be an http(s):// or ssh:// address, user@host:path, or a full path."
    )


def _hybrid_channel(given: HybridChannel) -> Channel | None:
    url, token = given.url.strip(), given.token.strip()
    if not url:
        return None
    found = _HTTP.fullmatch(url) if url.isprintable() else None
    route = found and _VAULT_ROUTE.fullmatch(found[1] + found[3])
    if not (found and route):
        raise _invalid("The hybrid url must look like https://HOST/api/vaults/ID/git.")
    if not token:
        raise _invalid(
            "Give hybrid a token of the other Verger: an owner's, or a reader's to pull."
        )
    return Channel(found[1].removesuffix("://"), f"{route[1]}/git", f"verger:{token}")


def _file(triage: Triage, uid: str) -> Path:
    return triage.settings.state("triage") / "channels" / f"{uid}.json"


def _invalid(message: str) -> VergerError:
    return VergerError(Code.INVALID, message)
