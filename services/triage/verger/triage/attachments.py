"""Receiving uploads, and storing one as an attachment."""

import os
from contextlib import suppress

from verger.shared.bus import Handler
from verger.shared.errors import Code, VergerError
from verger.shared.etags import etag_matches
from verger.shared.messages.attachments import PutAttachment, Stored, file_etag
from verger.shared.messages.base import Call, Ok
from verger.shared.messages.uploads import DiscardUpload, PartReceived, SendPart
from verger.shared.paths import VAULT_JSON, caseless, clean_path, is_markdown, real_path
from verger.triage.notes.duplicates import is_taken
from verger.triage.plans import Change, Operation, Plan
from verger.triage.streamed import Streamed
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import Writer, write_with


async def receive_part(triage: Triage, request: SendPart, call: Call) -> PartReceived:
    triage.resolve(request.vault, call)
    body = await triage.uploads.add(request.id, request.offset, request.data, is_last=request.last)
    return PartReceived(body)


async def discard_upload(triage: Triage, request: DiscardUpload, call: Call) -> Ok:
    await triage.uploads.discard(request.id)
    return Ok(True)


async def put_attachment(triage: Triage, request: PutAttachment, call: Call) -> Stored:
    async with triage.uploads.take(request.body) as upload:

        def work(writer: Writer) -> Stored:
            reply = writer.execute(lambda view: _plan_put(view, request, upload.content), request)
            with suppress(OSError):
                reply.etag = file_etag((writer.vault.root / reply.path).stat())
            return reply

        return await write_with(triage, request, call, work)


def _plan_put(view: VaultView, request: PutAttachment, content: Streamed) -> Plan[Stored]:
    path = clean_path(request.path)
    _refuse_bad_place(view, path, names_folder=request.path.endswith("/"))
    if is_taken(view, path) and request.if_match is None:
        raise VergerError(
            Code.CONFLICT,
            f"'{path}' already exists. Choose another path, or replace it: "
            "send its ETag as If-Match, or pass --replace.",
            path=path,
        )
    before = view.file(path)
    if request.if_match is not None and not (
        before and etag_matches(request.if_match, file_etag((view.vault.root / path).stat()))
    ):
        raise VergerError(
            Code.STALE,
            f"'{path}' has changed or gone since you read it. Look at it again first.",
            path=path,
        )
    return Plan(Stored(path, content.size), Operation.UPLOAD, [Change(path, before, content)])


def _refuse_bad_place(view: VaultView, path: str, *, names_folder: bool) -> None:
    file = view.vault.root / path
    for each in (path, real_path(view.vault.root, path)):
        if is_markdown(each):
            raise VergerError(Code.INVALID, f"'{path}' is a note. Create or save it as one.")
        if caseless(each) == VAULT_JSON:
            raise VergerError(
                Code.INVALID, f"{VAULT_JSON} holds the vault's settings. Choose another path."
            )
    if names_folder or file.is_dir():
        raise VergerError(Code.CONFLICT, f"'{path}' is a folder. Add the file's name to the path.")
    if not file.exists() and file.parent.is_dir():
        name = caseless(file.name)
        if twin := next((each for each in os.listdir(file.parent) if caseless(each) == name), None):
            raise VergerError(
                Code.CONFLICT,
                f"'{twin}' exists there, and on macOS and Windows '{file.name}' would be the same "
                "file. Choose another name.",
                path=path,
            )


HANDLERS: list[Handler[Triage]] = [receive_part, discard_upload, put_attachment]
