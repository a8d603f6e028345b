"""Talking to a channel's remote. Git's errors hold its URL, so they are reworded."""

import asyncio
import os
import re
import shutil
from base64 import b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from verger.shared.errors import Code, VergerError
from verger.triage.git.objects import ObjectID
from verger.triage.git.program import GitError, environment, running
from verger.triage.git.repository import Repository
from verger.triage.vaults.channels import Channel

_TIMEOUT_SECONDS = 240
_REMOTE, _OURS, _THEIRS = "channel", "refs/heads/ours", "refs/heads/theirs"
_CONFIG = {
    "transfer.fsckObjects": "true",
    "fetch.fsck.zeroPaddedFilemode": "ignore",
    "fetch.writeCommitGraph": "false",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
    "push.gpgSign": "false",
}
# A folder that was once a vault may hold any settings, and its git would run as Verger.
_LOCAL_RECEIVER = (
    f"git -c core.hooksPath={os.devnull} -c core.fsmonitor=false -c core.alternateRefsCommand=true"
    " -c receive.denyCurrentBranch=refuse -c receive.autogc=false receive-pack"
)
_BEHIND = "has commits that this vault lacks. Pull first: Verger never forces a push."
_CAUSES = {
    r"\[rejected\]|cannot lock ref|failed to update ref|incorrect old value": _BEHIND,
    r"branch is currently checked out": "has that branch checked out. Use a bare repository.",
    r"dubious ownership": "belongs to another user. Give it to the user that Verger runs as.",
    r"host key verification": "has an unknown or changed host key. Add it to known_hosts.",
    r"authentication failed|could not read username|permission denied \(|error: 40[13]": (
        "refused the credentials. Check them, and that they may write if you push."
    ),
    r"error: 413|http 413": "refused the push as too large.",
    r"\[remote rejected\]": "refused the push. Check the branch's name and its protection.",
    r"error: 409": "cannot commit, or has no repository. Run `verger doctor` there.",
    r"error: 30\d": "redirects elsewhere. Give the channel the address that it leads to.",
    r"not found|not appear to be a git repository|not valid: ": "has no such repository.",
    r"certificate|ssl|tls": "has a certificate that cannot be verified, or does not speak TLS.",
    r"fsck error": "holds damaged or forbidden objects. Run `git fsck` in a clone of it.",
}


class BehindError(VergerError):
    """The remote has commits that a push would drop."""


@dataclass(frozen=True)
class LocalRepository:
    """What a remote needs to know of the vault's repository."""

    common_dir: Path
    branch: str
    head: ObjectID | None

    @classmethod
    def of(cls, repository: Repository) -> "LocalRepository":
        return cls(repository.common_dir, os.fsdecode(repository.branch), repository.head)


class Remote:
    """A channel's remote, to fetch from and push to.

    Git runs in a scratch repository that shares only the vault's objects, so that no setting in
    the vault can redirect a transfer or start a program, and a fetch moves none of its refs.
    """

    def __init__(self, name: str, channel: Channel, local: LocalRepository, scratch: Path) -> None:
        self._name, self._channel, self._local, self._scratch = name, channel, local, scratch
        self._branch = f"refs/heads/{channel.branch}" if channel.branch else None
        self.tip: ObjectID | None = None
        """The last commit of the remote's branch, if it has that branch."""

    async def fetch(self) -> None:
        listed = os.fsdecode(await self._git("ls-remote", "--symref", _REMOTE))
        default = re.search(r"^ref: (refs/heads/\S+)\tHEAD$", listed, re.MULTILINE)
        self._branch = self._branch or (default[1] if default else self._local.branch)
        found = re.search(rf"^(\w+)\t{re.escape(self._branch)}$", listed, re.MULTILINE)
        self.tip = ObjectID(found[1].encode()) if found else None
        if self.tip not in (None, self._local.head):
            options = ("--quiet", "--no-tags", "--no-recurse-submodules")
            await self._git("fetch", *options, _REMOTE, f"+{self._branch}:{_THEIRS}")
            self.tip = ObjectID((await self._git("rev-parse", _THEIRS)).strip())

    async def push(self, commit: ObjectID) -> None:
        options = ("--no-follow-tags", "--recurse-submodules=no")
        await self._git("push", *options, _REMOTE, f"{commit.decode()}:{self._branch}")
        self.tip = commit

    @property
    def bookmark(self) -> str:
        """The name under which the vault's repository keeps this remote's last known commit."""
        return sha256(f"{self._channel.url} {self._branch}".encode()).hexdigest()[:16]

    def rewritten(self) -> VergerError:
        return self._failure(
            "has had its history rewritten, and a sync would push the dropped commits back. "
            "Rewrite the vault's repository too, or run `verger vault sync` to merge as it is."
        )

    def behind(self) -> VergerError:
        return self._failure(_BEHIND)

    async def _git(self, *arguments: str) -> bytes:
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS), running(arguments, self._env()) as git:
                printed, complaint = await git.communicate()
        except TimeoutError:
            raise self._failure(f"took more than {_TIMEOUT_SECONDS} seconds.") from None
        except GitError as error:
            raise VergerError(Code.CONFLICT, str(error)) from error
        if git.returncode:
            text = complaint.decode(errors="replace").replace(self._channel.url, "").lower()
            causes = (cause for sign, cause in _CAUSES.items() if re.search(sign, text))
            raise self._failure(next(causes, "cannot be reached. Check that it is up."))
        return printed

    def _env(self) -> dict[str, str]:
        channel = self._channel
        config = _CONFIG | {f"remote.{_REMOTE}.url": channel.url}
        if channel.login:
            login = b64encode(channel.login.encode()).decode()
            # Git would send the header on to wherever a redirect leads.
            config["http.followRedirects"] = "false"
            config["http.extraHeader"] = f"Authorization: Basic {login}"
        if channel.protocol == "file":
            config[f"remote.{_REMOTE}.receivepack"] = _LOCAL_RECEIVER
        return environment(config) | {
            "GIT_DIR": str(self._scratch),
            "GIT_OBJECT_DIRECTORY": str(self._local.common_dir / "objects"),
            "GIT_ALLOW_PROTOCOL": "https:http" if channel.protocol == "http" else channel.protocol,
            "SSH_ASKPASS_REQUIRE": "never",
        }

    def _failure(self, cause: str) -> VergerError:
        kind = BehindError if cause == _BEHIND else VergerError
        return kind(Code.SYNC_FAILED, f"The {self._name} remote {cause}", channel=self._name)


@asynccontextmanager
async def open_remote(name: str, channel: Channel, local: LocalRepository) -> AsyncIterator[Remote]:
    scratch = await asyncio.to_thread(TemporaryDirectory[str], prefix="verger-sync-")
    try:
        await asyncio.to_thread(_write_scratch_repository, Path(scratch.name), local)
        yield Remote(name, channel, local, Path(scratch.name))
    finally:
        await asyncio.to_thread(scratch.cleanup)


def _write_scratch_repository(scratch: Path, local: LocalRepository) -> None:
    (scratch / _OURS).parent.mkdir(parents=True)
    (scratch / "HEAD").write_text(f"ref: {_OURS}\n")
    (scratch / "config").write_text("[core]\nbare = true\n")
    if local.head:
        (scratch / _OURS).write_bytes(local.head + b"\n")
    with suppress(FileNotFoundError):
        shutil.copy(local.common_dir / "shallow", scratch)
