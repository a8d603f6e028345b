"""Git's smart HTTP protocol, from the side of the repository that is served."""

import os
import re
from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass
from pathlib import Path

from dulwich.errors import GitProtocolError
from dulwich.protocol import Protocol, pkt_line

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.sync import RECEIVE_PACK, UPLOAD_PACK
from verger.triage.git.objects import NO_OBJECT, ObjectID
from verger.triage.git.program import GitError, running
from verger.triage.git.repository import Repository

FLUSH = pkt_line(None)

_UPLOAD = ("upload-pack", "--stateless-rpc")
_PART_BYTES = 256 * limits.KB
_PUSH_ABILITIES = b"report-status side-band-64k ofs-delta"
_UPDATE = re.compile(rb"([0-9a-f]{40}) ([0-9a-f]{40}) ([^\0\s]+)(?:\0(.*))?\n?")
_LOOSE_OBJECTS = 100
_STRICT = "--strict=zeroPaddedFilemode=ignore"
_BAND_BYTES = 65000
_REPORT, _REMARKS = b"\1", b"\2"


@dataclass(frozen=True)
class RefUpdate:
    """A client's wish to move a ref from one commit to another."""

    old: ObjectID
    new: ObjectID
    ref: bytes


@dataclass(frozen=True)
class PushRequest:
    updates: list[RefUpdate]
    reads_side_band: bool
    file: Path
    pack_offset: int


def advertise(repository: Repository, *, pushing: bool) -> bytes:
    """The list of refs with which a fetch or a push begins."""
    if pushing:
        head = repository.head
        name = repository.branch if head else b"capabilities^{}"
        refs = pkt_line(b"%b %b\0%b\n" % (head or NO_OBJECT, name, _PUSH_ABILITIES)) + FLUSH
    else:
        upload = (*_UPLOAD, "--advertise-refs", str(repository.git.root))
        refs = repository.git(*upload, config=_upload_config(repository))
    service = RECEIVE_PACK if pushing else UPLOAD_PACK
    return pkt_line(f"# service={service}\n".encode()) + FLUSH + refs


def upload_environment(repository: Repository) -> dict[str, str]:
    return repository.git.environment(_upload_config(repository))


async def upload_pack(root: Path, env: dict[str, str], body: bytes) -> AsyncGenerator[bytes, None]:
    """Answer a fetch in parts, of which the last is empty."""
    async with running((*_UPLOAD, str(root)), env, body) as git:
        while git.stdout and (part := await git.stdout.read(_PART_BYTES)):
            yield part
    yield b""


def parse_push(file: Path) -> PushRequest:
    """Read the commands at the start of a push's body. Blocks."""
    updates, abilities = [], b""
    with file.open("rb") as stream:
        try:
            for line in Protocol(stream.read, len).read_pkt_seq():
                if found := _UPDATE.fullmatch(line):
                    updates.append(RefUpdate(ObjectID(found[1]), ObjectID(found[2]), found[3]))
                    abilities += found[4] or b""
                elif not line.startswith(b"shallow "):
                    raise GitProtocolError(line)
        except (GitProtocolError, ValueError) as error:
            raise VergerError(Code.INVALID, "That is not a git push. Use `git push`.") from error
        return PushRequest(updates, b"side-band-64k" in abilities.split(), file, stream.tell())


def store_pack(repository: Repository, push: PushRequest, commit: ObjectID) -> None:
    """Add a pushed pack's objects, and check that the commit is then whole."""
    git = repository.git
    with push.file.open("rb", buffering=0) as pack:
        objects = int.from_bytes(os.pread(pack.fileno(), 4, push.pack_offset + 8))
        pack.seek(push.pack_offset)
        # Unpacking compresses each object again, which pays only for a few small ones.
        if objects < _LOOSE_OBJECTS and push.file.stat().st_size < limits.MB:
            git("unpack-objects", "-q", _STRICT, input=pack)
        else:
            git("index-pack", "--stdin", "--fix-thin", _STRICT, input=pack)
    if git("cat-file", "-t", commit.decode()) != b"commit\n":
        raise GitError("Only a commit can be pushed to a branch.")
    git("rev-list", "--objects", "--quiet", commit.decode(), "--not", "--all")


def push_report(push: PushRequest, refusals: Mapping[RefUpdate, str], remarks: str) -> bytes:
    """The reply to a push: how each update went, and `remarks` for git to print."""
    lines = [b"unpack ok"] + [
        b"ng %b %b" % (update.ref, os.fsencode(" ".join(refusals[update].split())))
        if update in refusals
        else b"ok %b" % update.ref
        for update in push.updates
    ]
    status = b"".join(pkt_line(line + b"\n") for line in lines) + FLUSH
    if not push.reads_side_band:
        return status
    return _band(_REMARKS, remarks.encode()) + _band(_REPORT, status) + FLUSH


def _band(band: bytes, data: bytes) -> bytes:
    starts = range(0, len(data), _BAND_BYTES)
    return b"".join(pkt_line(band + data[start : start + _BAND_BYTES]) for start in starts)


def _upload_config(repository: Repository) -> dict[str, str]:
    """Offer only the vault's branch, and no stash or other branch. The later rule wins."""
    return {
        "transfer.hideRefs": "refs",
        "uploadpack.hideRefs": f"!{os.fsdecode(repository.branch)}",
        "uploadpack.allowAnySHA1InWant": "false",
        # The vault may belong to another user, and Verger was told to serve it.
        "safe.directory": "*",
    }
