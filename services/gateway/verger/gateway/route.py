"""One line of the route table."""

from collections.abc import Awaitable, Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, get_args, get_origin

from verger.gateway.state import RequestContext
from verger.shared.access import Permission
from verger.shared.messages.base import Request, Tagged, reply_type

V = "/api/vaults/{vault}"
JSON = "application/json"
BINARY = {"type": "string", "contentMediaType": "application/octet-stream"}
"""The `own_body` of a route that takes raw bytes."""
HEADER_FIELDS = {"ifMatch": "If-Match", "ifNoneMatch": "If-None-Match"}

Handler = Callable[[RequestContext, Any], Awaitable[object]]
"""Returns the request's reply, or a whole response."""


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    request: type[Request[Any]]
    """Filled from the path and the headers, and from the query (GET) or the JSON body.

    Its `permission` says who may use the route.
    """
    handler: Handler | None = None
    """With none, the request goes to its service, and the reply comes back as it is."""
    _: KW_ONLY
    status: int = 200
    query: tuple[str, ...] = ()
    """The fields that stand in the query although the method has a body."""
    own_body: dict[str, Any] | None = None
    """The schema of a body that the handler reads itself."""
    responses: dict[str, Any] | None = None
    """Further responses, as OpenAPI describes them."""
    media: str = JSON
    basic: bool = False
    """Whether the token may come as the password of HTTP Basic."""
    loose_url: bool = False
    """Whether a trailing slash and any query are ignored, as in an address that people paste."""

    @cached_property
    def public(self) -> bool:
        return self.request.permission is Permission.PUBLIC

    @cached_property
    def tagged(self) -> bool:
        return get_origin(reply_type(self.request)) is Tagged

    @cached_property
    def reply(self) -> Any:
        """The type of the response's body."""
        reply = reply_type(self.request)
        return get_args(reply)[0] if self.tagged else reply

    @cached_property
    def headers(self) -> dict[str, str]:
        """The header that fills each field."""
        fields = self.request.__struct_encode_fields__
        return {field: header for field, header in HEADER_FIELDS.items() if field in fields}
