"""Running `git` so that no hook or setting of a vault's repository can start another program."""

import asyncio
import os
import signal
import subprocess
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Collection, Container, Iterable, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from copy import copy
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from verger.shared.secrets import redact
from verger.triage.git.objects import NO_OBJECT, GitFile

_TIMEOUT_SECONDS = 600
_INHERITED = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",  # A partial clone would fetch, with an ssh command of its own.
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
    # Else glibc returns zlib's buffers to the system after each object, which is 4/5 of packing.
    "MALLOC_TRIM_THRESHOLD_": "8000000",
}
_CONFIG = {
    # Git would otherwise map whole packs, and load any file under 512 MB in one piece.
    "core.bigFileThreshold": "8m",
    "core.packedGitLimit": "32m",
    "core.packedGitWindowSize": "8m",
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.fsync": "added",
    "core.safecrlf": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
}
_MISSING = "The git program is not installed."
_NO_VALUE = ("unspecified", "unset", "set")
_NO_FILTER = {"clean": "", "smudge": "", "process": "", "required": "false"}


class GitError(Exception):
    """Git cannot do it now. The message is a sentence for the owner."""


class NeverCommitsError(GitError):
    """Waiting will not help, so the commit is not made later."""


class Git:
    """The `git` program, bound to the repository at the top of a vault."""

    def __init__(self, root: Path, control: Path | None = None) -> None:
        self.root = root
        self.index_file: Path | None = None
        """The index that it works on, if not the repository's own."""
        self._places = {"GIT_DIR": str(control or root / ".git"), "GIT_WORK_TREE": str(root)}
        self._filters: set[str] = set()
        """The names of the configured filter programs, all of which are switched off."""
        listed = split(self("config", "--list", "-z"))
        self.config = {name: value for name, _, value in (x.partition("\n") for x in listed)}
        filters = (name for name in self.config if name.startswith("filter."))
        self._filters = {name.removeprefix("filter.").rpartition(".")[0] for name in filters}

    def __call__(
        self,
        *arguments: str,
        input: bytes | IO[bytes] = b"",
        config: Mapping[str, str] | None = None,
        env: Mapping[str, str] | None = None,
        succeeds: Container[int] = (0,),
    ) -> bytes:
        """Run a command, and return what it prints. Raises GitError if it fails."""
        try:
            done = subprocess.run(
                ["git", *arguments],
                input=input if isinstance(input, bytes) else None,
                stdin=None if isinstance(input, bytes) else input,
                capture_output=True,
                cwd=self.root,
                env=self.environment(config) | dict(env or {}),
                timeout=_TIMEOUT_SECONDS,
                check=False,
            )
        except FileNotFoundError:
            raise GitError(_MISSING) from None
        except subprocess.TimeoutExpired:
            raise GitError(f"git {arguments[0]} took too long.") from None
        if done.returncode not in succeeds:
            complaint = " ".join(done.stderr.decode(errors="replace").split())[:500]
            raise GitError(redact(f"git {arguments[0]} failed: {complaint.rstrip('.')}."))
        return done.stdout

    def with_index(self, index: Path) -> "Git":
        """The same git, working on another index file."""
        other = copy(self)
        other.index_file = index
        other._places = self._places | {"GIT_INDEX_FILE": str(index)}
        return other

    def update_index(self, *options: str, paths: Iterable[str]) -> None:
        self("update-index", *options, "-z", "--stdin", input=joined(paths))

    def set_entries(self, changes: Mapping[str, GitFile | None]) -> None:
        """Put these entries in the index, whatever is on disk. None removes one."""
        files = ((path, file or GitFile(0, NO_OBJECT)) for path, file in sorted(changes.items()))
        lines = joined(f"{file.mode:o} {file.blob.decode()}\t{path}" for path, file in files)
        self("update-index", "-z", "--index-info", input=lines)

    def filtered(self, paths: Collection[str], held: Iterable[str] = ()) -> dict[str, str]:
        """The paths that have a `filter` attribute, such as `lfs`, each with its value.

        It counts whether or not that filter is set up here. Git skips a .gitattributes that is not
        checked out if the folder has its own, so one among the `held` paths is read apart.
        """
        found: dict[str, str] = {}
        sources: list[tuple[str, ...]] = [()]
        if any(path.rpartition("/")[2] == ".gitattributes" for path in held):
            sources.append(("--cached",))
        for source in sources if paths else ():
            fields = split(
                self("check-attr", *source, "-z", "--stdin", "filter", input=joined(paths))
            )
            named = zip(fields[::3], fields[2::3], strict=True)
            found |= {path: name for path, name in named if name not in _NO_VALUE}
        return found

    def environment(self, config: Mapping[str, str] | None = None) -> dict[str, str]:
        off = {f"filter.{name}.{k}": v for name in self._filters for k, v in _NO_FILTER.items()}
        return environment(off | dict(config or {})) | self._places


def environment(config: Mapping[str, str]) -> dict[str, str]:
    """Git's environment. It carries the settings, which as arguments would show in `ps`."""
    settings = _CONFIG | dict(config)
    env = {k: v for k, v in os.environ.items() if k in _INHERITED or not k.startswith("GIT_")}
    env |= _ENVIRONMENT | {"GIT_CONFIG_COUNT": str(len(settings))}
    for number, (name, value) in enumerate(settings.items()):
        env |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
    return env


@asynccontextmanager
async def running(
    arguments: Sequence[str], env: Mapping[str, str], input: bytes = b""
) -> AsyncIterator[Process]:
    """Run git without blocking, for work that waits on a network. Leaving the block stops it.

    It gets a session of its own, so ssh has no terminal to prompt on, and is stopped with git.
    """
    with await asyncio.to_thread(_as_file, input) as stdin:
        try:
            process = await asyncio.create_subprocess_exec(
                "git",
                *arguments,
                stdin=stdin,
                stdout=PIPE,
                stderr=PIPE,
                env=env,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise GitError(_MISSING) from None
    try:
        yield process
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
        await process.communicate()


def _as_file(data: bytes) -> IO[bytes]:
    """Put input in a file. With a pipe, uvloop raises if git ends before it is written to."""
    with ExitStack() as on_failure:
        file = on_failure.enter_context(TemporaryFile())
        file.write(data)
        file.seek(0)
        on_failure.pop_all()
    return file


def split(output: bytes) -> list[str]:
    """The items that a command printed under `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def joined(paths: Iterable[str]) -> bytes:
    """The input of a command under `-z --stdin`."""
    return os.fsencode("".join(f"{path}\0" for path in paths))
