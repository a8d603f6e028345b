"""The one error that crosses the bus and reaches clients."""

from enum import StrEnum
from typing import Any

from verger.shared.secrets import redact


class Code(StrEnum):
    """The stable word that programs match on."""

    INVALID = "invalid"
    OUTSIDE_VAULT = "outside_vault"
    UNAUTHORIZED = "unauthorized"
    FORBIDDEN = "forbidden"
    IMMUTABLE = "immutable"
    NOT_FOUND = "not_found"
    METHOD_NOT_ALLOWED = "method_not_allowed"
    TOO_SLOW = "too_slow"
    CONFLICT = "conflict"
    DUPLICATE = "duplicate"
    AMBIGUOUS = "ambiguous"
    UNEDITABLE = "uneditable"
    STALE = "stale"
    TOO_LARGE = "too_large"
    LIMIT_REACHED = "limit_reached"
    INTERNAL = "internal"
    MODEL_FAILED = "model_failed"
    SYNC_FAILED = "sync_failed"
    UNAVAILABLE = "unavailable"
    OUTCOME_UNKNOWN = "outcome_unknown"
    STORAGE_FAILED = "storage_failed"


STATUS = {
    Code.INVALID: 400,
    Code.OUTSIDE_VAULT: 400,
    Code.UNAUTHORIZED: 401,
    Code.FORBIDDEN: 403,
    Code.IMMUTABLE: 403,
    Code.NOT_FOUND: 404,
    Code.METHOD_NOT_ALLOWED: 405,
    Code.TOO_SLOW: 408,
    Code.CONFLICT: 409,
    Code.DUPLICATE: 409,
    Code.AMBIGUOUS: 409,
    Code.UNEDITABLE: 409,
    Code.STALE: 412,
    Code.TOO_LARGE: 413,
    Code.LIMIT_REACHED: 429,
    Code.INTERNAL: 500,
    Code.MODEL_FAILED: 502,
    Code.SYNC_FAILED: 502,
    Code.UNAVAILABLE: 503,
    Code.STORAGE_FAILED: 503,
    Code.OUTCOME_UNKNOWN: 504,
}


class VergerError(Exception):
    """A refusal or a fault, with a sentence that says what to do about it.

    `details` become further fields of the reply, such as the other note's `path`.
    """

    def __init__(self, code: Code, message: str, /, **details: Any) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.details = details

    @property
    def status(self) -> int:
        return STATUS[self.code]

    def body(self) -> dict[str, Any]:
        return {"error": redact(self.message), "code": self.code, **self.details}

    @classmethod
    def from_body(cls, body: dict[str, Any]) -> "VergerError":
        details = {key: value for key, value in body.items() if key not in ("error", "code")}
        return cls(Code(body["code"]), body["error"], **details)


def reused_key() -> VergerError:
    return VergerError(
        Code.CONFLICT, "This Idempotency-Key was used for another request. Choose a new one."
    )
