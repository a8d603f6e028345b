"""The real git client, as someone would use it on a laptop."""

import asyncio
import os
import subprocess

from tests.support.client import git, snapshot, write_files

ADA = "people/ada.md"
NOTE = """\
---
type: person
status: here
updated: 2020-01-01
source: me
---
# Ada

Builds ferries, and has done so for longer than anyone at the harbour can remember.

Lives by the quay, in the yellow house with the broken gate and the two old dogs.

Takes her tea black, and her meetings standing up, preferably out of doors.

## Log

- 2020-01-01 — Met her (me)
"""


def remote_url(vault, token=None):
    return f"{vault.url}/git".replace("://", f"://me:{token or vault.token}@")


async def sync(vault, direction="both", **options):
    return await vault.server.post("/api/vaults/sync", id=vault.id, direction=direction, **options)


async def set_channel(vault, **channels):
    assert (await vault.server.post("/api/vaults/update", id=vault.id, **channels))["ok"]


def holders(side, text):
    """The paths of the files that hold a text."""
    return sorted(path for path, content in side.snapshot().items() if text.encode() in content)


def assert_sound(vault):
    """The folder, the index and the branch agree, so no later commit holds a surprise."""
    assert vault.git("status", "--porcelain") == ""
    assert vault.git("fsck", "--strict", "--no-dangling") == ""
    assert not any(b"<<<<<<<" in content for content in vault.snapshot().values())


class Clone:
    """Git runs on a thread, since the server that it talks to shares the test's event loop."""

    def __init__(self, root):
        self.root = root

    @classmethod
    async def of(cls, source, root, *options):
        url = source if isinstance(source, str) else remote_url(source)
        await cls(root.parent).git("clone", *options, url, str(root))
        return cls(root)

    async def git(self, *arguments):
        return await asyncio.to_thread(git, self.root, *arguments)

    async def attempt(self, *arguments):
        """The exit status, and what git told its user."""
        env = os.environ | {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        options = {"cwd": self.root, "env": env, "capture_output": True, "text": True}
        done = await asyncio.to_thread(subprocess.run, ["git", *arguments], **options)
        return done.returncode, done.stderr

    async def refused(self, *arguments):
        status, told = await self.attempt(*arguments)
        assert status, told
        return told

    async def commit(self, files=None):
        await asyncio.to_thread(write_files, self.root, files or {})
        await self.git("add", "--all", "--force")
        await self.git("commit", "--allow-empty", "--message", "edit")

    async def push(self, files=None, ref="HEAD"):
        await self.commit(files)
        status, told = await self.attempt("push", "origin", ref)
        assert status == 0, told
        return told

    async def submit(self, files=None):
        """Push as the manual says to, which leaves any merge to the server."""
        return await self.push(files, "HEAD:refs/for/main")

    async def pull(self):
        await self.git("pull", "--ff-only")

    def read(self, path):
        return (self.root / path).read_text()

    def snapshot(self):
        return snapshot(self.root)
