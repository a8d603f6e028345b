"""Refusals in the shape that OAuth clients read."""

from typing import Any

from verger.shared.errors import Code, VergerError


class OAuthError(VergerError):
    """Its `error` is OAuth's word for the problem, and the sentence is `error_description`."""

    def __init__(self, error: str, description: str) -> None:
        super().__init__(Code.INVALID, description)
        self.error = error

    def body(self) -> dict[str, Any]:
        body = super().body()
        return body | {"error": self.error, "error_description": body["error"]}
