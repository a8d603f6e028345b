"""The vault as a remote to push to.

Git's own receive-pack would move the branch behind triage's back, so this reads the push itself,
and answers once the files are in the folder.
"""

import asyncio
import os
import re
from dataclasses import dataclass
from io import BytesIO

from dulwich.errors import GitProtocolError
from dulwich.objects import ObjectID
from dulwich.protocol import ZERO_SHA, Protocol, pkt_line

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.events import VaultSynced
from verger.shared.messages.sync import GitBytes, ReceivePack
from verger.triage.git.program import GitError
from verger.triage.git.trees import Trees, legible
from verger.triage.sync.incoming import PUSH, Taken, in_turn, repository_of, take_in
from verger.triage.sync.serving import FLUSH
from verger.triage.writing.context import WriteContext
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault

_UPDATE = re.compile(rb"([0-9a-f]{40}) ([0-9a-f]{40}) ([^\0\s]+)(?:\0(.*))?\n?")
_LOOSE_OBJECTS = 100
_STRICT = "--strict=zeroPaddedFilemode=ignore"
_BAND_BYTES = 65000
_NAMED_PATHS = 20
_REPORT, _REMARKS = b"\1", b"\2"


@dataclass(frozen=True)
class _Update:
    old: ObjectID
    new: ObjectID
    ref: bytes


async def receive_pack(triage: Triage, request: ReceivePack, call: Call) -> GitBytes:
    vault = triage.resolve(request.vault, call)
    updates, banded, pack = _parse(request.body)
    if not updates:
        return GitBytes(b"")  # Git's probe before a large request.
    report, remarks = [b"unpack ok"], []
    for update in updates:
        try:
            await asyncio.to_thread(_admit, vault, update, pack)
            taken = await _land(triage, vault, request.vault, call, update.new)
        except VergerError as error:
            report.append(b"ng %b %b" % (update.ref, os.fsencode(" ".join(error.message.split()))))
        else:
            report.append(b"ok %b" % update.ref)
            remarks += _remarks(taken)
    status = b"".join(pkt_line(line + b"\n") for line in report) + FLUSH
    if not banded:
        return GitBytes(status)
    return GitBytes(_band(_REMARKS, "".join(remarks).encode()) + _band(_REPORT, status) + FLUSH)


def _parse(body: bytes) -> tuple[list[_Update], bool, bytes]:
    """The updates, whether the client reads side bands, and the pack."""
    stream, updates, abilities = BytesIO(body), [], b""
    try:
        for line in Protocol(stream.read, stream.write).read_pkt_seq():
            if found := _UPDATE.fullmatch(line):
                updates.append(_Update(ObjectID(found[1]), ObjectID(found[2]), found[3]))
                abilities += found[4] or b""
            elif not line.startswith(b"shallow "):
                raise GitProtocolError(line)
    except (GitProtocolError, ValueError) as error:
        raise VergerError(Code.INVALID, "That is not a git push. Use `git push`.") from error
    return updates, b"side-band-64k" in abilities.split(), stream.read()


def _admit(vault: WritableVault, update: _Update, pack: bytes) -> None:
    """Store the pack's objects, and check that they may be merged into the vault's branch."""
    with repository_of(vault) as repository:
        git, new = repository.git, update.new.decode()
        branch = os.fsdecode(repository.branch).removeprefix("refs/heads/")
        # Git sends no push to a branch that is ahead. This name, never listed, is never ahead.
        if update.ref not in (repository.branch, os.fsencode(f"refs/for/{branch}")):
            raise GitError(f"A vault takes pushes only to its branch '{branch}'.")
        if update.new == ZERO_SHA:
            raise GitError("A vault's branch cannot be deleted.")
        if int.from_bytes(pack[8:12]) < _LOOSE_OBJECTS:
            git("unpack-objects", "-q", _STRICT, input=pack)
        else:
            git("index-pack", "--stdin", "--fix-thin", _STRICT, input=pack)
        if git("cat-file", "-t", new) != b"commit\n":
            raise GitError("Only a commit can be pushed to a branch.")
        git("rev-list", "--objects", "--quiet", new, "--not", "--all")
        trees = Trees(repository)
        if update.old != ZERO_SHA and trees.common_ancestor(update.old, update.new) != update.old:
            raise GitError("A vault takes no forced push. Pull, then push again.")
        if repository.head and not trees.common_ancestor(repository.head, update.new):
            raise GitError("That history has nothing in common with this vault's. Clone it afresh.")


async def _land(
    triage: Triage, vault: WritableVault, id: str, call: Call, commit: ObjectID
) -> Taken:
    def work(context: WriteContext) -> Taken:
        if triage.resolve(id, call) is not vault:
            raise VergerError(Code.CONFLICT, "The vault has just been merged into another.")
        return take_in(context, commit, "remote", PUSH)

    taken = await in_turn(triage, vault, call, work)
    copies = taken.merge.copies
    pulled = len(set(taken.paths) - set(copies))
    if taken.merge.commit != taken.merge.ours:
        event = VaultSynced("received", pulled, 0, len(copies), vault=vault.id)
        await triage.outbox.announce(event)
    return taken


def _remarks(taken: Taken) -> list[str]:
    lists = {
        "Conflict. The version that gave way is now": legible(taken.merge.copies),
        "Kept in git, but not checked out on the server:": legible(taken.not_checked_out),
    }
    return [f"{what} {path!r}\n" for what, paths in lists.items() for path in paths[:_NAMED_PATHS]]


def _band(band: bytes, data: bytes) -> bytes:
    starts = range(0, len(data), _BAND_BYTES)
    return b"".join(pkt_line(band + data[start : start + _BAND_BYTES]) for start in starts)
