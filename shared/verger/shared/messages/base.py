"""The base classes and field types of all messages."""

from enum import StrEnum
from functools import cache
from typing import Annotated, Any, ClassVar, Generic, TypeVar, get_args

from msgspec import Meta, Struct

from verger.shared import limits
from verger.shared.access import SERVER, Permission, Principal

R = TypeVar("R")

Text = Annotated[str, Meta(min_length=1, max_length=limits.PATH_BYTES)]
Query = Annotated[str, Meta(max_length=limits.QUERY_CHARS)]
HitCount = Annotated[int, Meta(ge=1, le=limits.SEARCH_HITS)]
PageSize = Annotated[int, Meta(ge=1, le=limits.PAGE_ITEMS)]
Ordinal = Annotated[int, Meta(ge=0, le=2**53)]


class Service(StrEnum):
    GATEWAY = "gateway"
    INDEXER = "indexer"
    TRIAGE = "triage"
    CAPTURE = "capture"


class Audience(StrEnum):
    """Who may send a request. It is part of the subject, so NATS permissions enforce it."""

    OWNER = "owner"
    AGENT = "agent"
    PEER = "peer"


class Message(Struct, rename="camel", omit_defaults=True):
    pass


class Call(Message):
    """Who is asking. It travels beside a request, and is passed on with any that follow from it."""

    id: str = ""
    """The request id in every service's log."""
    principal: Principal = SERVER
    run: str | None = None
    key: str | None = None
    """The idempotency key, already scoped to the caller's token."""
    deadline: float = 0
    """The Unix time at which the caller stops waiting. The bus sets it."""

    @property
    def actor(self) -> str:
        """The name that signs what the call writes."""
        return self.principal.name


class Request(Message, Generic[R], forbid_unknown_fields=True):
    """An imperative with one handler, which replies with an `R`."""

    service: ClassVar[Service]
    audience: ClassVar[Audience] = Audience.OWNER
    permission: ClassVar[Permission] = Permission.MANAGE
    """What the caller's role must allow. The gateway checks it."""
    writes: ClassVar[bool] = False
    """Whether a time-out leaves the outcome unknown."""
    timeout: ClassVar[float] = 10


class VaultRequest(Request[R]):
    vault: str


class Read(VaultRequest[R]):
    """A question about one vault, which the indexer answers."""

    service = Service.INDEXER
    permission = Permission.READ


class Write(VaultRequest[R]):
    """A change to one vault, which triage queues and applies."""

    service = Service.TRIAGE
    permission = Permission.WRITE
    writes = True
    timeout = 30


class Ok(Message):
    ok: bool


class Tagged(Message, Generic[R]):
    """An `R` with its ETag. There is no body if the caller's copy is current."""

    etag: str
    body: R | None = None


@cache
def reply_type(request_type: type[Request[Any]]) -> Any:
    return get_args(request_type.__orig_bases__[0])[0]  # type: ignore[attr-defined]
