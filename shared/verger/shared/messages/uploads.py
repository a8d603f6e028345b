"""Passing a large request body to triage in parts, so that no process holds all of it."""

from typing import ClassVar

from verger.shared import limits
from verger.shared.access import Permission
from verger.shared.messages.base import Message, Ok, R, Service, VaultRequest, Write

PART_BYTES = 360 * limits.KB
"""As base64, this many bytes still fit in one message of the bus."""


class Upload(Write[R], kw_only=True):
    """A write whose HTTP body is a file."""

    body_limit: ClassVar[int] = limits.UPLOAD_BYTES
    timeout = 300

    body: str = ""
    """The file's SHA-256, once triage has received it. The gateway fills it in."""


class UploadStep(VaultRequest[R]):
    service = Service.TRIAGE
    permission = Permission.WRITE

    id: str
    """Chosen by the gateway."""


class PartReceived(Message):
    body: str | None
    """After the last part, the value for `Upload.body`."""


class SendPart(UploadStep[PartReceived]):
    """Add the next part to an upload."""

    timeout = 30

    offset: int
    data: bytes
    last: bool


class DiscardUpload(UploadStep[Ok]):
    """Delete an upload, once no handler uses it."""
